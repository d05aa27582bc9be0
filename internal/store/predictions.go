package store

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/declare/limit"
	"github.com/curbench-go/curbench/metric"
)

// HeldOut is a run's answers on the set of its Score. Its Groups are never nil, and number the dataset's
// groups, or else its rows, so they mean the same in all runs on that data.
type HeldOut struct {
	metric.Sample
	// Rows are the dataset's, in ascending order.
	Rows []int
}

var predictionColumns = []string{"id", "row", "group", "label", "predicted", "log_odds"}

// WritePredictions replaces predictions.csv.
func (f Folder) WritePredictions(d *data.Dataset, h HeldOut) error {
	return f.Write(Predictions, func(w io.Writer) error {
		out := csv.NewWriter(w)
		_ = out.Write(predictionColumns) // Error reports a failed write
		for i, row := range h.Rows {
			cells := []string{table.Cell(d.RowID(row))}
			for _, number := range []int{row, h.Groups[i], h.Labels[i], h.Predicted[i]} {
				cells = append(cells, strconv.Itoa(number))
			}
			odds := ""
			if h.LogOdds != nil {
				odds = strconv.FormatFloat(h.LogOdds[i], 'g', -1, 64)
			}
			_ = out.Write(append(cells, odds))
		}
		out.Flush()
		return out.Error()
	})
}

// HeldOut reads predictions.csv. Its error is fs.ErrNotExist for a run that has none: one of an earlier
// release, or from an outside loop that gave only its score.
func (o *Opened) HeldOut() (h HeldOut, _ error) {
	if _, listed := o.sums[Predictions]; !listed && !o.Has(Predictions) {
		return h, fs.ErrNotExist
	}
	content, err := o.Read(Predictions)
	if err != nil {
		return h, err
	}
	lines, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	if err != nil || len(lines) < 2 || !slices.Equal(lines[0], predictionColumns) {
		return h, o.Damaged(Predictions, "it is not the table that the run wrote")
	}
	for number, cells := range lines[1:] {
		if !h.add(cells) {
			return h, o.Damaged(Predictions, fmt.Sprintf("its example %d has a wrong number", number+1))
		}
	}
	if h.LogOdds != nil && len(h.LogOdds) != len(h.Rows) {
		return h, o.Damaged(Predictions, "some of its log-odds are missing")
	}
	return h, nil
}

// add reports whether a line is sound.
func (h *HeldOut) add(cells []string) bool {
	for i, column := range []*[]int{&h.Rows, &h.Groups, &h.Labels, &h.Predicted} {
		number, err := strconv.Atoi(cells[1+i])
		if err != nil || number < 0 {
			return false
		}
		*column = append(*column, number)
	}
	last := len(h.Rows) - 1
	h.Classes = max(h.Classes, h.Labels[last]+1, h.Predicted[last]+1)
	if cells[5] == "" {
		return h.Classes <= limit.Classes
	}
	odds, err := strconv.ParseFloat(cells[5], 64)
	h.LogOdds = append(h.LogOdds, odds)
	return err == nil && h.Classes <= limit.Classes
}
