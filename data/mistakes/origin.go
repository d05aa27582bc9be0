package mistakes

import (
	"context"
	"encoding/csv"
	"io"
	"path/filepath"
	"slices"

	"github.com/curbench-go/curbench/internal/codec/relabel"
	"github.com/curbench-go/curbench/internal/describe"
)

// The tables are their dataset's Origin. Its rows are those of train, and then those of test.

// Ending implements data.Origin.
func (tables) Ending() string { return "" }

// Copy implements data.Origin.
func (t tables) Copy(_ context.Context, target string, changes relabel.Changes) error {
	row := 0
	for i, lines := range [][][]string{t.train, t.test} {
		copied := lines[:1:1]
		for _, cells := range lines[1:] {
			class, changed := changes[row]
			if !changed {
				copied = append(copied, cells)
			} else if class != relabel.Drop {
				copied = append(copied, append(slices.Clone(cells[:len(cells)-1]), class))
			}
			row++
		}
		write := func(w io.Writer) error { return csv.NewWriter(w).WriteAll(copied) }
		if err := relabel.Create(filepath.Join(target, []string{"train.csv", "test.csv"}[i]), write); err != nil {
			return err
		}
	}
	return nil
}

// Previews implements describe.Previewer.
func (t tables) Previews(rows []int, _ describe.Each) ([]describe.Preview, error) {
	header, lines := t.train[0], slices.Concat(t.train[1:], t.test[1:])
	previews := make([]describe.Preview, len(rows))
	for i, row := range rows {
		for column := 1; column < len(header)-1; column++ {
			previews[i].Cells = append(previews[i].Cells, [2]string{header[column], lines[row][column]})
		}
	}
	return previews, nil
}
