package method

import (
	"errors"
	"fmt"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "scores",
		Summary:  "your own difficulties: the examples with the lowest score in a table",
		Revision: 1,
		New:      func() any { return &scores{pacing: defaultPacing} },
	})
}

// scores is ttcl with difficulties that the user brings.
type scores struct {
	File   string `param:"file" file:"true" help:"table with the column id, as in examples.csv, and a column of scores"`
	Column string `param:"column" help:"name of the scores' column; by default score, or the only other one"`
	pacing

	difficulty []float64 `state:"-"`
}

func (m *scores) Check() error {
	if m.File == "" {
		return errors.New("it needs a table of difficulties: set file=PATH")
	}
	return m.pacing.Check()
}

func (m *scores) Start(run *train.Run) error {
	byID, err := table.ReadScores(m.File, m.Column)
	if err != nil {
		return err
	}
	m.difficulty = make([]float64, run.Size())
	for id := range m.difficulty {
		name := run.SourceID(id)
		score, ok := byID[table.Cell(name)]
		if !ok {
			return fmt.Errorf(`%s has no score for the id %q; "curbench examples RUN --all" lists every id`,
				m.File, name)
		}
		if score < 0 && m.WeightFn != "hard" {
			return fmt.Errorf("%s gives the id %q a score below 0, which only weight_fn=hard takes",
				m.File, name)
		}
		m.difficulty[id] = score
	}
	return nil
}

func (m *scores) Select(run *train.Run) []int {
	return m.pace(run, func() []float64 { return m.difficulty })
}
