package method

import (
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name: "dds",
		Summary: "differentiable data selection: a second net " +
			"is rewarded for examples that help held-out ones",
		Needs:    []Need{NeedsNet},
		Cuts:     true,
		Revision: 1,
		New:      func() any { return &dds{Eps: 0.001, meta: defaultMeta} },
	})
}

// dds trains a scorer by the policy gradient, with an example's alignment as the reward (Wang et
// al., ICML 2020).
type dds struct {
	Eps float64 `param:"eps" range:"(0,)" help:"has no effect: the alignment is exact, not a finite difference"`
	meta

	scorer *scorer `state:"-"`
}

func (m *dds) Start(run *train.Run) error {
	m.scorer = newScorer(run)
	return m.meta.Start(run)
}

func (m *dds) Weights(step *train.Step) []float64 {
	s := m.alignment(step, nil)
	t := step.NewTape()
	z := m.scorer.forward(t, step)
	weights := lists.Convert[float64](t.Sigmoid(z).Values())
	// The scorer maximises mean(s·ln w).
	reward := t.Mean(t.Mul(t.LogSigmoid(z), column(t, s)))
	m.scorer.Minimize(t, t.Affine(reward, -1, 0), step.Run.Rate())
	return weights
}
