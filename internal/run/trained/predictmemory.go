package trained

import (
	"context"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// Predict classifies examples of any domain. Their ids are their rows.
func (m *Model) Predict(ctx context.Context, examples data.Examples) (*Predictions, error) {
	return m.predict(ctx, &data.Dataset{Examples: examples})
}

// PredictRows classifies the rows of a table, whose cells are read as a file's are. An empty cell is a missing
// value, and every row gets an answer. how is as for PredictFiles.
func (m *Model) PredictRows(
	ctx context.Context, columns []string, rows [][]string, how data.Options,
) (*Predictions, error) {
	if len(rows) == 0 {
		return &Predictions{Classes: m.Classes()}, nil
	}
	memory := &table.Memory{Columns: columns, Rows: rows}
	d, err := m.run.read(ctx, data.Request{Store: m.env.Store, Path: "the rows", Rows: memory, EveryRow: true, Options: how})
	if err != nil {
		return nil, err
	}
	return m.predict(ctx, d)
}

// PredictTexts is PredictRows for a net that reads one text and nothing else.
func (m *Model) PredictTexts(ctx context.Context, texts ...string) (*Predictions, error) {
	return m.predictColumn(ctx, data.Text, "text", texts)
}

// PredictImages classifies the images at some paths.
func (m *Model) PredictImages(ctx context.Context, paths ...string) (*Predictions, error) {
	return m.predictColumn(ctx, data.Vision, "image", paths)
}

func (m *Model) predictColumn(ctx context.Context, domain data.Domain, name string, cells []string) (*Predictions, error) {
	if m.run.card.Domain != domain {
		return nil, usage.Errorf("the run's net reads %s data, not %s data", m.run.card.Domain, domain)
	}
	return m.PredictRows(ctx, []string{name}, slices.Collect(slices.Chunk(cells, 1)), data.Options{})
}

// PredictVectors is for a net that was trained on one column of lists, such as embeddings. NaN is a missing
// value.
func (m *Model) PredictVectors(ctx context.Context, vectors ...[]float32) (*Predictions, error) {
	if len(vectors) == 0 {
		return &Predictions{Classes: m.Classes()}, nil
	}
	width := len(vectors[0])
	for i, vector := range vectors {
		if len(vector) != width || width == 0 {
			return nil, usage.Errorf("vector %d has %d numbers; all need as many as in training", i, len(vector))
		}
	}
	return m.Predict(ctx, tabular.NewSet(slices.Concat(vectors...), width))
}
