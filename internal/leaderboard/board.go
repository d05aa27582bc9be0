package main

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/maths/stats"
	"github.com/curbench-go/curbench/metric"
)

// task is a dataset with a net.
type task struct{ name, dataset, net string }

const miniLM = "sentence-transformers/all-MiniLM-L6-v2"

var news = task{"news", "news", miniLM}

var allTasks = []task{
	{"NCI1, GCN", "nci1", "gcn"},
	{"NCI1, GIN", "nci1", "gin"},
	{"PROTEINS, GCN", "proteins", "gcn"},
	{"PROTEINS, GIN", "proteins", "gin"},
	news,
	{"banking77", "banking77", miniLM},
	{"clothing", "clothing", "facebook/dinov2-small"},
	{"letters", "letters.csv", "mlp"},
	{"Fashion-MNIST", "fashion-mnist", "lenet"},
}

type setting struct{ title, name string }

var (
	given      = setting{"Labels as given", "standard"}
	noise      = setting{"Noise", "noise-0.4"}
	noisyValid = setting{"Noise, also in validation", "noise-0.4-noisy-valid"}
	imbalance  = setting{"Imbalance", "imbalance-50"}
)

// fairTTCL is the one entrant whose parameters are not the defaults.
const fairTTCL = "ttcl teacher=same"

func (r *row) isEntrant() bool {
	return r.Method != "base" && (r.Label == r.Method || r.Label == fairTTCL)
}

// entry is a method's rows in one setting, one for each task that it ran on.
type entry struct {
	label string
	rows  []*row
	// gain is over the seeds, of each seed's mean over the tasks.
	gain stats.Sample
	// verdict has Holm's correction over the entries of the board.
	verdict string
}

// board returns the entries by falling gain, and the privileged ones last.
func (s scores) board(tasks []task, setting string) []*entry {
	rows := map[string][]*row{}
	for _, on := range s.ran(tasks, setting) {
		for _, r := range s.find(on, setting).Rows {
			if r.isEntrant() {
				rows[r.Label] = append(rows[r.Label], r)
			}
		}
	}
	var entries []*entry
	var gains []stats.Sample
	for _, label := range slices.Sorted(maps.Keys(rows)) {
		e := &entry{label: label, rows: rows[label]}
		e.gain = e.pooled(overBase)
		entries = append(entries, e)
		gains = append(gains, e.gain)
	}
	for i, verdict := range verdicts(gains) {
		entries[i].verdict = verdict
	}
	slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(b.gain.Mean, a.gain.Mean) })
	return privilegedLast(entries)
}

// ran returns the tasks on which some method ran in a setting.
func (s scores) ran(tasks []task, setting string) []task {
	return slices.DeleteFunc(slices.Clone(tasks), func(on task) bool {
		t := s.find(on, setting)
		return t == nil || !slices.ContainsFunc(t.Rows, (*row).isEntrant)
	})
}

func privilegedLast(entries []*entry) []*entry {
	var fair, privileged []*entry
	for _, e := range entries {
		if e.isPrivileged() {
			privileged = append(privileged, e)
		} else {
			fair = append(fair, e)
		}
	}
	return append(fair, privileged...)
}

func entryOf(board []*entry, label string) *entry {
	if i := slices.IndexFunc(board, func(e *entry) bool { return e.label == label }); i >= 0 {
		return board[i]
	}
	return nil
}

func overBase(r *row, seed string) float64    { return r.at(seed).score - r.base.at(seed).score }
func overControl(r *row, seed string) float64 { return r.at(seed).score - r.at(seed).control }

// pooled averages over the tasks first. Two nets on one dataset share a seed's split and noise, so the
// tasks are not independent, and the seeds are. A seed counts only if all tasks have it.
func (e *entry) pooled(gain func(r *row, seed string) float64) stats.Sample {
	var means []float64
	for _, seed := range slices.Sorted(maps.Keys(e.rows[0].runs)) {
		sum := 0.0
		for _, r := range e.rows {
			sum += gain(r, seed)
		}
		if !math.IsNaN(sum) {
			means = append(means, sum/float64(len(e.rows)))
		}
	}
	return stats.Describe(means)
}

// verdicts tests gains as one family, at 5%.
func verdicts(gains []stats.Sample) []string {
	ps := make([]float64, len(gains))
	for i, gain := range gains {
		ps[i] = gain.P()
	}
	all := make([]string, len(gains))
	for i, p := range stats.Holm(ps) {
		all[i] = stats.Verdict(gains[i], p)
	}
	return all
}

func (e *entry) isPrivileged() bool {
	return slices.ContainsFunc(e.rows, func(r *row) bool { return r.Privileged })
}

func (e *entry) values(of func(*row) metric.Value) []float64 {
	var values []float64
	for _, r := range e.rows {
		if value := of(r); value.Defined() {
			values = append(values, float64(value))
		}
	}
	return values
}

func (e *entry) mean(of func(*row) metric.Value) float64 { return stats.Describe(e.values(of)).Mean }

// cost is a multiple of base's: the geometric mean over the tasks.
func (e *entry) cost(of func(*row) metric.Value) float64 {
	logRatio := func(r *row) metric.Value { return metric.Value(math.Log(float64(of(r) / of(r.base)))) }
	return math.Exp(e.mean(logRatio))
}

func passes(r *row) metric.Value    { return r.Passes }
func seconds(r *row) metric.Value   { return r.Seconds + r.TeacherSeconds }
func validGain(r *row) metric.Value { return r.ValidGain }
func noiseAUC(r *row) metric.Value  { return r.NoiseAUC }
