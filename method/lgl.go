package method

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:       "lgl",
		Summary:    "local to global: a few classes first, then more",
		MinClasses: 3,
		Needs:      []Need{NeedsLogits},
		Revision:   1,
		New: func() any {
			return &lgl{
				StartRate: 0.1,
				GrowRate:  0.3,
				Interval:  20,
				Strategy:  "random",
			}
		},
	})
}

// lgl solves the task for some of the classes, and adds the others in steps (Cheng et al., CVPR 2019).
type lgl struct {
	StartRate float64 `param:"start_rate,start_ratio" range:"[0,1]" help:"share of the classes before the first step"`
	GrowRate  float64 `param:"grow_rate,grow_ratio" range:"[0,1]" help:"share that each step adds; the first is in epoch 1"`
	Interval  int     `param:"grow_interval" range:"[1,)" scale:"epochs" help:"epochs between steps"`
	Strategy  string  `param:"strategy" choices:"random similar dissimilar" help:"which classes are added"`

	active []int
	mask   []float32 // added to the logits: 0 for an active class
}

func (m *lgl) spares(Need) bool { return m.Strategy == "random" }

func (m *lgl) Select(run *train.Run) []int {
	steps := (run.Epoch()-1)/m.Interval + 1
	share := min(m.StartRate+m.GrowRate*float64(steps), 1)
	wanted := max(ceil(run.Classes(), share), 2)
	if wanted > len(m.active) {
		m.active = append(m.active, m.candidates(run)[:wanted-len(m.active)]...)
		m.mask = slices.Repeat([]float32{-1e9}, run.Classes())
		for _, class := range m.active {
			m.mask[class] = 0
		}
		run.RestartSchedule()
	}
	labels := run.Labels()
	return slices.DeleteFunc(run.All(), func(id int) bool { return m.mask[labels[id]] != 0 })
}

// candidates orders the classes that are not active. Those without examples come last.
func (m *lgl) candidates(run *train.Run) []int {
	labels, sizes := run.Labels(), run.ClassSizes()
	entropy := make([]float64, run.Classes())
	if m.Strategy != "random" && m.active != nil {
		for id, logits := range run.EachLogits() {
			p := softmax(lists.Pick(logits, m.active), 1)
			entropy[labels[id]] += stat.Entropy(p) / sizes[labels[id]]
		}
	}
	isActive := func(class int) bool { return m.mask != nil && m.mask[class] == 0 }
	classes := slices.DeleteFunc(run.Rand("classes").Perm(run.Classes()), isActive)
	slices.SortStableFunc(classes, func(a, b int) int {
		lowestFirst := cmp.Compare(entropy[a], entropy[b])
		if m.Strategy == "dissimilar" {
			lowestFirst = -lowestFirst
		}
		emptyLast := cmp.Compare(min(sizes[b], 1), min(sizes[a], 1))
		return cmp.Or(emptyLast, lowestFirst)
	})
	return classes
}

func (m *lgl) Offset(step *train.Step) *tensor.Tensor {
	if len(m.active) == len(m.mask) {
		return nil
	}
	return step.Tape.Constant(m.mask, len(m.mask))
}

// Targets holds to the labels, since another method's could give a share to a class that is masked.
func (m *lgl) Targets(*train.Step) *tensor.Tensor { return nil }
