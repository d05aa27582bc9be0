package sweep

import (
	"cmp"
	"slices"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/report"
)

// Placing sets a suite's runs beside the stored scores.
type Placing struct {
	Suite  string  `json:"name"`
	Places []Place `json:"places"`
	// Missing is the suite's. Unstored names the tasks without stored scores, and OtherBase those on which
	// base scored otherwise here than in its stored runs.
	Missing   []string `json:"missing"`
	Unstored  []string `json:"unstored"`
	OtherBase []string `json:"other_base"`

	// Report has the new runs in the tables of the stored ones, whose base counts. Boards has one for each
	// setting, even of a single task.
	Report *report.Report  `json:"-"`
	Boards []*report.Board `json:"-"`
}

// Place is where a method of the new runs stands, among those that are as privileged as it is.
type Place struct {
	Setting string `json:"setting"`
	Place   int    `json:"place"`
	Of      int    `json:"of"`
	*report.Entry
}

// Place takes the folders of the suite's finished runs. It writes the stored scores that they are set
// beside into a file: those of the same tasks and seeds, but for the methods that have run again.
func (s *Suite) Place(file string, dirs ...string) (*Placing, error) {
	options := report.Options{Benchmark: true}
	here, err := report.ReadWith(options, dirs...)
	if err != nil {
		return nil, err
	}
	ran, err := linesOf(here)
	if err != nil {
		return nil, err
	}
	stored := s.Plan.stored.beside(ran)
	if err := stored.write(file); err != nil {
		return nil, err
	}
	p := &Placing{
		Suite: s.Name, Report: here, Places: []Place{},
		Missing: append([]string{}, s.Missing...), Unstored: []string{}, OtherBase: []string{},
	}
	if len(stored.lines) > 0 {
		if p.Report, err = report.ReadWith(options, append([]string{file}, dirs...)...); err != nil {
			return nil, err
		}
	}
	isNew := map[string]bool{}
	for _, local := range here.Tables() {
		for _, r := range local.Rows {
			isNew[r.Label] = true
		}
		p.add(local)
	}
	for i, b := range p.Boards {
		var names []string
		for _, t := range b.Tasks {
			names = append(names, t.Task)
		}
		p.Boards[i] = b.On(names...)
		for _, e := range p.Boards[i].Entries {
			if isNew[e.Label] {
				p.Places = append(p.Places, PlaceOn(p.Boards[i], e))
			}
		}
	}
	return p, nil
}

// PlaceOn returns that of any entry of a board.
func PlaceOn(b *report.Board, e *report.Entry) Place {
	field := slices.DeleteFunc(slices.Clone(b.Entries), func(other *report.Entry) bool {
		return other.Privileged != e.Privileged
	})
	return Place{Setting: b.Setting, Place: slices.Index(field, e) + 1, Of: len(field), Entry: e}
}

// add gives a board the table that some new runs have joined.
func (p *Placing) add(local *report.Table) {
	i := slices.IndexFunc(local.Rows, func(r *report.Row) bool { return r.Gain.Defined() })
	if i < 0 { // it holds only teachers, or its runs have failed
		return
	}
	tables := p.Report.Tables()
	found := slices.IndexFunc(tables, func(t *report.Table) bool {
		return t.Data == local.Data && t.Net == local.Net && t.Setting == local.Setting &&
			t.Row(local.Rows[i].Label) != nil && t.Row("base") != nil
	})
	joined := local // where a label has changed, the stored runs are those of other code
	if found >= 0 {
		joined = tables[found]
	}
	joined.Task = cmp.Or(joined.Task, joined.Dataset)
	at := slices.IndexFunc(p.Boards, func(b *report.Board) bool { return b.Setting == local.Setting })
	if at < 0 {
		at = len(p.Boards)
		p.Boards = append(p.Boards, &report.Board{Setting: local.Setting})
	}
	p.Boards[at].Tasks = append(p.Boards[at].Tasks, joined)

	name := joined.Task + " (" + joined.Setting + ")"
	if len(joined.Rows) == len(local.Rows) {
		p.Unstored = append(p.Unstored, name)
	}
	bases := compare.Pair{Method: local.Rows[i].Base().Scores(), Rival: joined.Row(local.Rows[i].Label).Base().Scores()}
	if (compare.Comparison{bases}).Gain() != 0 {
		p.OtherBase = append(p.OtherBase, name)
	}
}
