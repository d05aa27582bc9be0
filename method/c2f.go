package method

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name: "c2f", Summary: "coarse to fine: clusters of the classes that a teacher confuses, then finer ones", Kind: Selection, MinClasses: 3, Revision: 1,
		New: func() any { return &c2f{K: 3, student: cleanTeacher} },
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
	if len(m.levels) > 1 && m.levels[1].Start == run.Epoch() {
		m.levels = m.levels[1:]
	}
	// The loop keeps an epoch with a smaller head from being the best.
	if clusters := m.levels[0].Clusters; clusters != run.Net().Classes() {
		run.ReplaceHead(clusters)
	}
}

func (m *c2f) Loss(step *train.Step) *tensor.Tensor {
	step.Labels = pick(m.levels[0].Cluster, step.Labels)
	return step.Mean()
}

// hierarchy returns the levels from the finest to the coarsest.
func (m *c2f) hierarchy(run *train.Run) []level {
	classes, labels := run.Classes(), run.Labels()
	confusion := slices.Collect(slices.Chunk(make([]float64, classes*classes), classes))
	for id, logits := range run.TeacherLogits() {
		if predicted := metric.Predict(logits); predicted != labels[id] {
			confusion[labels[id]][predicted]++
		}
	}
	for _, row := range confusion {
		floats.Scale(1/max(floats.Sum(row), 1), row)
	}
	levels := []level{{Cluster: data.Span(0, classes), Clusters: classes}}
	for last := levels[0]; last.Clusters > m.K; last = levels[len(levels)-1] {
		levels = append(levels, last.coarser(confusion, run.Rand("ties", len(levels)).Float64))
	}
	return levels
}

// coarser joins each cluster with its nearest, the closest pairs first, and stops at two clusters.
func (l level) coarser(confusion [][]float64, tie func() float64) level {
	type link struct {
		from, to      int // classes
		distance, tie float64
	}
	closer := func(a, b link) int { return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.tie, b.tie)) }
	nearest := slices.Repeat([]link{{distance: math.Inf(1)}}, l.Clusters)
	for from, row := range confusion {
		for to, share := range row {
			if own, candidate := l.Cluster[from], (link{from, to, 1 - share, tie()}); own != l.Cluster[to] && closer(candidate, nearest[own]) < 0 {
				nearest[own] = candidate
			}
		}
	}
	slices.SortFunc(nearest, closer)
	l.Cluster = slices.Clone(l.Cluster)
	for _, link := range nearest {
		kept, gone := l.Cluster[link.from], l.Cluster[link.to]
		if kept, gone = min(kept, gone), max(kept, gone); kept == gone || l.Clusters == 2 {
			continue
		}
		l.Clusters--
		for class, cluster := range l.Cluster {
			if cluster == gone {
				l.Cluster[class] = kept
			} else if cluster > gone {
				l.Cluster[class]--
			}
		}
	}
	return l
}

// schedule puts the coarsest level first, and gives each a share of the epochs by its number of clusters.
func schedule(levels []level, epochs int) []level {
	levels = levels[:min(len(levels), epochs)]
	slices.Reverse(levels)
	total, start := 0, 1
	for _, l := range levels {
		total += l.Clusters
	}
	for i := range levels {
		levels[i].Start = min(start, epochs+1-(len(levels)-i))
		start = levels[i].Start + max(epochs*levels[i].Clusters/total, 1)
	}
	return levels
}
