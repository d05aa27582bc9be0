package method

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "infobatch",
		Summary:  "InfoBatch: skips some of the examples with a low loss, and weighs the rest of them up",
		Revision: 1,
		New:      func() any { return &infoBatch{Ratio: 0.5, Delta: 0.875} },
	})
}

// infoBatch saves steps and keeps the expected gradient (Qin et al., ICLR 2024).
type infoBatch struct {
	Ratio float64 `param:"prune_ratio" range:"[0,0.9]" help:"share of the examples below the mean loss that an epoch skips"`
	Delta float64 `param:"delta" range:"[0,1]" help:"share of the epochs after which all examples are used again"`

	weights []float64 // of the current epoch, by id
}

func (m *infoBatch) Select(run *train.Run) []int {
	m.weights = slices.Repeat([]float64{1}, run.Size())
	if run.Epoch() == 1 || run.Epoch() > floor(run.Epochs(), m.Delta) {
		return run.All()
	}

	losses := run.LastLosses()
	mean := stat.Mean(losses, nil)
	var easy, hard []int
	for _, id := range run.Rand("prune", run.Epoch()).Perm(run.Size()) {
		if losses[id] < mean {
			easy = append(easy, id)
			m.weights[id] = 1 / (1 - m.Ratio)
		} else {
			hard = append(hard, id)
		}
	}
	return append(hard, easy[:floor(len(easy), 1-m.Ratio)]...)
}

func (m *infoBatch) Weights(step *train.Step) []float64 {
	return lists.Pick(m.weights, step.IDs)
}
