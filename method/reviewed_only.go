package method

import (
	"errors"
	"maps"
	"slices"

	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "reviewed_only",
		Summary:  "trains on the checked labels alone",
		Baseline: true,
		Needs:    []Need{NeedsAnswers},
		Revision: 1,
		New:      func() any { return &reviewedOnly{} },
	})
}

// reviewedOnly is the baseline that cleverer uses of a few clean labels often fail to beat (Zhu et al., ACL 2023).
type reviewedOnly struct {
	answered []int `state:"-"`
}

func (m *reviewedOnly) Start(run *train.Run) (err error) {
	run.PreferLast()
	m.answered, err = answeredIDs(run)
	run.Survey(m.answered)
	run.SetClassSizes(lists.Count[float64](run.LabelsOf(m.answered), run.Classes()))
	return err
}

// Select repeats them to about the size of the training set, for whose steps the net's recipe was made.
func (m *reviewedOnly) Select(run *train.Run) []int {
	return slices.Repeat(m.answered, run.Size()/len(m.answered))
}

// answeredIDs is for a method that needs answers.
func answeredIDs(run *train.Run) ([]int, error) {
	ids := slices.Sorted(maps.Keys(run.Answers()))
	if len(ids) == 0 {
		return nil, errors.New("the method needs checked labels, and no decision keeps or relabels a training example")
	}
	return ids, nil
}
