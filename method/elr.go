package method

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/internal/engine/headroom"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "elr",
		Summary:  "early-learning regularisation: pulls each prediction towards its own running mean",
		Baseline: true,
		Revision: 1,
		New:      func() any { return &elr{Beta: 0.7, Lambda: 3} },
	})
}

// elr holds on to what the net predicted before it memorised the wrong labels (Liu et al., NeurIPS
// 2020). Its loss is mean(ℓ + λ·ln(1 − t·p)).
type elr struct {
	Beta   float64 `param:"beta" range:"[0,1)" help:"share of an example's target that is kept at each visit"`
	Lambda float64 `param:"lam" range:"[0,)" help:"weight of the pull"`

	targets []float32 // t, of [examples, classes]
}

func (m *elr) Start(run *train.Run) error {
	size := run.Size() * run.Classes()
	m.targets = headroom.Floats(size, size, 0)
	return nil
}

func (m *elr) ExampleLoss(step *train.Step) *tensor.Tensor {
	t, classes := step.Tape, step.Run.Classes()
	p := clamp(t, t.Softmax(step.Logits), 1e-4, 1-1e-4)

	var targets []float32
	for i, row := range slices.Collect(slices.Chunk(lists.Convert[float64](p.Values()), classes)) {
		target, sum := m.targets[step.IDs[i]*classes:][:classes], floats.Sum(row)
		for c := range target {
			target[c] = float32(m.Beta*float64(target[c]) + (1-m.Beta)*row[c]/sum)
		}
		targets = append(targets, target...)
	}

	agreement := t.SumRows(t.Mul(p, t.Constant(targets, p.Shape()...)))
	pull := t.Log(t.Affine(agreement, -1, 1))
	return t.Add(step.LossTensor(), t.Affine(pull, m.Lambda, 0))
}

// clamp limits x to a range, outside of which it has no gradient.
func clamp(t *tensor.Tape, x *tensor.Tensor, low, high float64) *tensor.Tensor {
	x = t.Affine(t.ReLU(t.Affine(x, 1, -low)), 1, low)
	return t.Affine(t.ReLU(t.Affine(x, -1, high)), -1, high)
}
