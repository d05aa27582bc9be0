package method

import (
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// meta holds examples out, for the methods that weigh a training example by how much its gradient
// would lower their loss.
type meta struct {
	Split  float64 `param:"meta_split" range:"(0,1)" help:"share of the training set that is held out, where no labels are checked"`
	Labels string  `param:"meta_labels" choices:"noisy clean" help:"clean gives that part its true labels, and makes the run privileged"`

	held, labels []int `state:"-"`
	queue        []int // what is left of the current round through held
	rounds       int
}

var defaultMeta = meta{Split: 0.1, Labels: "noisy"}

func (m *meta) Start(run *train.Run) (err error) {
	m.labels = run.Labels()
	if m.Labels == "clean" {
		m.labels = run.TrueLabels()
	} else if len(run.Answers()) > 0 { // the clean set that the papers assume; it is trained on too
		m.held, err = answeredIDs(run)
		return err
	}
	m.held, err = run.HoldOut(m.Split)
	return err
}

// alignment returns Step.Alignment with the next batch of held-out examples. Each is a full one, since
// a few examples left over would give a poor gradient.
func (m *meta) alignment(step *train.Step, trial *tensor.Tensor) []float64 {
	size := min(step.Run.BatchSize(), len(m.held))
	if len(m.queue) < size {
		order := step.Run.Rand("meta", m.rounds).Perm(len(m.held))
		m.queue = append(m.queue, lists.Pick(m.held, order)...)
		m.rounds++
	}
	ids := m.queue[:size]
	m.queue = m.queue[size:]
	return step.Alignment(ids, lists.Pick(m.labels, ids), trial)
}
