package table

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/curbench-go/curbench/internal/codec/relabel"
)

// Correct writes the table in its own format, with other cells in one column or without some rows. The
// changes go by the number of an example.
func (o *Origin) Correct(w io.Writer, column string, changes relabel.Changes) error {
	return o.first.correct(w, column, o.byRow(changes))
}

func (o *Origin) byRow(changes relabel.Changes) relabel.Changes {
	byRow := relabel.Changes{}
	for example, cell := range changes {
		byRow[o.Rows[example]] = cell
	}
	return byRow
}

// correct reads the file again, and takes changes by the number of a row.
func (f *File) correct(w io.Writer, column string, changes relabel.Changes) (err error) {
	again, err := f.reopen()
	if err != nil {
		return err
	}
	defer again.Close()
	if isGzipped(f.path) {
		packed := gzip.NewWriter(w)
		defer func() { err = cmp.Or(err, packed.Close()) }()
		w = packed
	}
	at := slices.Index(again.Header, column)
	switch source := again.source.(type) {
	case *partRows:
		return fmt.Errorf("%s is a folder of parts, and cannot be copied into one file", f.path)
	case corrector:
		return source.correct(w, at, changes)
	}
	number := -1
	return Remember(f, nil).writeObjects(w, again.isArray(), func(row []Field, _ int) (_ []Field, kept bool) {
		number++
		label, changed := changes[number]
		if !changed || label == relabel.Drop {
			return row, !changed
		}
		for i, cell := range row {
			if f.clashes.fold(cell.Name) == column {
				row[i].json = jsonLike(cell.json, label)
			}
		}
		return row, true
	})
}

// corrector is the source of any format but JSON.
type corrector interface {
	correct(w io.Writer, column int, changes relabel.Changes) error
}

// jsonLike writes a label without quotes where the old one had none, if it can.
func jsonLike(old json.RawMessage, label string) json.RawMessage {
	if old[0] != '"' && label[0] != '"' && json.Valid([]byte(label)) {
		return json.RawMessage(label)
	}
	return marshal(label)
}
