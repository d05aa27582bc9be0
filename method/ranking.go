package method

import (
	"cmp"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/train"
)

// ranking holds the controls of the methods that train on the easiest examples first. They keep the
// pace and change only which examples fill it (Wu, Dyer and Neyshabur, ICLR 2021).
type ranking struct {
	Order    string `param:"order" choices:"easy hard random" help:"which examples come first"`
	Balanced bool   `param:"balanced" help:"rank within each class, so that a subset keeps the classes' shares"`
}

var (
	easyFirst = ranking{Order: "easy"}
	hardFirst = ranking{Order: "hard"}
)

// first returns the k ids that rank first, and at least one. Under order=random, difficulty is not
// called.
func (r ranking) first(run *train.Run, k int, difficulty func() []float64) []int {
	ids := seededOrder(run)
	r.sort(run, ids, difficulty)
	return ids[:min(max(k, 1), len(ids))]
}

// seededOrder lists all ids. Equal scores stay in this order, not in that of the file.
func seededOrder(run *train.Run) []int { return run.Rand("ranking").Perm(run.Size()) }

// sort ranks some ids, in place. The difficulties are by id.
func (r ranking) sort(run *train.Run, ids []int, difficulty func() []float64) {
	if r.Order != "random" {
		scores := difficulty()
		slices.SortStableFunc(ids, func(a, b int) int {
			if r.Order == "hard" {
				a, b = b, a
			}
			return cmp.Compare(scores[a], scores[b])
		})
	}
	if r.Balanced {
		interleave(run, ids)
	}
}

// interleave sorts ids by how far into its own class each comes.
func interleave(run *train.Run, ids []int) {
	labels := run.LabelsOf(ids)
	sizes := lists.Count[float64](labels, run.Classes())
	seen := make([]float64, run.Classes())
	quantile := make([]float64, len(ids))
	for i, label := range labels {
		quantile[i] = (seen[label] + 0.5) / sizes[label]
		seen[label]++
	}
	places := data.Span(0, len(ids))
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(quantile[a], quantile[b]) })
	copy(ids, lists.Pick(ids, places))
}
