package method

import (
	"slices"

	"github.com/curbench-go/curbench/train"
)

// part is one thing that a method decides.
type part struct {
	name string
	// does completes "A and B both …". It is empty for a part that several methods may have.
	does string
	in   func(p train.Parts) bool
}

var parts = []part{
	{"examples", "choose the examples", func(p train.Parts) bool {
		return p.Select != nil || p.SelectBatch != nil
	}},
	{"images", "change the images", func(p train.Parts) bool { return p.Transform != nil }},
	{"targets", "set the targets", func(p train.Parts) bool { return p.Targets != nil }},
	{"offset", "put an offset on the logits", func(p train.Parts) bool { return p.Offset != nil }},
	{"loss", "write an example's loss", func(p train.Parts) bool { return p.ExampleLoss != nil }},
	{"weights", "", func(p train.Parts) bool { return p.Weights != nil }},
}

func partsIn(hooks train.Parts) []part {
	return slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !p.in(hooks) })
}

// Parts names what the method decides, among examples, images, targets, offset, loss and weights.
func (s *Spec) Parts() []string {
	names := []string{}
	for _, p := range partsIn(train.PartsOf(s.New())) {
		names = append(names, p.name)
	}
	return names
}

// shifter needs the net for no more than an offset on its predictions.
type shifter interface{ onlyShifts() }

// WhyAlone says why the method cannot be in a stack, or is empty if it can.
func (s *Spec) WhyAlone() string {
	m := s.New()
	hooks := train.PartsOf(m)
	_, onlyShifts := m.(shifter)
	switch {
	case hooks.Adjust != nil || slices.Contains(s.Needs, NeedsNet) && !onlyShifts:
		return "it takes hold of the net"
	case hooks.Loss != nil:
		return "it writes the whole of the loss"
	case s.Name == "base":
		return "it adds nothing"
	}
	return ""
}
