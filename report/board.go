package report

import (
	"cmp"
	"slices"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/metric"
)

// Board is the leaderboard of one setting. Its tasks are the tables in which some method is tested.
type Board struct {
	Setting string   `json:"setting"`
	Tasks   []*Table `json:"-"`
	// Entries has the best first, by compare.Order, and the privileged ones last.
	Entries []*Entry `json:"methods"`

	options Options
}

// Entry is a method on the tasks of a board that it shares with its rival. Those with a single seed count
// only if it has no others.
type Entry struct {
	Label      string `json:"label"`
	Privileged bool   `json:"privileged"`
	// Gains has one for each of its tasks, the least first.
	Gains []TaskGain `json:"tasks"`

	// Gain is the mean over its tasks, on the Seeds that it has in all of them.
	Seeds   int           `json:"seeds"`
	Gain    metric.Value  `json:"gain"`
	Low     metric.Value  `json:"gain_low"`
	High    metric.Value  `json:"gain_high"`
	Verdict string        `json:"verdict"`
	Covers  compare.Cover `json:"covers"`
	// OverFirst is its gain over the board's first entry, on the tasks and seeds that both have.
	OverFirst metric.Value `json:"gain_over_first"`

	// Time is a multiple of base's: the geometric mean over its tasks. MostTime is the largest.
	Time     metric.Value `json:"time"`
	MostTime metric.Value `json:"most_time"`
	NoiseAUC metric.Value `json:"noise_auc"`

	// Control is its mean gain over its controls.
	Control compare.Decision `json:"-"`

	roughTime bool
}

// TaskGain is an entry's gain on one task.
type TaskGain struct {
	Task string       `json:"task"`
	Gain metric.Value `json:"gain"`

	table *Table
	row   *Row
}

// Boards returns one for each setting: first those with the largest gain that is shown, and then those
// with the most tasks. A single table has none.
func (r *Report) Boards() []*Board { return slices.Clone(r.boards) }

func newBoards(tables []*Table, options Options) (boards []*Board) {
	tasks := filter(tables, anyRow((*Row).hasGain))
	if len(tasks) < 2 {
		return nil
	}
	nameTasks(tasks)
	slices.SortStableFunc(tasks, compareSettings)
	for _, tasks := range groups(tasks, func(t *Table) string { return t.Setting }) {
		boards = append(boards, newBoard(tasks[0].Setting, tasks, options))
	}
	slices.SortStableFunc(boards, func(a, b *Board) int {
		return cmp.Or(cmp.Compare(b.winnersGain(), a.winnersGain()), len(b.Tasks)-len(a.Tasks))
	})
	return boards
}

// winner returns the first entry that is shown to be better without privilege, or nil.
func (b *Board) winner() *Entry {
	for _, e := range b.Entries {
		if e.Verdict == compare.Better && !e.Privileged {
			return e
		}
	}
	return nil
}

func (b *Board) winnersGain() metric.Value {
	if e := b.winner(); e != nil {
		return e.Gain
	}
	return 0
}

func (r *Row) hasGain() bool { return r.Gain.Defined() }

// nameTasks names a net or a variant only where it tells tasks on one dataset apart.
func nameTasks(tasks []*Table) {
	net := func(t *Table) string { return t.Net }
	for _, alike := range groups(tasks, func(t *Table) string { return t.Dataset }) {
		for _, t := range alike {
			t.Task = t.Dataset
			if len(groups(alike, net)) > 1 {
				t.Task += ", " + t.Net
			}
		}
	}
	for _, twins := range groups(tasks, func(t *Table) [2]string { return [2]string{t.Task, t.Setting} }) {
		for _, t := range twins {
			if len(twins) > 1 && t.Variant != "" {
				t.Task += " (" + t.Variant + ")"
			}
		}
	}
}

// On returns the board of those of its tasks that have one of some names.
func (b *Board) On(tasks ...string) *Board {
	isNamed := func(t *Table) bool { return slices.Contains(tasks, t.Task) }
	return newBoard(b.Setting, filter(b.Tasks, isNamed), b.options)
}

// Entry returns the one with a label, or nil.
func (b *Board) Entry(label string) *Entry {
	if i := slices.IndexFunc(b.Entries, func(e *Entry) bool { return e.Label == label }); i >= 0 {
		return b.Entries[i]
	}
	return nil
}

// ByValidation returns the entries in the order that their validation scores give.
func (b *Board) ByValidation() []*Entry { return b.sorted(valid) }

func newBoard(setting string, tasks []*Table, options Options) *Board {
	b := &Board{Setting: setting, Tasks: tasks, options: options}
	var all []TaskGain
	for _, t := range tasks {
		for _, r := range filter(t.Rows, (*Row).hasGain) {
			all = append(all, TaskGain{Task: t.Task, Gain: r.Gain, table: t, row: r})
		}
	}
	b.Entries = mapped(groups(all, func(g TaskGain) string { return g.row.Label }), newEntry)
	b.Tasks = filter(tasks, b.counts)
	b.Entries = b.sorted(score)
	b.judge()
	return b
}

// counts reports whether some entry has a gain on a task.
func (b *Board) counts(t *Table) bool {
	isOn := func(g TaskGain) bool { return g.table == t }
	return slices.ContainsFunc(b.Entries, func(e *Entry) bool { return slices.ContainsFunc(e.Gains, isOn) })
}

func newEntry(gains []TaskGain) *Entry {
	// A task with a single seed would leave the mean without an interval.
	if several := filter(gains, func(g TaskGain) bool { return g.row.Pairs > 1 }); several != nil {
		gains = several
	}
	slices.SortStableFunc(gains, func(a, b TaskGain) int { return cmp.Compare(a.Gain, b.Gain) })
	rows := mapped(gains, func(g TaskGain) *Row { return g.row })
	e := &Entry{
		Label:      rows[0].Label,
		Privileged: slices.ContainsFunc(rows, func(r *Row) bool { return r.Privileged }),
		Gains:      gains,
		NoiseAUC:   compare.Mean(mapped(rows, func(r *Row) metric.Value { return r.NoiseAUC })),
	}
	e.setTime(rows)
	return e
}

// entrant has a pair for each task of the board on which an entry ran.
func (b *Board) entrant(e *Entry, pair func(*Row) compare.Pair) compare.Entrant {
	pairs := make(compare.Entrant, len(b.Tasks))
	for _, g := range e.Gains {
		i := slices.Index(b.Tasks, g.table)
		pairs[i] = pair(g.row)
		pairs[i].Dataset = g.table.Dataset
	}
	return pairs
}

func withRival(of func(*run) metric.Value) func(*Row) compare.Pair {
	return func(r *Row) compare.Pair { return r.overRival(of)[0] }
}

func (b *Board) sorted(of func(*run) metric.Value) (sorted []*Entry) {
	for _, privileged := range []bool{false, true} {
		entries := filter(b.Entries, func(e *Entry) bool { return e.Privileged == privileged })
		entrants := mapped(entries, func(e *Entry) compare.Entrant { return b.entrant(e, withRival(of)) })
		for _, i := range compare.Order(entrants) {
			sorted = append(sorted, entries[i])
		}
	}
	return sorted
}

// judge tests the gains over the rival as one family, and those over the controls as another.
func (b *Board) judge() {
	rule := compare.Rule{Looks: compare.Fixed, Margin: b.options.Margin}
	for _, t := range b.Tasks {
		if t.test == compare.Sequential {
			rule.Looks = t.test
		}
		if t.rates >= rule.Choice.Among {
			rule.Choice = t.choice()
		}
	}
	decide := func(pair func(*Row) compare.Pair) []compare.Decision {
		return rule.Decide(mapped(b.Entries, func(e *Entry) compare.Comparison {
			return b.entrant(e, pair).Comparison()
		})...)
	}
	gains, controls := decide(withRival(score)), decide((*Row).withControl)
	for i, e := range b.Entries {
		d := gains[i]
		e.Control = controls[i]
		if row := e.Gains[0].row; len(b.Tasks) == 1 { // so that a gain has one verdict
			d = row.decision
			e.Control.Verdict = row.ControlVerdict
		}
		e.Seeds, e.Gain = d.Seeds, d.Gain
		e.Low, e.High = d.Low, d.High
		e.Verdict, e.Covers = d.Verdict, d.Cover
		e.OverFirst = b.entrant(e, withRival(score)).Lead(b.entrant(b.Entries[0], withRival(score)))
	}
}

// Name is the label, with a mark if the entry is privileged.
func (e *Entry) Name() string { return withDagger(e.Label, e.Privileged) }
