package main

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/report"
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
	{"letters", "letters", "mlp"},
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

func isEntrant(r *report.Row) bool {
	return r.Method != "base" && (r.Label == r.Method || r.Label == fairTTCL)
}

// entry is a method's rows in one setting, one for each task that it ran on.
type entry struct {
	label string
	rows  []*report.Row
	// Decision is on the mean gain over base, with Holm's correction over the entries of the board.
	compare.Decision
}

// rule is that of a report on seeds that were set beforehand.
var rule = compare.Rule{Looks: compare.Fixed}

// board returns the entries by falling gain, and the privileged ones last.
func (s scores) board(tasks []task, setting string) (entries []*entry) {
	rows := map[string][]*report.Row{}
	for _, on := range tasks {
		for _, r := range s.find(on, setting).Rows {
			if isEntrant(r) {
				rows[r.Label] = append(rows[r.Label], r)
			}
		}
	}
	for _, label := range slices.Sorted(maps.Keys(rows)) {
		entries = append(entries, &entry{label: label, rows: rows[label]})
	}
	for i, d := range decide(entries, func(r *report.Row) compare.Series { return r.Base().Scores() }) {
		entries[i].Decision = d
	}
	slices.SortStableFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(dagger(a.isPrivileged()), dagger(b.isPrivileged())), cmp.Compare(b.Gain, a.Gain))
	})
	return entries
}

// decide sets each entry against a rival on each of its tasks, all as one family.
func decide(entries []*entry, rival func(*report.Row) compare.Series) []compare.Decision {
	family := make([]compare.Comparison, len(entries))
	for i, e := range entries {
		for _, r := range e.rows {
			family[i] = append(family[i], compare.Pair{Method: r.Scores(), Rival: rival(r)})
		}
	}
	return rule.Decide(family...)
}

// ran returns the tasks on which some method ran in a setting.
func (s scores) ran(tasks []task, setting string) []task {
	return slices.DeleteFunc(slices.Clone(tasks), func(on task) bool {
		return !slices.ContainsFunc(s.find(on, setting).Rows, isEntrant)
	})
}

func entryOf(board []*entry, label string) *entry {
	if i := slices.IndexFunc(board, func(e *entry) bool { return e.label == label }); i >= 0 {
		return board[i]
	}
	return nil
}

func (e *entry) isPrivileged() bool {
	return slices.ContainsFunc(e.rows, func(r *report.Row) bool { return r.Privileged })
}

// mean is over the tasks that have a value.
func (e *entry) mean(of func(*report.Row) metric.Value) metric.Value {
	var values compare.Series
	for _, r := range e.rows {
		values = append(values, compare.Score{Value: of(r)})
	}
	return metric.Value(values.Sample().Mean)
}

// cost is a multiple of base's: the geometric mean over the tasks.
func (e *entry) cost(of func(*report.Row) metric.Value) metric.Value {
	logRatio := func(r *report.Row) metric.Value { return metric.Value(math.Log(float64(of(r) / of(r.Base())))) }
	return metric.Value(math.Exp(float64(e.mean(logRatio))))
}

func passes(r *report.Row) metric.Value    { return r.Passes }
func seconds(r *report.Row) metric.Value   { return r.Seconds + r.TeacherSeconds }
func validGain(r *report.Row) metric.Value { return r.ValidGain }
func noiseAUC(r *report.Row) metric.Value  { return r.NoiseAUC }
