package table

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/curbench-go/curbench/internal/codec/relabel"
)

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
	}
	return o.writeObjects(w, f.isArray(), func(row []Field, example int) (_ []Field, kept bool) {
		label, changed := changes[example]
		if !changed || label == relabel.Drop {
			return row, !changed
		}
		for i, cell := range row {
			if Fold(cell.Name) == column {
				row[i].json = jsonLike(cell.json, label)
			}
		}
		return row, true
	})
}

// jsonLike writes a label without quotes where the old one had none, if it can.
func jsonLike(old json.RawMessage, label string) json.RawMessage {
	if old[0] != '"' && label[0] != '"' && json.Valid([]byte(label)) {
		return json.RawMessage(label)
	}
	return marshal(label)
}
