package graph

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/archive"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
)

// reader is what the formats share: files without a header, with numbers on each line.
type reader struct {
	*archive.Files
	request data.Request
	// trained, if not nil, is what a net expects that is to predict on the graphs.
	trained *form

	notes, warnings []string
}

func (r *reader) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// dataset takes the labels of the set's graphs, from a file, or nil if they are not needed.
func (r *reader) dataset(set *Set, labels []string, file string) (*data.Dataset, error) {
	if labels == nil {
		return &data.Dataset{Examples: set}, nil
	}
	d, err := userfiles.NewDataset(r.request, set, labels, nil)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.Where(file), err)
	}
	d.Status = "" // the source knows it
	return d, nil
}

// finish adds all that is to be said of the reading.
func (r *reader) finish(d *data.Dataset) *data.Dataset {
	d.Notes = append(d.Notes, r.notes...)
	d.Warnings = append(d.Warnings, r.warnings...)
	return d
}

// expect refuses a file that does not have a row for each of some things.
func (r *reader) expect(name string, rows, want int, things string) error {
	if rows != want {
		return fmt.Errorf("%s has %d rows, but there are %d %s", r.Where(name), rows, want, things)
	}
	return nil
}

// eachLine gives the fields of each line that has some, in a slice that it reuses. There must be width of
// them, and a width of 0 stands for that of the first line.
func (r *reader) eachLine(name string, width int, each func(fields []string) error) error {
	var fields []string
	separates := func(c rune) bool { return c == ',' || c == ' ' || c == '\t' || c == ';' || c == '"' }
	return r.Lines(name, func(line string) error {
		fields = fields[:0]
		for field := range strings.FieldsFuncSeq(line, separates) {
			fields = append(fields, field)
		}
		switch {
		case len(fields) == 0:
			return nil
		case width == 0:
			width = len(fields)
		case len(fields) != width:
			return fmt.Errorf("the line has %d numbers, not %d", len(fields), width)
		}
		return each(fields)
	})
}

// eachRow is eachLine for whole numbers.
func (r *reader) eachRow(name string, width int, each func(row []int32) error) error {
	var row []int32
	return r.eachLine(name, width, func(fields []string) error {
		row = row[:0]
		for _, field := range fields {
			value, ok := wholeNumber(field)
			if !ok {
				return fmt.Errorf("%.40q is not a whole number", field)
			}
			row = append(row, value)
		}
		return each(row)
	})
}

// wholeNumber also takes 3.0 and 3.000e+00, as NumPy writes them.
func wholeNumber(field string) (int32, bool) {
	if value, err := strconv.ParseInt(field, 10, 32); err == nil {
		return int32(value), true
	}
	value, err := strconv.ParseFloat(field, 64)
	return int32(value), err == nil && value == math.Trunc(value) && math.Abs(value) <= math.MaxInt32
}

// matrix is rows of width numbers.
type matrix[T any] struct {
	values []T
	width  int
}

func (m matrix[T]) rows() int { return len(m.values) / max(m.width, 1) }

func (m matrix[T]) row(i int) []T { return m.values[i*m.width:][:m.width] }

// readMatrix returns all that eachRow gives. The first columns must lie from 0 to below their kinds.
func (r *reader) readMatrix(name string, width int, kinds ...int) (m matrix[int32], err error) {
	err = r.eachRow(name, width, func(row []int32) error {
		for i, most := range kinds {
			if row[i] < 0 || int(row[i]) >= most {
				return fmt.Errorf("column %d is %d, not from 0 to %d", i+1, row[i], most-1)
			}
		}
		m = matrix[int32]{append(m.values, row...), len(row)}
		return nil
	})
	return m, err
}
