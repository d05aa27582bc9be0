package method

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// softTargets trains on the probability of each example's true class, the surest examples first.
type softTargets struct {
	First float64 `param:"start" range:"(0,1]" help:"share of the examples to start from; it reaches 1 halfway through the run"`
	ranking

	targets [][]float32 `state:"-"` // by id
	order   []int       `state:"-"`
}

var defaultTargets = softTargets{First: 0.5, ranking: ranking{Order: "easy", Balanced: true}}

// aim takes those probabilities.
func (m *softTargets) aim(run *train.Run, targets [][]float32) {
	m.targets = targets
	run.SetClassSizes(expectedSizes(run, targets))
	m.order = m.first(run, run.Size(), func() (doubts []float64) {
		for _, target := range targets {
			doubts = append(doubts, 1-float64(slices.Max(target)))
		}
		return doubts
	})
}

// expectedSizes leaves each class that has a label at least one example, since a size near 0 would be
// evened out without bound.
func expectedSizes(run *train.Run, targets [][]float32) []float64 {
	sizes := make([]float64, run.Classes())
	for _, target := range targets {
		floats.Add(sizes, lists.Convert[float64](target))
	}
	for class, labelled := range run.ClassSizes() {
		sizes[class] = max(sizes[class], 1) * min(labelled, 1)
	}
	return sizes
}

func (m *softTargets) Select(run *train.Run) []int {
	grown := min(2*float64(run.Epoch())/float64(run.Epochs()), 1)
	return m.order[:max(ceil(run.Size(), m.First+(1-m.First)*grown), 1)]
}

// Targets records, as an example's weight, the probability that its label is right.
func (m *softTargets) Targets(step *train.Step) *tensor.Tensor {
	rows := lists.Pick(m.targets, step.IDs)
	weights := make([]float64, len(rows))
	for i, label := range step.Labels {
		weights[i] = float64(rows[i][label])
	}
	values := slices.Concat(rows...)
	inDoubt := func(q float32) bool { return q != 0 && q != 1 }
	if slices.Min(weights) == 1 && !slices.ContainsFunc(values, inDoubt) {
		return nil
	}
	step.RecordWeights(weights)
	return step.Tape.Constant(values, step.Logits.Shape()...)
}
