// Package method provides the curriculum methods, one file each.
//
// A method is a struct with any of the hooks of package train. Its parameters are the exported fields
// with a param tag, of the types float64, int, bool, string and []int (written 1:2:3):
//
//	param:"name,alias"     its name for --set, and other spellings
//	help:"…"               shown by "curbench list methods"
//	range:"[0,1)"          the valid numbers; leave a side out for no bound, as in "(0,)"
//	choices:"a b root-P"   the valid words; a capital after a hyphen stands for a number
//	scale:"epochs"         the default is stated for 200 epochs, and scales with their number
//	auto:"true"            a float64 may also be "auto", and then holds −1
//	file:"true"            it names a file, whose content becomes part of the run's identity
//	was:"0"                it was added later, and at this value the method does what it did before,
//	                       so its stored runs are still found
//
// All other fields are its state, and are saved in each checkpoint unless tagged state:"-". A field
// is saved under its name or, with the tag state:"NAME", under that.
package method

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/hooks"
	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/declare/registry"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/train"
)

// Kind is one of the paper's three ways to apply a curriculum.
type Kind string

// The kinds.
const (
	None        Kind = "none"
	Selection   Kind = "data selection"
	Adjustment  Kind = "model adjustment"
	Reweighting Kind = "loss reweighting"
)

// Spec is a method with a name.
type Spec struct {
	Name    string
	Summary string
	// New returns a pointer to the method's struct, with its defaults.
	New func() any
	// Kind defaults to that of the first hook that the method has.
	Kind Kind
	// Baseline says that it is no curriculum: it prunes once, draws at random or swaps the loss.
	Baseline bool
	// Domain, unless empty, is the only one that it applies to.
	Domain data.Domain
	// MinClasses, unless 0, is the fewest classes that it applies to.
	MinClasses int
	// Needs lists all that it may ask of the loop, beyond the labels and each step's logits.
	Needs []Need
	// Cuts says that it may cut the training set, by Run.HoldOut or Run.Folds. The dataset's groups are
	// then part of a run's identity.
	Cuts bool
	// Revision counts from 1, and is raised when a change alters the results or the saved state, so
	// that stored runs are not taken for new ones. If it is 0 the executable's hash stands in for it,
	// and every rebuild trains the method's runs anew.
	Revision int
	// File is where a method in Python comes from. Source is the hash of its code, which is part of
	// a run's identity.
	File, Source string
}

// Checker is a method that has rules between its parameters.
type Checker interface {
	Check() error
}

// ClassBound is a method whose parameters raise its Spec's MinClasses.
type ClassBound interface {
	MinClasses() int
}

// ErrNotApplicable is wrapped by the errors of Spec.Applies.
var ErrNotApplicable = errors.New("does not apply")

var specs = registry.Registry[*Spec]{Kind: "method"}

// Register adds a method. It panics if the name is taken, or the struct's declaration is wrong.
func Register(spec Spec) {
	m := spec.New()
	t := reflect.TypeOf(m)
	if t == nil || t.Kind() != reflect.Pointer || t.Elem().Kind() != reflect.Struct {
		panic(fmt.Sprintf("method %s: New must return a pointer to a struct", spec.Name))
	}
	param.Fields(m)
	_, unsaved := param.SaveState(m)
	err := errors.Join(
		unsaved,
		train.CheckHooks(m),
		hooks.Check(m, reflect.TypeFor[Checker](), reflect.TypeFor[ClassBound]()),
		spec.checkNeeds(),
	)
	if err != nil {
		panic(fmt.Sprintf("method %s: %v", spec.Name, err))
	}
	if spec.Kind == "" {
		spec.Kind = kindOf(m)
	}
	specs.Add(&spec, spec.Name)
}

func kindOf(m any) Kind {
	switch p := train.PartsOf(m); {
	case p.Select != nil || p.SelectBatch != nil || p.Transform != nil:
		return Selection
	case p.Adjust != nil:
		return Adjustment
	case len(partsIn(p)) > 0 || p.Loss != nil:
		return Reweighting
	}
	panic(fmt.Sprintf("%T has none of the hooks that steer a training, such as Select and Weights", m))
}

// Lookup returns the method of a name, in any letter case. Names that are joined by + give their stack.
func Lookup(name string) (*Spec, error) {
	if strings.Contains(name, joint) {
		return lookupStack(name)
	}
	return specs.Get(name)
}

// Specs lists the methods by kind.
func Specs() []*Spec {
	kinds := []Kind{None, Selection, Adjustment, Reweighting}
	all := specs.All()
	slices.SortStableFunc(all, func(a, b *Spec) int {
		return slices.Index(kinds, a.Kind) - slices.Index(kinds, b.Kind)
	})
	return all
}

// Applies says why a method from Configure cannot train on a dataset, if so. Classes is 0 if not
// known yet.
func (s *Spec) Applies(method any, domain data.Domain, classes int) error {
	least := s.MinClasses
	if bound, ok := method.(ClassBound); ok {
		least = max(least, bound.MinClasses())
	}
	switch {
	case s.Domain != "" && domain != s.Domain:
		return usage.Errorf("%s %w: it needs %s data, not %s",
			s.Name, ErrNotApplicable, s.Domain, domain)
	case classes > 0 && classes < least:
		return usage.Errorf("%s %w: it needs at least %d classes, not %d",
			s.Name, ErrNotApplicable, least, classes)
	}
	return nil
}

// Configure returns the method for a run of so many epochs, with some parameters set.
func (s *Spec) Configure(params map[string]any, epochs int) (any, error) {
	m := s.New()
	if err := param.Apply(m, s.Name, params, epochs); err != nil {
		return nil, err
	}
	if checker, ok := m.(Checker); ok {
		if err := checker.Check(); err != nil {
			return nil, usage.Errorf("%s: %w", s.Name, err)
		}
	}
	return m, nil
}
