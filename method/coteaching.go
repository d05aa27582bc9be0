package method

import (
	"cmp"
	"errors"

	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "coteaching",
		Summary:  "co-teaching: two nets, each of which trains on the other's lowest losses",
		Kind:     Selection,
		Needs:    []Need{NeedsNet},
		Revision: 1,
		New:      func() any { return &coTeaching{Forget: bySetting, Gradual: 10} },
	})
}

// bySetting is the forget_rate that stands for the setting's noise rate.
const bySetting = -1

// coTeaching relies on two nets not making the same mistakes (Han et al., NeurIPS 2018).
type coTeaching struct {
	Forget  float64 `param:"forget_rate" range:"[-1,1]" help:"share of each batch that is left out; -1 takes the setting's noise rate, which is privileged, or else 0.2"`
	Gradual int     `param:"num_gradual" range:"[1,)" scale:"epochs" help:"epoch at which that share is reached"`

	tau     float64        `state:"-"`
	learner *train.Learner `state:"-"`
	peer    *model.Net     `state:"-"`
}

func (m *coTeaching) Check() error {
	if m.Forget < 0 && m.Forget != bySetting {
		return errors.New("forget_rate must be from 0 to 1, or -1 for the setting's noise rate")
	}
	return nil
}

func (m *coTeaching) Start(run *train.Run) error {
	m.tau = m.Forget
	if m.Forget == bySetting {
		m.tau = cmp.Or(run.NoiseRate(), 0.2)
	}
	m.learner = run.NewLearner(run.Optimizer())
	m.peer = m.learner.NewNet()
	return nil
}

func (m *coTeaching) Loss(step *train.Step) *tensor.Tensor {
	ramp := min(float64(step.Run.Epoch())/float64(m.Gradual), 1)
	k := max(floor(len(step.IDs), 1-m.tau*ramp), 1)

	t := step.NewTape()
	peerLosses := step.CrossEntropy(step.Forward(t, m.peer))
	forPeer := lowest(step.Losses(), k)
	forNet := lowest(lists.Convert[float64](peerLosses.Values()), k)

	shares := make([]float32, len(step.IDs))
	for _, i := range forPeer {
		shares[i] = 1 / float32(k)
	}
	peerLoss := t.Sum(t.Mul(peerLosses, t.Constant(shares, len(shares))))
	m.learner.Minimize(t, peerLoss, step.Run.Rate())

	step.Keep(forNet)
	return step.Mean()
}
