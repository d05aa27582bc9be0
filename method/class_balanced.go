package method

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "class_balanced",
		Summary:  "class-balanced loss: more weight for small classes, late in the run",
		Baseline: true,
		Revision: 1,
		New:      func() any { return &classBalanced{Beta: 0.9999, Defer: 160} },
	})
}

// classBalanced weighs a class by 1 over its effective number of examples, (1 − β^n_c)/(1 − β) (Cui et
// al., CVPR 2019), once the features are learned (Cao et al., NeurIPS 2019). Its loss is Σwℓ/Σw.
type classBalanced struct {
	Beta  float64 `param:"beta" range:"[0,1)" help:"0 weighs all classes alike, and near 1 by 1 over their sizes"`
	Defer int     `param:"defer" range:"[0,)" scale:"epochs" help:"unweighted epochs at the start; the last epoch is always weighted"`

	weights []float64 `state:"-"` // by class
}

func (m *classBalanced) Start(run *train.Run) error {
	m.weights = make([]float64, run.Classes())
	for class, size := range run.ClassSizes() {
		if size > 0 {
			m.weights[class] = (1 - m.Beta) / (1 - math.Pow(m.Beta, size))
		}
	}
	return nil
}

func (m *classBalanced) Weights(step *train.Step) []float64 {
	if run := step.Run; run.Epoch() <= min(m.Defer, run.Epochs()-1) {
		return nil
	}
	weights := lists.Pick(m.weights, step.Labels)
	if soft := step.SoftTargets(); soft != nil { // the weight that the example's class is expected to have
		targets := lists.Convert[float64](soft.Values())
		for i := range weights {
			weights[i] = floats.Dot(m.weights, targets[i*len(m.weights):][:len(m.weights)])
		}
	}
	toMeanOne(weights)
	return weights
}
