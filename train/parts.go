package train

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
)

// Parts is a method's hooks as functions, with nil for each that it lacks.
type Parts struct {
	Start       func(run *Run) error
	Select      func(run *Run) []int
	SelectBatch func(run *Run, offered []int) []int
	Adjust      func(run *Run)
	Transform   func(run *Run) data.ImageTransform
	Teacher     func() string

	// These four make a step's loss, in this order, unless Loss writes the whole of it.
	Offset      func(step *Step) *tensor.Tensor
	Targets     func(step *Step) *tensor.Tensor
	ExampleLoss func(step *Step) *tensor.Tensor
	Weights     func(step *Step) []float64
	Loss        func(step *Step) *tensor.Tensor

	// Open readies a process that the method needs, before the clock starts. Stop frees it, however
	// the training ends.
	Open func() error
	Stop func()
}

// Assembled is a method whose hooks are not known before it is made, such as a stack of methods.
type Assembled interface {
	Parts() Parts
}

// PartsOf returns the hooks that a method has.
func PartsOf(method any) (p Parts) {
	if m, ok := method.(Assembled); ok {
		return m.Parts()
	}
	if m, ok := method.(Starter); ok {
		p.Start = m.Start
	}
	if m, ok := method.(Selector); ok {
		p.Select = m.Select
	}
	if m, ok := method.(BatchSelector); ok {
		p.SelectBatch = m.SelectBatch
	}
	if m, ok := method.(Adjuster); ok {
		p.Adjust = m.Adjust
	}
	if m, ok := method.(Transformer); ok {
		p.Transform = m.Transform
	}
	if m, ok := method.(Student); ok {
		p.Teacher = m.Teacher
	}
	if m, ok := method.(Reweighter); ok {
		p.Loss = m.Loss
		return p
	}
	if m, ok := method.(Offsetter); ok {
		p.Offset = m.Offset
	}
	if m, ok := method.(Targeter); ok {
		p.Targets = m.Targets
	}
	if m, ok := method.(Penalizer); ok {
		p.ExampleLoss = m.ExampleLoss
	}
	if m, ok := method.(Weigher); ok {
		p.Weights = m.Weights
	}
	return p
}

// loss puts a step's loss together. A part that returns nil leaves the step as it is.
func (p Parts) loss(s *Step) *tensor.Tensor {
	if p.Loss != nil {
		return p.Loss(s)
	}
	if p.Offset != nil {
		if offset := p.Offset(s); offset != nil {
			s.Logits = s.Tape.Add(s.Logits, offset)
		}
	}
	if p.Targets != nil {
		s.aimAt(p.Targets(s))
	}
	trust := s.weights
	var losses *tensor.Tensor
	if p.ExampleLoss != nil {
		losses = p.ExampleLoss(s)
	}
	var weights []float64
	if p.Weights != nil {
		weights = p.Weights(s)
	}
	loss := s.meanOf(losses, weights)
	if trust != nil && weights != nil { // the record has both
		recorded := lists.Convert[float64](trust)
		floats.Mul(recorded, weights)
		s.RecordWeights(recorded)
	}
	return loss
}

func (s *Step) aimAt(targets *tensor.Tensor) {
	if targets != nil && !slices.Equal(targets.Shape(), s.Logits.Shape()) {
		fail("the method's targets have the shape %v, and the logits %v",
			targets.Shape(), s.Logits.Shape())
	}
	s.targets = targets
}

// meanOf takes nil for the step's own losses, and for even weights.
func (s *Step) meanOf(losses *tensor.Tensor, weights []float64) *tensor.Tensor {
	switch {
	case losses == nil && weights == nil:
		return s.Mean()
	case losses == nil:
		return s.WeightedMean(weights)
	case !slices.Equal(losses.Shape(), []int{len(s.IDs)}):
		fail("the method's losses have the shape %v; give one for each of the %d examples",
			losses.Shape(), len(s.IDs))
	case weights != nil:
		s.RecordWeights(weights)
		losses = s.Tape.Mul(losses, s.Tape.Constant(s.weights, len(weights)))
	}
	return s.Tape.Mean(losses)
}

// SoftTargets returns what the method's Targets gave for this step, or nil if it trains on the labels.
func (s *Step) SoftTargets() *tensor.Tensor { return s.targets }

func (p Parts) stop() {
	if p.Stop != nil {
		p.Stop()
	}
}
