package review

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/reader/decisions"
)

// WriteQuestions writes a CSV file that is one of decisions, once its empty cells are filled in.
func (s *Session) WriteQuestions(w io.Writer, questions []Question) error {
	header := []string{"id", "label", "suggested", "example", "decision", "new_label"}
	var marks []string
	if s.measure != nil {
		header, marks = append(header, decisions.PurposeColumn), append(marks, decisions.ToMeasure)
	}
	if s.ledger.version != "" {
		header, marks = append(header, decisions.VersionColumn), append(marks, s.ledger.version)
	}
	lines := [][]string{header}
	for _, q := range questions {
		suggested := ""
		if q.Suggested != nil {
			suggested = s.about.Classes[*q.Suggested]
		}
		cells := append([]string{q.ID, s.about.Classes[q.Label], suggested, inWords(q.Preview), "", ""}, marks...)
		for i, cell := range cells {
			cells[i] = table.Cell(cell)
		}
		lines = append(lines, cells)
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// inWords is empty for an image, whose id names its file.
func inWords(p describe.Preview) string {
	if p.Graph != nil {
		return "a graph of " + quantity.Count(p.Graph.Nodes, "node")
	}
	var cells []string
	for _, cell := range p.Cells {
		cells = append(cells, fmt.Sprintf("%s: %s", cell[0], cell[1]))
	}
	return strings.Join(p.Texts, "\n") + strings.Join(cells, ", ")
}
