package train

import (
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

// Learner is weights that a method trains beside the net. The run saves them, and their optimiser, in
// its checkpoints. Make it in Start, and tag the fields that hold it or its layers state:"-".
type Learner struct {
	// Scope declares its layers.
	Scope nn.Scope

	run       *Run
	key       random.Key
	nets      []nn.Entry
	optimizer *optim.Optimizer
}

// NewLearner returns a learner without weights.
func (r *Run) NewLearner(optimizer optim.Config) *Learner {
	seed := r.key.For("learner").At(len(r.learners))
	l := &Learner{
		Scope:     nn.NewScope(r.job.Device, int64(seed)),
		run:       r,
		key:       seed,
		optimizer: optim.New(r.job.Device, optimizer),
	}
	r.learners = append(r.learners, l)
	return l
}

// Optimizer returns the settings of the net's own optimiser.
func (r *Run) Optimizer() optim.Config { return r.job.Recipe.Optimizer }

// NewNet adds a net of the run's kind to the learner's weights. It is freshly initialised, with a
// seed of its own, but for what is pretrained.
func (l *Learner) NewNet() *model.Net {
	r := l.run
	r.requireNet()
	seed := l.key.For("net").At(len(l.nets))
	net := must(r.job.Plan.Build(r.job.Device, r.Classes(), int64(seed)))
	net.Survey(r.rows(r.trainable), r.LabelsOf(r.trainable))
	return l.add(net)
}

// CloneNet adds a copy of the run's net to the learner's weights.
func (l *Learner) CloneNet() *model.Net { return l.add(l.run.Net().Clone()) }

func (l *Learner) add(net *model.Net) *model.Net {
	prefix := fmt.Sprint("net", len(l.nets), "/")
	for _, e := range net.Entries() {
		e.Name = prefix + e.Name
		l.nets = append(l.nets, e)
	}
	return net
}

// Minimize takes one step down a loss, and releases its tape, which is one from Step.NewTape.
func (l *Learner) Minimize(t *tensor.Tape, loss *tensor.Tensor, rate float64) {
	if step := l.run.step; step != nil && t == step.Tape {
		fail("a learner cannot use the net's own tape; give it one from step.NewTape()")
	}
	if step := l.run.step; step != nil {
		step.backwardOn(t)
	}
	gradients := t.Backward(loss)
	l.optimizer.Step(nn.Parameters(l.entries()), gradients, rate)
	gradients.Free()
}

func (l *Learner) entries() []nn.Entry { return slices.Concat(l.nets, l.Scope.Entries()) }

func (l *Learner) free() {
	for _, e := range l.entries() {
		l.optimizer.Forget(e.Tensor)
		e.Tensor.Free()
	}
}
