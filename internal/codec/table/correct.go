package table

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/relabel"
)

// Remember returns the origin of a file's examples without reading it again. It serves Correct and
// Cells.
func Remember(f *File, rows []int) *Origin {
	isHeader := func(names []string) bool { return slices.Equal(names, f.Header) }
	return &Origin{Rows: rows, first: f, tests: []HeaderTest{isHeader}}
}

// Value is a cell with its column's name.
type Value struct{ Column, Text string }

// Cells returns the rows of the examples that are wanted.
func (o *Origin) Cells(wanted func(example int) bool) (map[int][]Value, error) {
	rows := map[int][]Value{}
	err := o.each(func(row []field, example int) error {
		if example >= 0 && wanted(example) {
			for _, cell := range row {
				rows[example] = append(rows[example], Value{cell.name, cell.text})
			}
		}
		return nil
	})
	return rows, err
}

// ClassNames is that of the file.
func (o *Origin) ClassNames(column string) []string { return o.first.ClassNames(column) }

// Correct writes the table in its own format, with other cells in one column or without some rows. The
// changes go by the number of an example.
func (o *Origin) Correct(w io.Writer, column string, changes relabel.Changes) error {
	f, err := o.reopen()
	if err != nil {
		return err
	}
	defer f.Close()
	byRow := relabel.Changes{}
	for example, cell := range changes {
		byRow[o.Rows[example]] = cell
	}
	at := slices.Index(f.Header, column)
	switch source := f.source.(type) {
	case *separated:
		return source.correct(w, at, byRow)
	case *parquetRows:
		return source.correct(w, at, byRow)
	case *arrayRows:
		return source.correct(w, at, byRow)
	case *jsonRows:
		return o.correctJSON(w, column, changes, source.stream != nil && source.stream.array)
	}
	panic("table: a format that cannot be corrected")
}

// correctJSON writes an object a line, with the keys in their order.
func (o *Origin) correctJSON(w io.Writer, column string, changes relabel.Changes, array bool) error {
	out := bufio.NewWriter(w)
	before, between, after := jsonPunctuation(array)
	err := o.each(func(row []field, example int) error {
		label, changed := changes[example]
		if changed && label == relabel.Drop {
			return nil
		}
		var members []string
		for _, cell := range row {
			if changed && Fold(cell.name) == column {
				cell.json = jsonLike(cell.json, label)
			}
			members = append(members, string(marshal(cell.name))+":"+string(cell.json))
		}
		_, err := out.WriteString(before + "{" + strings.Join(members, ",") + "}")
		before = between
		return written(err)
	})
	if err != nil {
		return err
	}
	_, _ = out.WriteString(after) // Flush reports a failed write
	return out.Flush()
}

// jsonLike writes a label without quotes where the old one had none, if it can.
func jsonLike(old json.RawMessage, label string) json.RawMessage {
	if old[0] != '"' && label[0] != '"' && json.Valid([]byte(label)) {
		return json.RawMessage(label)
	}
	return marshal(label)
}
