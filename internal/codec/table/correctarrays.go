package table

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/relabel"
)

// correct takes the dropped rows out of each array that has as many rows as the labels, and copies
// the other arrays.
func (r *arrayRows) correct(w io.Writer, column int, changes relabel.Changes) error {
	labels, err := unpackArray(r.members[column])
	if err != nil {
		return err
	}
	drops := false
	for row, label := range changes {
		if label == relabel.Drop {
			drops = true
		} else if !labels.set(row, label) {
			return fmt.Errorf("%s: the array %q cannot hold the label %.40q", r.of.path, r.of.names[column], label)
		}
	}

	out := zip.NewWriter(w)
	for i, member := range r.members {
		a := labels
		if i != column {
			a = nil
		}
		if i != column && drops {
			if a, err = unpackArray(member); err != nil {
				return fmt.Errorf("%s: no row can be dropped, since the array %q %w", r.of.path, r.of.names[i], err)
			}
		}
		if a == nil || a.rows != labels.rows {
			err = out.Copy(member)
		} else {
			err = a.without(changes).pack(out, member)
		}
		if err != nil {
			return err
		}
	}
	return out.Close()
}

// set reports whether the array's type can hold the label. It makes room for a longer text.
func (a *array) set(row int, label string) bool {
	var item []byte
	switch a.kind {
	case 'S':
		item = []byte(label)
	case 'U':
		item, _ = binary.Append(nil, a.order, []rune(label))
	case 'b':
		item, _ = binary.Append(nil, a.order, label == "true")
	default:
		item = binary.LittleEndian.AppendUint64(nil, a.numberBits(label))[:a.size]
		if a.order == binary.BigEndian {
			slices.Reverse(item)
		}
	}
	if len(item) > a.size {
		a.widen(len(item))
	}
	place := a.bytesOf(row, 0)
	clear(place)
	copy(place, item)
	return a.item(row, 0) == label
}

// numberBits is the reverse of item. It need not fail, since set reads the number back.
func (a *array) numberBits(label string) uint64 {
	number, _ := strconv.ParseFloat(label, 64)
	switch {
	case a.kind != 'f':
		whole, _ := strconv.ParseInt(label, 10, 64)
		return uint64(whole)
	case a.size == 8:
		return math.Float64bits(number)
	case a.size == 4:
		return uint64(math.Float32bits(float32(number)))
	}
	for row := range a.rows { // Go has no float16, so another row's bits must serve
		if a.item(row, 0) == label {
			return a.bits(a.bytesOf(row, 0))
		}
	}
	return 0
}

func (a *array) widen(size int) {
	items := make([]byte, a.rows*size)
	for row := range a.rows {
		copy(items[row*size:], a.bytesOf(row, 0))
	}
	a.items, a.size = items, size
}

// without returns the rows that are not dropped, in C's order.
func (a *array) without(changes relabel.Changes) *array {
	kept := *a
	kept.rows, kept.byColumn = 0, false
	kept.items = make([]byte, 0, len(a.items))
	for row := range a.rows {
		if label, changed := changes[row]; changed && label == relabel.Drop {
			continue
		}
		kept.rows++
		for column := range a.width {
			kept.items = append(kept.items, a.bytesOf(row, column)...)
		}
	}
	return &kept
}

// pack writes version 1 of .npy, under another member's name and with its compression.
func (a *array) pack(out *zip.Writer, like *zip.File) error {
	order, size := '<', a.size
	if a.order == binary.BigEndian {
		order = '>'
	}
	if a.kind == 'U' {
		size /= 4
	}
	shape := fmt.Sprintf("(%d,)", a.rows)
	if a.isMatrix {
		shape = fmt.Sprintf("(%d, %d)", a.rows, a.width)
	}
	const magic = "\x93NUMPY\x01\x00"
	header := fmt.Sprintf("{'descr': '%c%c%d', 'fortran_order': False, 'shape': %s, }", order, a.kind, size, shape)
	header += strings.Repeat(" ", 63-(len(magic)+2+len(header))%64) + "\n" // the items start at a multiple of 64
	start := binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(header)))

	member, err := out.CreateHeader(&zip.FileHeader{Name: like.Name, Method: like.Method})
	if err != nil {
		return err
	}
	if _, err := member.Write(append(start, header...)); err != nil {
		return err
	}
	_, err = member.Write(a.items)
	return err
}
