package method

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "confident",
		Summary:  "confident learning: drops as many doubtful examples as labels seem to be wrong",
		Baseline: true,
		Needs:    []Need{NeedsProbes},
		Cuts:     true,
		Revision: 1,
		New: func() any {
			return &confident{folds: defaultFolds, Drop: 1, RankBy: "self_confidence"}
		},
	})
}

// confident trains without the examples that findLabelIssues flags, and weighs each class up by what
// it lost to wrong labels (Northcutt et al., JAIR 2021).
type confident struct {
	folds
	Drop   float64 `param:"drop" range:"[0,1]" help:"share of the flagged examples that are dropped, the most doubtful first"`
	RankBy string  `param:"rank_by" choices:"self_confidence normalized_margin" help:"which are the most doubtful"`

	kept    []int
	weights []float64 // by class
}

func (m *confident) Select(run *train.Run) []int {
	if m.kept != nil {
		return m.kept
	}
	p, labels := m.unseen(run), run.Labels()
	flagged, survival := findLabelIssues(p, labels, run.Rand("ranking").Perm(run.Size()))

	dropped := make([]bool, run.Size())
	for _, id := range m.rank(flagged, p, labels)[:ceil(len(flagged), m.Drop)] {
		dropped[id] = true
	}
	m.kept = slices.DeleteFunc(run.All(), func(id int) bool { return dropped[id] })
	for _, share := range survival {
		m.weights = append(m.weights, 1/max(share, 1e-3))
	}
	return m.kept
}

// rank orders examples by the quality of their labels, the lowest first.
func (m *confident) rank(ids []int, p [][]float64, labels []int) []int {
	quality := make([]float64, len(ids))
	for i, id := range ids {
		quality[i] = p[id][labels[id]]
		if m.RankBy == "normalized_margin" {
			// The label of a flagged example is not its likeliest class.
			quality[i] = (quality[i] - floats.Max(p[id]) + 1) / 2
		}
	}
	return lists.Pick(ids, lowest(quality, len(ids)))
}

func (m *confident) Weights(step *train.Step) []float64 {
	return lists.Pick(m.weights, step.Labels)
}
