package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/message/quantity"
)

// standing is a line of a sorted table.
type standing struct {
	*Entry
	board *Board
}

func (b *Board) standings() []standing {
	return mapped(b.Entries, func(e *Entry) standing { return standing{e, b} })
}

// Markdown returns its table as a report has it.
func (b *Board) Markdown() string { return b.section().markdownTable() }

func (b *Board) section() section {
	s := section{Title: "Leaderboard: " + b.Setting, kind: boardKind, subject: b}
	s.Lead = fmt.Sprintf("Gains over %s in points, on %s.", b.options.Against, b.Tasks[0].title())
	if len(b.Tasks) > 1 {
		s.Lead = fmt.Sprintf("Mean gains over %s in points, on up to %d tasks. Each method leads the next "+
			"on the tasks and seeds that both have.", b.options.Against, len(b.Tasks))
	}
	lines := b.standings()
	addStandings(&s, lines)
	first := b.Entries[0]
	differs := func(l standing) bool {
		return compare.Points(l.OverFirst) != compare.Points(l.Gain-first.Gain)
	}
	if slices.ContainsFunc(lines, differs) {
		add(&s, lines, column{Name: "over the first"}, func(l standing) string {
			if l.Entry == first {
				return ""
			}
			return compare.Points(l.OverFirst)
		})
	}
	add(&s, lines, column{Name: "at equal cost"}, func(l standing) string {
		return compare.Marked(l.Control.Gain, l.Control.Verdict)
	})
	add(&s, lines, column{Name: "noise AUC"}, func(l standing) string { return show("%.2f", l.NoiseAUC) })
	return s
}

// addStandings adds the columns that say what a method gains, where it loses and what it costs.
func addStandings(s *section, lines []standing) {
	with := func(c column, cell func(standing) string) { add(s, lines, c, cell) }
	anyLine := func(test func(standing) bool) bool { return slices.ContainsFunc(lines, test) }
	methods := mapped(lines, func(l standing) any { return l.Label })
	with(column{Name: "method", Words: true, opens: methods}, standing.Name)
	with(column{Name: "gain"}, func(l standing) string { return compare.Marked(l.Gain, l.Verdict) })
	with(column{Name: "95% interval", Bars: bars(lines)}, standing.interval)
	if anyLine(func(l standing) bool { return l.Seeds != lines[0].Seeds }) {
		with(column{Name: "seeds"}, func(l standing) string { return strconv.Itoa(l.Seeds) })
	}
	if anyLine(func(l standing) bool { return len(l.board.Tasks) > 1 }) {
		with(column{Name: "tasks"}, func(l standing) string { return strconv.Itoa(len(l.Gains)) })
		with(column{Name: "loses on"}, func(l standing) string { return strconv.Itoa(l.losses()) })
		tasks := mapped(lines, func(l standing) any { return l.Gains[0].table })
		with(column{Name: "worst task", Words: true, opens: tasks}, func(l standing) string {
			return compare.Points(l.Gains[0].Gain) + " " + l.Gains[0].Task
		})
	}
	with(column{Name: "time"}, standing.Times)
	if anyLine(func(l standing) bool { return len(l.Gains) > 1 }) {
		with(column{Name: "at most"}, func(l standing) string { return showTimes(l.MostTime, l.roughTime) })
	}
}

func (e *Entry) interval() string { return covering(compare.Span(e.Low, e.High), e.Covers) }

// losses counts the tasks whose gain reads as negative.
func (e *Entry) losses() int { return len(filter(e.Gains, TaskGain.isLoss)) }

func (g TaskGain) isLoss() bool { return g.Gain < 0 && compare.Points(g.Gain) != "0.0" }

// addFirsts adds a line for the first method of each setting.
func addFirsts(s *section, boards []*Board) {
	lines := mapped(boards, func(b *Board) standing { return b.standings()[0] })
	settings := column{Name: "first in", Words: true, opens: mapped(boards, func(b *Board) any { return b })}
	add(s, lines, settings, func(l standing) string { return l.board.Setting })
	addStandings(s, lines)
}

// answerAcross speaks of the first board, which has the largest gain that is shown.
func (r *Report) answerAcross() (answer string, found bool) {
	best := standing{r.boards[0].winner(), r.boards[0]}
	if best.Entry == nil {
		return r.noWinnerAcross(), false
	}
	where := "on " + best.Gains[0].Task
	if len(best.Gains) > 1 {
		where = fmt.Sprintf("in the mean of %d tasks", len(best.Gains))
	}
	answer = fmt.Sprintf("In the setting %s, %s is better than %s, by %s points %s (%s).",
		best.board.Setting, best.Label, r.options.Against, strings.TrimPrefix(compare.Points(best.Gain), "+"),
		where, certainty(best.interval(), best.Seeds))
	return strings.TrimSpace(answer + " " + r.whereItLoses(best) + " " + best.cost()), true
}

func (r *Report) noWinnerAcross() string {
	kind := "method"
	if slices.ContainsFunc(r.final, anyRow(func(r *Row) bool { return r.Privileged })) {
		kind = fairMethod
	}
	answer := fmt.Sprintf("No %s is shown to be better than %s in the mean of a setting's tasks.",
		kind, r.options.Against)
	if won := filter(r.final, anyRow((*Row).winsFairly)); won != nil {
		names := mapped(won, func(t *Table) string { return t.winner().Label + " on " + t.title() })
		answer += fmt.Sprintf(" These are on single tasks, where chance alone gives one in 20: %s.", some(names))
	}
	return answer
}

func (r *Report) whereItLoses(l standing) string {
	worst := l.Gains[0]
	if worst.isLoss() {
		return fmt.Sprintf("It loses on %d of them, most on %s (%s).",
			l.losses(), worst.Task, compare.Points(worst.Gain))
	}
	for _, b := range r.boards {
		if e := b.Entry(l.Label); e != nil && e.Gains[0].Gain < worst.Gain {
			worst = e.Gains[0]
		}
	}
	if !worst.isLoss() {
		return "It loses on no task."
	}
	return fmt.Sprintf("It loses on no task there; its worst elsewhere is %s, on %s in the setting %s.",
		compare.Points(worst.Gain), worst.Task, worst.table.Setting)
}

func (e *Entry) cost() string {
	if !e.Time.Defined() {
		return ""
	}
	text := fmt.Sprintf("It takes %s the time of base", e.Times())
	if most := showTimes(e.MostTime, e.roughTime); most != e.Times() {
		text += ", and at most " + most
	}
	return text + "."
}

// methodSection has a line for each task on which a method ran, in all settings.
func (r *Report) methodSection(label string) section {
	var gains []TaskGain
	var means []string
	for _, b := range r.boards {
		if e := b.Entry(label); e != nil {
			gains = append(gains, e.Gains...)
			means = append(means, fmt.Sprintf("%s: %s on %s", b.Setting, compare.Marked(e.Gain, e.Verdict),
				quantity.Count(len(e.Gains), "task")))
		}
	}
	s := section{Title: label, Lead: strings.Join(means, "; ") + ".", kind: methodKind, subject: label}
	with := func(c column, cell func(TaskGain) string) { add(&s, gains, c, cell) }
	tasks := mapped(gains, func(g TaskGain) any { return g.table })
	with(column{Name: "task", Words: true, opens: tasks}, func(g TaskGain) string { return g.Task })
	with(column{Name: "setting", Words: true}, func(g TaskGain) string {
		return withDagger(g.table.Setting, g.row.Privileged)
	})
	with(column{Name: "seeds"}, func(g TaskGain) string { return strconv.Itoa(g.row.Pairs) })
	with(column{Name: "score"}, func(g TaskGain) string { return spread(g.row.Mean, g.row.Std) })
	with(column{Name: "gain"}, func(g TaskGain) string { return show("%+.2f", 100*g.Gain) })
	with(column{Name: "95% interval"}, func(g TaskGain) string { return g.row.interval() })
	with(column{Name: "verdict", Words: true}, func(g TaskGain) string { return g.row.Verdict })
	with(column{Name: "finding", Words: true}, func(g TaskGain) string { return g.row.Finding })
	with(column{Name: "time"}, func(g TaskGain) string { return g.row.times() })
	return s
}
