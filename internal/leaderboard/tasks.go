package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/report"
)

// shown is how many of a board's lines the manual has.
const shown = 5

// top is the start of a board, as a report has it.
func top(board *report.Board) string {
	const header = 2
	lines := slices.Collect(strings.Lines(board.Markdown()))
	return strings.Join(lines[:min(header+shown, len(lines))], "")
}

// strict follows each gain under noise to noisy validation labels, and then to a control of equal cost.
func (s scores) strict() string {
	board := s.board(noisyValid.name)
	lenient := s.board(noise.name).On(taskNames(board)...)
	g := newGrid(1, "Method", "Clean validation", "Noisy validation", "And at equal cost", "95% interval", "Tasks")
	for _, e := range board.Entries[:shown] {
		c := e.Control
		g.add(code(e.Name()), meanGain(lenient.Entry(e.Label)), meanGain(e),
			compare.Marked(c.Gain, c.Verdict), compare.Span(c.Low, c.High), fmt.Sprint(len(e.Gains)))
	}
	return g.String()
}

// rivals sets a method against the other that is best on the validation set, without privilege.
func (s scores) rivals(label string) string {
	g := newGrid(3, "Setting", "Task", "Rival", "Gain over `base`", "Over the rival", "95% interval")
	for _, in := range []setting{noise, given, imbalance} {
		board, title := s.board(in.name), in.title
		for _, t := range board.Tasks {
			own, entries := t.Row(label), board.On(t.Task).ByValidation()
			i := slices.IndexFunc(entries, func(e *report.Entry) bool { return e.Label != label && !e.Privileged })
			if own == nil || i < 0 {
				continue
			}
			duel := compare.Comparison{{Method: own.Scores(), Rival: t.Row(entries[i].Label).Scores()}}
			lead := compare.Rule{Looks: compare.Fixed}.Decide(duel)[0]
			g.add(title, t.Task, code(entries[i].Label), gain(own), compare.Points(lead.Gain), compare.Span(lead.Low, lead.High))
			title = ""
		}
	}
	return g.String()
}

// variants has a line for each set of parameters that a method ran with.
func variants(t *report.Table, method string) string {
	g := newGrid(1, "Method", "Score", "Gain", "95% interval")
	for _, r := range t.Rows {
		if r.Method == method || r.Method == "base" {
			g.add(code(r.Label)+dagger(r.Privileged), spread(r), gain(r), compare.Span(r.Low, r.High))
		}
	}
	return g.String()
}
