package trained

import (
	"context"
	"io"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
	"github.com/curbench-go/curbench/internal/setup"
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

// PredictTable is PredictFiles for a table that is to be written back.
func PredictTable(ctx context.Context, dir, path string, how data.Options, env *setup.Env) (*PredictedTable, error) {
	p, err := openPredictor(dir)
	if err != nil {
		return nil, err
	}
	if p.card.Domain == data.Graph {
		return nil, usage.Errorf("--with-input writes a table back, and the run's net reads %s data", p.card.Domain)
	}
	dataset, err := p.read(ctx, data.Request{Store: env.Store, Path: path, Options: how, WriteBack: true})
	if err != nil {
		return nil, err
	}
	tables, ok := dataset.Origin.(*usertable.Tables)
	if !ok {
		return nil, usage.Errorf("--with-input writes a table back, and %s is in another format", path)
	}
	predictions, err := p.predictOnce(ctx, dataset, env)
	if err != nil {
		return nil, err
	}
	origin := tables.Only()
	return &PredictedTable{Predictions: predictions, Rows: slices.Clone(origin.Rows), origin: origin}, nil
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
