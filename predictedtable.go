package curbench

import (
	"io"

	"github.com/curbench-go/curbench/internal/codec/table"
)

// PredictedTable is a user's table with the predictions for its rows. Its methods read the file again, and
// write every row in its place, followed by the columns that Predictions writes after the id. Those are
// empty, or null, in a row without text. Where the table has one of their names, "predicted_" goes before it.
type PredictedTable struct {
	Predictions *Predictions
	// Rows has the row of each prediction, from 0 below the header.
	Rows []int

	origin *table.Origin
}

// Write keeps the table's format and separator, but writes Parquet as CSV. The text is UTF-8.
func (t *PredictedTable) Write(w io.Writer) error { return t.origin.Write(w, t.added()) }

// WriteCSV writes the table with commas.
func (t *PredictedTable) WriteCSV(w io.Writer) error { return t.origin.WriteCSV(w, t.added()) }

// WriteJSONLines writes an object for each row.
func (t *PredictedTable) WriteJSONLines(w io.Writer) error {
	return t.origin.WriteJSONLines(w, t.added())
}

func (t *PredictedTable) added() table.Added {
	p := t.Predictions
	return table.Added{
		Prefix: "predicted_",
		Names:  p.columns(),
		Cells:  p.cells,
		Keys:   []string{"label", "probabilities"},
		Values: func(i int) []any { return []any{p.Classes[p.Labels[i]], p.shares(i)} },
	}
}
