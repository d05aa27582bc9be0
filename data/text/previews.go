package text

import (
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/describe"
)

// Previews gives each text, and then a line with the other inputs.
func (s *Set) Previews(rows []int, each describe.Each) ([]describe.Preview, error) {
	previews := make([]describe.Preview, len(rows))
	for i, row := range rows {
		previews[i].Texts = []string{s.First[row]}
		if s.Second != nil {
			previews[i].Texts = append(previews[i].Texts, s.Second[row])
		}
	}
	if s.others == nil {
		return previews, nil
	}
	whole, err := s.others.files.Previews(rows, each)
	for i, row := range whole {
		var cells []string
		for _, cell := range row.Cells {
			if slices.Contains(s.others.names, table.Column(s.others.names, cell[0])) {
				cells = append(cells, cell[0]+": "+cell[1])
			}
		}
		previews[i].Texts = append(previews[i].Texts, strings.Join(cells, ", "))
	}
	return previews, err
}
