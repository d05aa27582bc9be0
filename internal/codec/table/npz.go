package table

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/curbench-go/curbench/internal/declare/limit"
)

// IsArrays reports whether a file's name is that of NumPy's .npz. Open reads one as a table: each array is
// a column, and a matrix is a column of lists.
func IsArrays(path string) bool { return hasEnding(path, ".npz") && !isGzipped(path) }

// arrayRows unpacks only the arrays that are asked for.
type arrayRows struct {
	of      *File
	members []*zip.File
	arrays  []*array
	row     int // the next
}

func (f *File) openArrays() error {
	archive, err := zip.NewReader(f.file, f.size)
	if err != nil {
		return fmt.Errorf("%s is cut short, damaged or not from numpy.savez (%w)", f.path, err)
	}
	rows := &arrayRows{of: f}
	size := 0.0
	for _, member := range archive.File {
		if name, ok := strings.CutSuffix(member.Name, ".npy"); ok {
			f.names = append(f.names, name)
			rows.members = append(rows.members, member)
			size += float64(member.UncompressedSize64)
		}
	}
	if f.names == nil {
		return fmt.Errorf("%s holds no array", f.path)
	}
	f.Header = folded(f.names)
	f.source = rows
	f.unit = "row"
	return limit.CheckUnpacked(f.path, f.size, size)
}

func (r *arrayRows) unpack(columns []int) error {
	for _, column := range columns {
		name := r.of.names[column]
		a, err := unpackArray(r.members[column])
		if err != nil {
			return fmt.Errorf("the array %q %w", name, err)
		}
		if len(r.arrays) > 0 && a.rows != r.arrays[0].rows {
			return fmt.Errorf("the array %q has %d rows, and %q has %d; if one is no input, give --ignore-column",
				name, a.rows, r.of.names[columns[0]], r.arrays[0].rows)
		}
		r.arrays = append(r.arrays, a)
	}
	return nil
}

func unpackArray(member *zip.File) (*array, error) {
	packed, err := member.Open()
	if err != nil {
		return nil, errNotArray
	}
	defer packed.Close()
	file := make([]byte, member.UncompressedSize64)
	if _, err := io.ReadFull(packed, file); err != nil {
		return nil, errNotArray
	}
	// The checksum is compared at the end.
	if _, err := io.Copy(io.Discard, packed); err != nil {
		return nil, errNotArray
	}
	return parseArray(file)
}

func (r *arrayRows) next(columns []int, fields []string) (place int, err error) {
	if r.arrays == nil {
		if err := r.unpack(columns); err != nil {
			return 1, err
		}
	}
	if r.row == r.arrays[0].rows {
		r.arrays = nil
		return r.row, io.EOF
	}
	for i, a := range r.arrays {
		if a.isList() {
			if err := r.of.takeList(i, columns[i]); err != nil {
				return 1, err
			}
		}
		fields[i] = a.cell(r.row)
	}
	r.row++
	return r.row, nil
}

func (r *arrayRows) whole() (row []Field, place int, err error) {
	columns := make([]int, len(r.members))
	for i := range columns {
		columns[i] = i
	}
	r.of.Lists = len(columns)
	cells := make([]string, len(columns))
	if place, err = r.next(columns, cells); err != nil {
		return nil, place, err
	}
	for i, cell := range cells {
		value := json.RawMessage(cell)
		if kind := r.arrays[i].kind; kind == 'U' || kind == 'S' || !json.Valid(value) {
			value = marshal(cell)
		}
		row = append(row, Field{Name: r.of.names[i], Text: cell, json: value})
	}
	return row, place, nil
}

func (r *arrayRows) share() float64 { return float64(r.row) / float64(r.arrays[0].rows) }
