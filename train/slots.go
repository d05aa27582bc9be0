package train

import (
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
)

// record writes what the method made of a step into the step's slots. The examples that it kept come
// first there, in its order, so that their losses need not leave the device.
func (s *Step) record(updates bool) {
	r, b := s.Run, s.batch
	p := &r.state.Pass
	r.state.Seen += int64(len(b.ids))
	kept := len(s.IDs)
	if !slices.Equal(s.IDs, b.ids) {
		positions := s.positions()
		dropped := slices.DeleteFunc(data.Span(0, len(b.ids)), func(i int) bool {
			return slices.Contains(positions, i)
		})
		copy(p.slots()[b.slot:], lists.Pick(b.ids, append(positions, dropped...)))
		r.skip(b.slot+kept, b.slot+len(b.ids))
	}
	if kept == 0 && !updates {
		return
	}
	s.requireAligned()
	r.losses.CopyFrom(s.lossesWith(nil), b.slot)

	weights := p.Weights[b.slot:][:kept]
	switch {
	case !updates:
		clear(weights)
	case s.weights == nil:
		copy(weights, slices.Repeat([]float32{1}, kept))
	case slices.Equal(s.weighted, s.IDs):
		copy(weights, s.weights)
	default:
		fail("the method changed the step's IDs after it gave their weights; narrow the step first")
	}
}

// meanAsWeighed takes a value for each example of the batch, and counts each as the recorded step counted its loss.
func (s *Step) meanAsWeighed(values *tensor.Tensor) *tensor.Tensor {
	shares := make([]float32, len(s.batch.ids))
	for i, position := range s.positions() {
		shares[position] = s.Run.state.Pass.Weights[s.batch.slot+i] / float32(len(s.IDs))
	}
	return s.Tape.Sum(s.Tape.Mul(values, s.Tape.Constant(shares, len(shares))))
}

func (s *Step) requireAligned() {
	if len(s.IDs) != len(s.Labels) {
		fail("the step has %d ids and %d labels; narrow a step with Keep", len(s.IDs), len(s.Labels))
	}
}

// positions returns where each of the step's IDs stood in the batch.
func (s *Step) positions() []int {
	if slices.Equal(s.IDs, s.batch.ids) {
		return data.Span(0, len(s.IDs))
	}
	free := map[int][]int{}
	for position, id := range s.batch.ids {
		free[id] = append(free[id], position)
	}
	positions := make([]int, len(s.IDs))
	for i, id := range s.IDs {
		if len(free[id]) == 0 {
			fail("the step's IDs list %d more often than its batch did; "+
				"weigh it with WeightedMean, or choose the batch in SelectBatch", id)
		}
		positions[i] = free[id][0]
		free[id] = free[id][1:]
	}
	return positions
}

// skip marks the slots from…to − 1 as not trained on.
func (r *Run) skip(from, to int) {
	p := &r.state.Pass
	p.Skipped = append(p.Skipped, data.Span(from, to)...)
}

// reserve makes room for so many slots. A BatchSelector may choose more than it is offered.
func (r *Run) reserve(slots int) {
	p := &r.state.Pass
	if slots <= len(p.Weights) {
		return
	}
	p.Weights = append(p.Weights, make([]float32, slots)...)
	losses := r.job.Device.Zeros(len(p.Weights))
	losses.CopyFrom(r.losses, 0)
	r.losses.Free()
	r.losses = losses
}
