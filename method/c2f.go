package method

import (
	"cmp"
	"math"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:       "c2f",
		Summary:    "coarse to fine: clusters of the classes that a teacher confuses, then finer ones",
		Kind:       Selection,
		MinClasses: 3,
		Needs:      []Need{NeedsTeacher, NeedsNet},
		Revision:   1,
		New:        func() any { return &c2f{K: 3, student: cleanTeacher} },
	})
}

// c2f trains on a hierarchy of labels, from the coarsest to the true ones (Stretcu et al., 2021).
type c2f struct {
	K int `param:"cluster_K" range:"[2,)" help:"most clusters in the coarsest level"`
	student

	levels []level // those left, from the current one on
}

// level gives each class its cluster, from the epoch Start on.
type level struct {
	Cluster         []int
	Clusters, Start int
}

func (m *c2f) MinClasses() int { return m.K + 1 }

func (m *c2f) Adjust(run *train.Run) {
	if m.levels == nil {
		m.levels = schedule(m.hierarchy(run), run.Epochs())
	}
	// The loop keeps an epoch with a smaller head from being the best.
	switch {
	case len(m.levels) == 1:
	case run.Epoch() == 1:
		run.ReplaceHead(m.levels[0].Clusters)
	case run.Epoch() == m.levels[1].Start:
		m.levels = m.levels[1:]
		run.ReplaceHead(m.levels[0].Clusters)
	}
}

func (m *c2f) Loss(step *train.Step) *tensor.Tensor {
	step.Labels = lists.Pick(m.levels[0].Cluster, step.Labels)
	return step.Mean()
}

// hierarchy returns the levels from the finest to the coarsest.
func (m *c2f) hierarchy(run *train.Run) []level {
	confusion := teacherConfusion(run)
	last := level{Cluster: data.Span(0, run.Classes()), Clusters: run.Classes()}
	levels := []level{last}
	for last.Clusters > m.K {
		last = last.coarser(confusion, run.Rand("ties", len(levels)).Float64)
		levels = append(levels, last)
	}
	return levels
}

// teacherConfusion returns, for each class, the share of the teacher's mistakes that go to each other.
// Most pairs of many classes have none, and are left out.
func teacherConfusion(run *train.Run) []map[int]float64 {
	labels := run.Labels()
	confusion := make([]map[int]float64, run.Classes())
	for class := range confusion {
		confusion[class] = map[int]float64{}
	}
	mistakes := make([]float64, run.Classes())
	for id, logits := range run.EachTeacherLogits() {
		if predicted := metric.Predict(logits); predicted != labels[id] {
			confusion[labels[id]][predicted]++
			mistakes[labels[id]]++
		}
	}
	for class, row := range confusion {
		for other := range row {
			row[other] *= 1 / mistakes[class]
		}
	}
	return confusion
}

// link leads from a class to one in another cluster.
type link struct {
	from, to      int
	distance, tie float64
}

func closer(a, b link) int {
	return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.tie, b.tie))
}

// coarser joins each cluster with its nearest, the closest pairs first, and stops at two clusters.
func (l level) coarser(confusion []map[int]float64, tie func() float64) level {
	nearest := slices.Repeat([]link{{distance: math.Inf(1)}}, l.Clusters)
	row := make([]float64, len(confusion))
	for from, shares := range confusion {
		clear(row)
		for to, share := range shares {
			row[to] = share
		}
		own := l.Cluster[from]
		for to, share := range row {
			candidate := link{from: from, to: to, distance: 1 - share, tie: tie()}
			if own != l.Cluster[to] && closer(candidate, nearest[own]) < 0 {
				nearest[own] = candidate
			}
		}
	}
	slices.SortFunc(nearest, closer)

	next := level{Cluster: slices.Clone(l.Cluster), Clusters: l.Clusters}
	for _, link := range nearest {
		a, b := next.Cluster[link.from], next.Cluster[link.to]
		if a != b && next.Clusters > 2 {
			next.join(min(a, b), max(a, b))
		}
	}
	return next
}

// join moves the classes of one cluster into an earlier one, and closes the gap in their numbers.
func (l *level) join(kept, gone int) {
	l.Clusters--
	for class, cluster := range l.Cluster {
		if cluster == gone {
			l.Cluster[class] = kept
		} else if cluster > gone {
			l.Cluster[class]--
		}
	}
}

// schedule puts the coarsest level first, and gives each a share of the epochs by its number of
// clusters, and at least one.
func schedule(levels []level, epochs int) []level {
	levels = levels[:min(len(levels), epochs)]
	slices.Reverse(levels)
	total := 0
	for _, l := range levels {
		total += l.Clusters
	}
	start := 1
	for i := range levels {
		latest := epochs + 1 - (len(levels) - i)
		levels[i].Start = min(start, latest)
		start = levels[i].Start + max(epochs*levels[i].Clusters/total, 1)
	}
	return levels
}
