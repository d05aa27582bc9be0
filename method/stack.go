package method

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/train"
)

// joint stands between the names of a stack's methods.
const joint = "+"

// Members returns the names of a stack's methods, or the method's own.
func (s *Spec) Members() []string { return strings.Split(s.Name, joint) }

// lookupStack returns the stack under its one spelling, which has the names in alphabetical order.
func lookupStack(name string) (*Spec, error) {
	var members []*Spec
	for name := range strings.SplitSeq(name, joint) {
		spec, err := specs.Get(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		if why := spec.WhyAlone(); why != "" {
			return nil, usage.Errorf("%s cannot be stacked: %s", spec.Name, why)
		}
		for _, other := range members {
			if err := collision(other, spec); err != nil {
				return nil, err
			}
		}
		members = append(members, spec)
	}
	slices.SortFunc(members, func(a, b *Spec) int { return cmp.Compare(a.Name, b.Name) })
	return stackSpec(members), nil
}

// collision says why two methods cannot be in one stack, if so.
func collision(a, b *Spec) error {
	if a.Name == b.Name {
		return usage.Errorf("%s is in the stack twice", a.Name)
	}
	first, second := train.PartsOf(a.New()), train.PartsOf(b.New())
	both := func(does string) error {
		return usage.Errorf("%s and %s both %s, so they cannot be stacked", a.Name, b.Name, does)
	}
	for _, p := range partsIn(first) {
		if p.does != "" && p.in(second) {
			return both(p.does)
		}
	}
	if first.Teacher != nil && second.Teacher != nil {
		return both("name a teacher")
	}
	if a.Domain != "" && b.Domain != "" && a.Domain != b.Domain {
		return usage.Errorf("%s needs %s data and %s needs %s data, so they cannot be stacked",
			a.Name, a.Domain, b.Name, b.Domain)
	}
	return nil
}

// stackSpec sums the revisions. Each only ever rises, so a change of any changes the sum.
func stackSpec(members []*Spec) *Spec {
	s := &Spec{Baseline: true, New: func() any { return newStack(members) }}
	var names, summaries, sources []string
	for _, m := range members {
		names = append(names, m.Name)
		summaries = append(summaries, m.Summary)
		s.Baseline = s.Baseline && m.Baseline
		s.Domain = cmp.Or(s.Domain, m.Domain)
		s.MinClasses = max(s.MinClasses, m.MinClasses)
		s.Needs = append(s.Needs, m.Needs...)
		s.Cuts = s.Cuts || m.Cuts
		s.Revision += m.Revision
		if m.Source != "" {
			sources = append(sources, m.Source)
		}
	}
	if sources != nil {
		s.Source = fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(sources, joint))))
	}
	if slices.ContainsFunc(members, func(m *Spec) bool { return m.Revision == 0 }) {
		s.Revision = 0
	}
	s.Name = strings.Join(names, joint)
	s.Summary = strings.Join(summaries, "; ")
	s.Needs = slices.Compact(slices.Sorted(slices.Values(s.Needs)))
	s.Kind = newStack(members).layers[0].spec.Kind
	return s
}

// stack is several methods as one. Each part comes from the method that has it, and weights multiply.
type stack struct{ layers []layer }

type layer struct {
	spec   *Spec
	method any
}

// newStack orders the methods by their first part. So one that corrects the labels has started, and has
// set the classes' sizes, before one that evens those out.
func newStack(members []*Spec) *stack {
	s := &stack{}
	for _, spec := range members {
		s.layers = append(s.layers, layer{spec, spec.New()})
	}
	firstPart := func(l layer) int {
		return slices.IndexFunc(parts, func(p part) bool { return p.in(train.PartsOf(l.method)) })
	}
	slices.SortStableFunc(s.layers, func(a, b layer) int { return firstPart(a) - firstPart(b) })
	return s
}

// Parts implements train.Assembled.
func (s *stack) Parts() train.Parts {
	all := train.Parts{Open: s.open, Start: s.start, Stop: s.stop}
	for _, l := range s.layers {
		p := train.PartsOf(l.method)
		if p.Select != nil {
			all.Select = trainableOf(p.Select)
		}
		if p.SelectBatch != nil {
			all.SelectBatch = p.SelectBatch
		}
		if p.Transform != nil {
			all.Transform = p.Transform
		}
		if p.Teacher != nil {
			all.Teacher = p.Teacher
		}
		if p.Offset != nil {
			all.Offset = p.Offset
		}
		if p.Targets != nil {
			all.Targets = p.Targets
		}
		if p.ExampleLoss != nil {
			all.ExampleLoss = p.ExampleLoss
		}
		if p.Weights != nil {
			all.Weights = product(all.Weights, p.Weights)
		}
	}
	return all
}

// trainableOf keeps a selection from the examples that another method holds out.
func trainableOf(selection func(*train.Run) []int) func(*train.Run) []int {
	return func(run *train.Run) []int {
		ids, trainable := slices.Clone(selection(run)), run.All()
		if len(trainable) == run.Size() {
			return ids
		}
		return slices.DeleteFunc(ids, func(id int) bool {
			_, found := slices.BinarySearch(trainable, id)
			return !found
		})
	}
}

type weigher = func(*train.Step) []float64

// product takes nil, as a hook or as its result, for weights of 1.
func product(first, second weigher) weigher {
	if first == nil {
		return second
	}
	return func(step *train.Step) []float64 {
		a, b := first(step), second(step)
		switch n := len(step.IDs); { // the loop refuses a wrong length
		case b == nil || a != nil && len(a) != n:
			return a
		case a == nil || len(b) != n:
			return b
		}
		return floats.MulTo(make([]float64, len(a)), a, b)
	}
}

// each stops at the first error, and says whose it is.
func (s *stack) each(do func(method any) error) error {
	for _, l := range s.layers {
		if err := do(l.method); err != nil {
			return fmt.Errorf("%s: %w", l.spec.Name, err)
		}
	}
	return nil
}

func (s *stack) open() error {
	return s.each(func(method any) error {
		if open := train.PartsOf(method).Open; open != nil {
			return open()
		}
		return nil
	})
}

func (s *stack) start(run *train.Run) error {
	return s.each(func(method any) error {
		if start := train.PartsOf(method).Start; start != nil {
			return start(run)
		}
		return nil
	})
}

func (s *stack) stop() {
	for _, l := range s.layers {
		if stop := train.PartsOf(l.method).Stop; stop != nil {
			stop()
		}
	}
}

// Check implements Checker.
func (s *stack) Check() error {
	return s.each(func(method any) error {
		if checker, ok := method.(Checker); ok {
			return checker.Check()
		}
		return nil
	})
}

// MinClasses implements ClassBound.
func (s *stack) MinClasses() (least int) {
	for _, l := range s.layers {
		if bound, ok := l.method.(ClassBound); ok {
			least = max(least, bound.MinClasses())
		}
	}
	return least
}

func (s *stack) spares(need Need) bool {
	return !slices.ContainsFunc(s.layers, func(l layer) bool {
		return slices.Contains(l.spec.Narrow(l.method).Needs, need)
	})
}

// Parameters implements param.Holder.
func (s *stack) Parameters() (fields []param.Field) {
	for _, l := range s.layers {
		for _, field := range param.Fields(l.method) {
			fields = append(fields, field.Of(l.spec.Name))
		}
	}
	return fields
}

// SaveState implements param.Holder. Its keys read METHOD/KEY.
func (s *stack) SaveState() (map[string][]byte, error) {
	all := map[string][]byte{}
	for _, l := range s.layers {
		saved, err := param.SaveState(l.method)
		if err != nil {
			return nil, err
		}
		for key, value := range saved {
			all[l.spec.Name+"/"+key] = value
		}
	}
	return all, nil
}

// LoadState implements param.Holder.
func (s *stack) LoadState(all map[string][]byte) error {
	left := maps.Clone(all)
	for _, l := range s.layers {
		saved := map[string][]byte{}
		for key, value := range all {
			if own, ok := strings.CutPrefix(key, l.spec.Name+"/"); ok {
				saved[own] = value
				delete(left, key)
			}
		}
		if err := param.LoadState(l.method, saved); err != nil {
			return err
		}
	}
	if len(left) > 0 {
		return fmt.Errorf("it has the state %q, of a method that the stack lacks",
			slices.Sorted(maps.Keys(left)))
	}
	return nil
}
