package store

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/train"
)

// ExampleColumns are those of examples.csv.
var ExampleColumns = []string{
	"id", "label", "original_label", "loss", "weight", "times_trained", "first_epoch",
	"split", "class", "original_class",
}

// ExampleRow leaves the loss and the first epoch of an example that was never trained on empty.
func ExampleRow(d *data.Dataset, split string, row, label int, e train.Example) []string {
	var loss, first string
	if e.Times > 0 {
		loss = Decimal(float64(e.Loss))
		first = strconv.Itoa(int(e.FirstEpoch))
	}
	return []string{
		table.Cell(d.RowID(row)),
		strconv.Itoa(label),
		strconv.Itoa(d.Labels[row]),
		loss,
		Decimal(e.Weight),
		strconv.Itoa(int(e.Times)),
		first,
		split,
		table.Cell(d.Classes[label]),
		table.Cell(d.Classes[d.Labels[row]]),
	}
}

// Decimal writes a number as examples.csv has it.
func Decimal(x float64) string { return strconv.FormatFloat(x, 'g', -1, 32) }

// WriteExamples writes examples.csv.
func WriteExamples(w io.Writer, split *data.Split, examples []train.Example) error {
	out := csv.NewWriter(w)
	_ = out.Write(ExampleColumns) // Error reports a failed write
	for id, row := range split.Train {
		_ = out.Write(ExampleRow(split.Dataset, "train", row, split.TrainLabels[id], examples[id]))
	}
	out.Flush()
	return out.Error()
}
