package main

import (
	"slices"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/report"
)

// gains has a line for each method, and a column for each task.
func (s scores) gains(setting string) string {
	tasks := s.ran(allTasks, setting)
	header := []string{"Method"}
	baseScores := []string{"the score of `base`"}
	for _, on := range tasks {
		header = append(header, on.name)
		baseScores = append(baseScores, spread(s.find(on, setting).Row("base")))
	}
	g := newGrid(1, header...)
	g.add(baseScores...)

	for _, e := range s.board(allTasks, setting) {
		cells := []string{e.name()}
		for _, on := range tasks {
			cells = append(cells, markedGain(s.find(on, setting).Row(e.label)))
		}
		g.add(cells...)
	}
	return g.String()
}

func markedGain(r *report.Row) string {
	if r == nil {
		return absent
	}
	return marked(r.Gain, r.Verdict)
}

// rivals sets a method against the other that is best on the validation set, without privilege.
func (s scores) rivals(label string) string {
	g := newGrid(3, "Setting", "Task", "Rival", "Gain over `base`", "Over the rival", "95% interval")
	for _, in := range []setting{noise, given, imbalance} {
		title := in.title
		for _, on := range s.ran(allTasks, in.name) {
			entries := s.board([]task{on}, in.name)
			own := entryOf(entries, label)
			others := slices.DeleteFunc(entries, func(e *entry) bool { return e == own || e.isPrivileged() })
			if own == nil || len(others) == 0 {
				continue
			}
			rival := slices.MinFunc(others, byValidation).rows[0]
			lead := rule.Decide(compare.Comparison{{Method: own.rows[0].Scores(), Rival: rival.Scores()}})[0]
			g.add(title, on.name, nameOf(rival), markedGain(own.rows[0]), points(lead.Gain), interval(lead.Low, lead.High))
			title = ""
		}
	}
	return g.String()
}

// variants has a line for each set of parameters that a method ran with.
func (s scores) variants(on task, setting, method string) string {
	g := newGrid(1, "Method", "Score", "Gain", "95% interval")
	t := s.find(on, setting)
	if t.Rows == nil {
		return g.String()
	}
	g.add(code("base"), spread(t.Row("base")), "", "")
	for _, r := range t.Rows {
		if r.Method == method {
			g.add(nameOf(r), spread(r), markedGain(r), interval(r.Low, r.High))
		}
	}
	return g.String()
}
