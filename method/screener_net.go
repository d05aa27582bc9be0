package method

import (
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "screener_net",
		Summary:  "ScreenerNet: a second net learns to give hard examples more weight",
		Needs:    []Need{NeedsNet},
		Revision: 1,
		New:      func() any { return &screenerNet{Margin: 1} },
	})
}

// screenerNet predicts from an example how large its loss will be (Kim and Choi, 2018).
type screenerNet struct {
	Margin float64 `param:"M" range:"[0,1e6]" help:"loss below which an example's weight is pushed down"`

	screener *scorer `state:"-"`
}

func (m *screenerNet) Start(run *train.Run) error {
	m.screener = newScorer(run)
	return nil
}

func (m *screenerNet) Weights(step *train.Step) []float64 {
	t := step.NewTape()
	w := t.Sigmoid(m.screener.forward(t, step))
	weights := lists.Convert[float64](w.Values())
	rest := t.Affine(w, -1, 1)
	loss := column(t, step.Losses())
	// mean((1 − w)²·ℓ + w²·max(M − ℓ, 0))
	hard := t.Mul(t.Mul(rest, rest), loss)
	easy := t.Mul(t.Mul(w, w), t.ReLU(t.Affine(loss, -1, m.Margin)))
	objective := t.Add(hard, easy)
	m.screener.Minimize(t, t.Mean(objective), step.Run.Rate())
	return weights
}
