package method

import (
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "label_smoothing",
		Summary:  "label smoothing: spreads a little of each target over all classes",
		Baseline: true,
		Revision: 1,
		New:      func() any { return &labelSmoothing{Epsilon: 0.1} },
	})
}

// labelSmoothing trains on the target (1 − ε)·onehot(y) + ε/C (Szegedy et al., CVPR 2016).
type labelSmoothing struct {
	Epsilon float64 `param:"smoothing" range:"[0,1)" help:"share of the target that is spread"`
}

func (m *labelSmoothing) Targets(step *train.Step) *tensor.Tensor {
	classes := float64(step.Run.Classes())
	return step.Tape.Affine(step.Targets(step.Logits), 1-m.Epsilon, m.Epsilon/classes)
}
