package method

import (
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "aum",
		Summary:  "area under the margin: drops the examples that train like deliberately wrong ones",
		Baseline: true,
		Needs:    []Need{NeedsProbes},
		Revision: 1,
		New:      func() any { return &aum{ProbeEpochs: 100, Percentile: 99} },
	})
}

// aum learns what a wrong label looks like from threshold samples, which are given a class that does
// not exist (Pleiss et al., NeurIPS 2020).
type aum struct {
	ProbeEpochs int     `param:"probe_epochs" range:"[1,)" scale:"epochs" help:"epochs of each of the two probes"`
	Percentile  float64 `param:"percentile" range:"[0,100]" help:"of the threshold samples' areas; an example below it is flagged"`

	kept []int
}

func (m *aum) Select(run *train.Run) []int {
	if m.kept == nil {
		m.kept = m.unflagged(run)
	}
	return m.kept
}

// unflagged returns the examples that one of the two probes clears, or all if there are none.
func (m *aum) unflagged(run *train.Run) []int {
	order := run.Rand("threshold samples").Perm(run.Size())
	size := run.Size() / (run.Classes() + 1)
	if size == 0 {
		return run.All()
	}
	first := m.cleared(run, 0, order[:size])
	second := m.cleared(run, 1, order[size:2*size])
	kept := slices.DeleteFunc(run.All(), func(id int) bool { return !first[id] && !second[id] })
	if len(kept) == 0 {
		return run.All()
	}
	return kept
}

// cleared trains a probe, and says by id whether it left the label alone and did not flag it.
func (m *aum) cleared(run *train.Run, number int, samples []int) []bool {
	labels := run.Labels()
	for _, id := range samples {
		labels[id] = run.Classes()
	}
	areas := meanMargins(run.Probe(train.Probe{
		Number:       number,
		Epochs:       m.ProbeEpochs,
		Labels:       labels,
		ConstantRate: true,
		Margins:      true,
	}).Margins)

	threshold := percentile(lists.Pick(areas, samples), m.Percentile)
	cleared := make([]bool, run.Size())
	for id, area := range areas {
		cleared[id] = labels[id] != run.Classes() && area >= threshold
	}
	return cleared
}

// meanMargins averages each example's margins over the epochs that visited it. Without any it is 0.
func meanMargins(margins [][]float32) []float64 {
	means := make([]float64, len(margins[0]))
	visits := make([]float64, len(means))
	for _, epoch := range margins {
		for id, margin := range lists.Convert[float64](epoch) {
			if !math.IsNaN(margin) {
				visits[id]++
				means[id] += (margin - means[id]) / visits[id]
			}
		}
	}
	return means
}

// percentile interpolates between the sorted values, as NumPy's does and gonum's do not.
func percentile(values []float64, percent float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	whole, part := math.Modf(percent / 100 * float64(len(sorted)-1))
	low, high := sorted[int(whole)], sorted[min(int(whole)+1, len(sorted)-1)]
	return low + part*(high-low)
}
