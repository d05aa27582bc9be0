package train

import (
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/tensor"
)

// Alignment returns sᵢ = ∇ℓᵢ·g for each example of the step, where g is the gradient of the mean loss
// on other examples. Those run in training mode, and leave batch norm's running statistics alone.
//
// Unless trial is nil, g is taken after a plain gradient step on that loss of the step's tape, at the
// current rate. The step is undone before s is taken.
func (s *Step) Alignment(ids, labels []int, trial *tensor.Tensor) []float64 {
	r := s.Run
	r.requireNet()
	r.requireIDs(ids, "aligned with")
	undo := func() {}
	if trial != nil {
		s.backwardOn(s.Tape)
		undo = s.Tape.Gradient(trial).Trial(r.parameters(), r.Rate())
	}
	g := r.gradientOn(ids, labels, s.nextKey())
	defer g.Free()
	undo()
	s.backwardOn(s.Tape)
	alignment := s.Tape.Tangent(s.LossTensor(), g).Values()
	r.requireFinite(alignment)
	return lists.Convert[float64](alignment)
}

// gradientOn returns the gradient of the mean loss on some examples.
func (r *Run) gradientOn(ids, labels []int, key random.Key) *tensor.Gradients {
	if r.otherInputs == nil {
		r.otherInputs = r.net.NewBatch()
	}
	view := data.View{Augment: true, Key: uint64(key.For("augment")), Share: r.job.Device.Share}
	r.otherInputs.Load(r.rows(ids), view)
	t := r.net.NewTape(tensor.Mode{Train: true, KeepStatistics: true, Record: true, Key: uint64(key)})
	other := Step{Tape: t, Labels: labels}
	_, other.Logits = r.net.Forward(t, r.otherInputs)
	r.forward(len(ids))
	r.backward(len(ids))
	return t.Backward(other.Mean())
}
