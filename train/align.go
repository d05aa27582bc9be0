package train

import (
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/tensor"
)

// Alignment returns sᵢ = ∇ℓᵢ·g for each example of the step, where g is the gradient of the mean loss
// on other examples. Those run in training mode, and leave batch norm's running statistics alone.
//
// Unless trial is nil, g is taken after a plain gradient step on that loss of the step's tape, at the
// epoch's rate. The step is undone before s is taken.
func (s *Step) Alignment(ids, labels []int, trial *tensor.Tensor) []float64 {
	r, undo := s.Run, func() {}
	if trial != nil {
		undo = s.Tape.Gradient(trial).Trial(r.parameters(), r.Rate())
	}
	if r.otherBatch == nil {
		r.otherBatch = r.job.Plan.Inputs.NewBatch()
	}
	key := s.nextKey()
	r.otherBatch.Load(r.rows(ids), data.View{Augment: true, Key: uint64(key.For("augment")), Share: r.job.Device.Share})
	other := Step{Tape: r.net.NewTape(tensor.Mode{Train: true, KeepStatistics: true, Record: true, Key: uint64(key)}), Labels: labels}
	_, other.Logits = r.net.Forward(other.Tape, r.otherBatch)
	g := other.Tape.Backward(other.Mean())
	defer g.Free()
	undo()
	alignment := s.Tape.Tangent(s.LossTensor(), g).Values()
	r.requireFinite(alignment)
	return convert[float64](alignment)
}
