package trained

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"

	"github.com/curbench-go/curbench/internal/codec/table"
)

// Predictions is what a run's best weights make of some examples.
type Predictions struct {
	Classes []string
	// Each example has an id, the number of its likeliest class, and a probability for each class.
	IDs           []string
	Labels        []int
	Probabilities [][]float64
	// Warnings say what was skipped.
	Warnings []string
}

// WriteCSV writes the columns id and label, and then p_CLASS for each class.
func (p *Predictions) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	_ = out.Write(append([]string{"id"}, p.columns()...)) // Error reports a failed write
	for i, id := range p.IDs {
		_ = out.Write(append([]string{table.Cell(id)}, p.cells(i)...))
	}
	out.Flush()
	return out.Error()
}

// WriteJSONLines writes an object for each example, with its id, its label and its probabilities by
// class.
func (p *Predictions) WriteJSONLines(w io.Writer) error {
	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for i, id := range p.IDs {
		line := map[string]any{"id": id, "label": p.Classes[p.Labels[i]], "probabilities": p.shares(i)}
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return out.Flush()
}

// columns names the cells.
func (p *Predictions) columns() []string {
	names := []string{"label"}
	for _, class := range p.Classes {
		names = append(names, "p_"+class)
	}
	return names
}

func (p *Predictions) cells(example int) []string {
	cells := []string{table.Cell(p.Classes[p.Labels[example]])}
	for _, share := range p.Probabilities[example] {
		cells = append(cells, strconv.FormatFloat(share, 'g', -1, 32))
	}
	return cells
}

func (p *Predictions) shares(example int) map[string]float32 {
	shares := map[string]float32{}
	for c, class := range p.Classes {
		shares[class] = float32(p.Probabilities[example][c])
	}
	return shares
}
