package method

import (
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "mw_net",
		Summary:  "Meta-Weight-Net: a small net from loss to weight, learned on held-out examples",
		Needs:    []Need{NeedsNet},
		Cuts:     true,
		Revision: 1,
		New: func() any {
			return &mwNet{
				Hidden: 100,
				Decay:  1e-4,
				meta:   defaultMeta,
			}
		},
	})
}

// mwNet learns the function V from an example's loss to its weight (Shu et al., NeurIPS 2019).
type mwNet struct {
	Hidden int     `param:"hidden" range:"[1,100000]" help:"width of V's hidden layer"`
	Decay  float64 `param:"weight_decay" range:"[0,1e6]" help:"V's weight decay, which can outweigh its gradient at a small learning rate"`
	meta

	learner       *train.Learner `state:"-"`
	first, second nn.Linear      `state:"-"`
}

func (m *mwNet) Start(run *train.Run) error {
	m.learner = run.NewLearner(optim.Config{Kind: optim.Adam, WeightDecay: m.Decay})
	m.first = nn.NewLinear(m.learner.Scope.Sub("first"), 1, m.Hidden)
	m.second = nn.NewLinear(m.learner.Scope.Sub("second"), m.Hidden, 1)
	return m.meta.Start(run)
}

func (m *mwNet) v(t *tensor.Tape, step *train.Step) *tensor.Tensor {
	hidden := m.first.ForwardReLU(t, column(t, step.Losses()))
	return t.Sigmoid(m.second.Forward(t, hidden))
}

// surrogate has the same gradient by V as the held-out loss after a trial step on mean(V(ℓ)ℓ): that
// loss changes by −η·sᵢ/batch with V(ℓᵢ).
func (m *mwNet) surrogate(t *tensor.Tape, step *train.Step) *tensor.Tensor {
	v := m.v(t, step)
	trial := step.WeightedMean(lists.Convert[float64](v.Values()))
	s := m.alignment(step, trial)
	return t.Affine(t.Mean(t.Mul(v, column(t, s))), -step.Run.Rate(), 0)
}

func (m *mwNet) Loss(step *train.Step) *tensor.Tensor {
	t := step.NewTape()
	m.learner.Minimize(t, m.surrogate(t, step), 1e-3)
	weights := m.v(step.NewTape(), step).Values()
	return step.WeightedMean(lists.Convert[float64](weights))
}
