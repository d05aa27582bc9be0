package sweep

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/report"
)

// Placing sets a suite's runs beside the stored scores.
type Placing struct {
	Suite  string  `json:"name"`
	Boards []Board `json:"boards"`
	// Missing is the suite's.
	Missing []string `json:"missing"`
	// Report has the new runs in the tables of the stored ones. Its base is the stored one.
	Report *report.Report `json:"-"`
}

// Board is the methods of one setting, from the first place to the last.
type Board struct {
	Setting string   `json:"setting"`
	Tasks   []string `json:"tasks"`
	// Unstored names the tasks without stored scores. OtherBase names those on which base scored otherwise
	// here than in its stored runs.
	Unstored  []string `json:"unstored"`
	OtherBase []string `json:"other_base"`
	Entries   []*Entry `json:"entries"`
}

// Entry is a method on all the tasks of a board that it ran on, with the seeds of the new runs.
type Entry struct {
	Label      string `json:"label"`
	New        bool   `json:"new"`
	Privileged bool   `json:"privileged"`
	// Place is one more than the number of methods that score higher on the tasks that they share with it.
	// The privileged ones do not count among those.
	Place int `json:"place"`
	Seeds int `json:"seeds"`
	// Gain is the mean over the tasks, and its 95% interval covers the seeds.
	Gain metric.Value `json:"gain"`
	Low  metric.Value `json:"gain_low"`
	High metric.Value `json:"gain_high"`
	// Time is a multiple of that of base on the same machine: the geometric mean over the tasks.
	Time  metric.Value `json:"time"`
	Tasks []Score      `json:"tasks"`
}

// Score is a method's mean on one task.
type Score struct {
	Task  string       `json:"task"`
	Score metric.Value `json:"score"`
	Gain  metric.Value `json:"gain"`
	Time  metric.Value `json:"time"`

	pair compare.Pair // with base
}

// Place takes the folders of the suite's finished runs. They replace the stored scores of the same method.
func (s *Suite) Place(dirs ...string) (*Placing, error) {
	here, err := scoreLines{}.report(dirs...)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	if err := here.Write(&text, "scores"); err != nil {
		return nil, err
	}
	ran, err := readLines(text.String())
	if err != nil {
		return nil, err
	}
	others := s.Plan.stored.without(ran)
	p := &Placing{Suite: s.Name, Missing: append([]string{}, s.Missing...), Boards: []Board{}}
	if p.Report, err = others.report(dirs...); err != nil {
		return nil, err
	}
	var stored []*report.Table
	if len(others.lines) > 0 {
		r, err := others.report()
		if err != nil {
			return nil, err
		}
		stored = r.Tables()
	}
	for _, local := range here.Tables() {
		p.add(local, stored)
	}
	for i := range p.Boards {
		p.Boards[i].rank()
	}
	return p, nil
}

// add takes a table of the new runs. Scores come from the report on all, which has paired them with the
// stored base, and times from the runs of one machine.
func (p *Placing) add(local *report.Table, stored []*report.Table) {
	i := slices.IndexFunc(local.Rows, func(r *report.Row) bool { return r.Method != "base" })
	if i < 0 || local.Row("base") == nil { // it holds only teachers, or its runs have failed
		return
	}
	joined := tableWith(p.Report.Tables(), local, local.Rows[i].Label)
	before := tableWith(stored, local, "base")
	board, name := p.board(local.Setting), local.Dataset+", "+local.Net[strings.LastIndex(local.Net, "/")+1:]
	board.Tasks = append(board.Tasks, name)

	seeds := local.Row("base").Scores()
	onSeeds := func(r *report.Row) compare.Series {
		return compare.OnCommonSeeds([]compare.Series{r.Scores(), seeds})[0]
	}
	base := onSeeds(joined.Row("base"))
	if len(joined.Rows) == len(local.Rows) {
		board.Unstored = append(board.Unstored, name)
	}
	if base.Sample().Mean != seeds.Sample().Mean {
		board.OtherBase = append(board.OtherBase, name)
	}
	for _, r := range joined.Rows {
		pair := compare.Pair{Method: onSeeds(r), Rival: base}
		if len(pair.Method) == 0 {
			continue
		}
		e := board.entry(r.Label)
		timed := local.Row(r.Label)
		e.New = e.New || timed != nil && r.Method != "base"
		e.Privileged = e.Privileged || r.Privileged
		e.Tasks = append(e.Tasks, Score{
			Task:  name,
			Score: metric.Value(pair.Method.Sample().Mean),
			Gain:  compare.Comparison{pair}.Gain(),
			Time:  timeOf(cmp.Or(timed, before.Row(r.Label))),
			pair:  pair,
		})
	}
}

// tableWith returns the table on another's task that has a row, or an empty one.
func tableWith(tables []*report.Table, like *report.Table, label string) *report.Table {
	for _, t := range tables {
		if t.Data == like.Data && t.Net == like.Net && t.Setting == like.Setting && t.Row(label) != nil {
			return t
		}
	}
	return &report.Table{}
}

func timeOf(r *report.Row) metric.Value {
	if r == nil || r.Base() == nil {
		return compare.Undefined
	}
	return (r.Seconds + r.TeacherSeconds) / r.Base().Seconds
}

func (p *Placing) board(setting string) *Board {
	i := slices.IndexFunc(p.Boards, func(b Board) bool { return b.Setting == setting })
	if i < 0 {
		i = len(p.Boards)
		p.Boards = append(p.Boards, Board{Setting: setting, Unstored: []string{}, OtherBase: []string{}})
	}
	return &p.Boards[i]
}

func (b *Board) entry(label string) *Entry {
	i := slices.IndexFunc(b.Entries, func(e *Entry) bool { return e.Label == label })
	if i < 0 {
		i = len(b.Entries)
		b.Entries = append(b.Entries, &Entry{Label: label})
	}
	return b.Entries[i]
}

func (b *Board) rank() {
	// Parameters that were only tried on a task or two are no entry.
	b.Entries = slices.DeleteFunc(b.Entries, func(e *Entry) bool {
		return !e.New && strings.Contains(e.Label, "=") && 2*len(e.Tasks) <= len(b.Tasks)
	})
	for _, e := range b.Entries {
		var overBase compare.Comparison
		logTime := 0.0
		for _, s := range e.Tasks {
			overBase = append(overBase, s.pair)
			logTime += math.Log(float64(s.Time)) / float64(len(e.Tasks))
		}
		d := compare.Rule{Looks: compare.Fixed}.Decide(overBase)[0]
		e.Seeds, e.Gain = d.Seeds, d.Gain
		e.Low, e.High = d.Low, d.High
		e.Time = metric.Value(math.Exp(logTime))
		e.Place = 1
		for _, other := range b.Entries {
			if !other.Privileged && other.leads(e) {
				e.Place++
			}
		}
	}
	slices.SortStableFunc(b.Entries, func(x, y *Entry) int {
		return cmp.Or(cmp.Compare(x.Place, y.Place), cmp.Compare(y.Gain, x.Gain))
	})
}

// leads reports whether the entry scores higher than another, on the tasks that they share.
func (e *Entry) leads(other *Entry) bool {
	const rounding = 1e-12
	var shared compare.Comparison
	for _, own := range e.Tasks {
		if i := slices.IndexFunc(other.Tasks, func(s Score) bool { return s.Task == own.Task }); i >= 0 {
			shared = append(shared, compare.Pair{Method: own.pair.Method, Rival: other.Tasks[i].pair.Method})
		}
	}
	return shared != nil && shared.Gain() > rounding
}
