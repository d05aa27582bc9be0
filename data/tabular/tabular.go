// Package tabular reads tables of numbers and categories, and embeddings, and turns their rows into vectors.
package tabular

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/floating"
)

// Set is rows of numbers and categories. A run scales it on its training split.
type Set struct {
	rows    int
	columns []*column // by name, so that their order in a file plays no part
	scales  []scale   // of each column; nil until they are measured
	// trainedRows, unless 0, is the length of the table whose form it has been given.
	trainedRows int

	// unread, unless nil, has for each row a hash of the texts that are no inputs, but tell it from its copies.
	unread []uint64

	// What the first file had, for reading one without a header.
	header []string
	label  string
}

// column holds numbers, or else categories.
type column struct {
	name string

	width   int       // how many numbers a row has
	numbers []float32 // row after row; NaN is a missing one
	spelling
	hasOutliers bool

	categories []string // sorted; "" is the missing one
	codes      []int32  // of each row, into categories
}

func (c *column) row(row int) []float32 { return c.numbers[row*c.width:][:c.width] }

// NewSet returns the rows of a matrix, which lie one after another in values. It keeps the slice. NaN and
// infinities are missing values. It panics unless width is above 0 and divides the number of values.
func NewSet(values []float32, width int) *Set {
	if width <= 0 || len(values)%width != 0 {
		panic(fmt.Sprintf("tabular: %d values do not make rows of %d", len(values), width))
	}
	return &Set{rows: len(values) / width, columns: []*column{{name: "x", width: width, numbers: values}}}
}

func isMissing(number float32) bool { return !floating.IsFinite(number) }

// Domain implements data.Examples.
func (*Set) Domain() data.Domain { return data.Tabular }

// Len implements data.Examples.
func (s *Set) Len() int { return s.rows }

// TrainedLen is the Len of the table that the net is trained on, which new rows take from its form.
func (s *Set) TrainedLen() int { return cmp.Or(s.trainedRows, s.rows) }

// HasEmbeddings reports whether the rows have a list of numbers, or so many that no single one is likely to mean much.
func (s *Set) HasEmbeddings() bool {
	const many = 256
	numbers := 0
	for _, c := range s.columns {
		if numbers += c.width; c.width > 1 || numbers >= many {
			return true
		}
	}
	return false
}

// Digest implements data.Examples.
func (s *Set) Digest(w io.Writer) {
	for _, c := range s.columns {
		_, _ = fmt.Fprintf(w, "%q %d %q\n", c.name, c.width, c.categories)
		if c.hasOutliers {
			_, _ = fmt.Fprintln(w, "outliers")
		}
		if c.Offset != 0 {
			_, _ = fmt.Fprintln(w, "from", c.Offset)
		}
	}
	var entry []byte
	for row := range s.rows {
		entry = s.appendRow(entry[:0], row)
		_, _ = w.Write(entry)
	}
}

// DigestRow writes what an example shares with its copies: all its values but ids.
func (s *Set) DigestRow(w io.Writer, row int) {
	entry := make([]byte, 0, 4*len(s.columns)+8)
	for _, c := range s.columns {
		if c.width == 0 { // by name, since another file numbers its categories otherwise
			entry = append(append(entry, c.categories[c.codes[row]]...), 0)
		} else {
			entry = c.appendCell(entry, row)
		}
	}
	if s.unread != nil {
		entry = binary.LittleEndian.AppendUint64(entry, s.unread[row])
	}
	_, _ = w.Write(entry)
}

// addUnread takes a column of texts.
func (s *Set) addUnread(texts *column) {
	if s.unread == nil {
		s.unread = make([]uint64, s.rows)
	}
	for row, code := range texts.codes {
		s.unread[row] = mix(s.unread[row] ^ uint64(code))
	}
}

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (s *Set) appendRow(entry []byte, row int) []byte {
	for _, c := range s.columns {
		entry = c.appendCell(entry, row)
	}
	return entry
}

func (c *column) appendCell(entry []byte, row int) []byte {
	if c.width == 0 {
		return binary.LittleEndian.AppendUint32(entry, uint32(c.codes[row]))
	}
	for _, number := range c.row(row) {
		bits := math.Float32bits(number)
		switch {
		case isMissing(number):
			bits = math.MaxUint32
		case number == 0: // of either sign
			bits = 0
		}
		entry = binary.LittleEndian.AppendUint32(entry, bits)
	}
	return entry
}
