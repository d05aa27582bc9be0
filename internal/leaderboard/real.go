package main

import (
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/report"
)

// realBoard has every method, in the order of the board with answers.
func (s scores) realBoard() string {
	without, with := s.board(given.name), s.board(checked.name)
	g := newGrid(1, "Method", "No answers", "200 answers", "Sets", "Time")
	for _, e := range with.Entries {
		g.add(code(e.Name()), meanGain(without.Entry(e.Label)), meanGain(e), strconv.Itoa(len(e.Gains)), e.Times())
	}
	return g.String()
}

// realSets has some methods' scores on each set.
func (s scores) realSets(labels []string) string {
	header := append([]string{"Method", "Answers"}, taskNames(s.board(given.name))...)
	g := newGrid(1, append(header, "Mean")...)
	for i, in := range []setting{given, checked} {
		for _, label := range labels {
			cells := []string{code(label), []string{"0", "200"}[i]}
			var means []metric.Value
			for _, t := range s.board(given.name).Tasks {
				if r := s.find(t.Dataset, t.Net, in.name).Row(label); r != nil {
					cells, means = append(cells, markedScore(r)), append(means, r.Mean)
				}
			}
			if means != nil {
				g.add(append(cells, show("%.1f", 100*compare.Mean(means)))...)
			}
		}
	}
	return g.String()
}

// cifar10N has a line for each number of answers.
func (s scores) cifar10N() string {
	var tables []*report.Table
	for _, t := range s.Tables() {
		if t.Dataset == "cifar10" {
			tables = append(tables, t)
		}
	}
	if tables == nil {
		return ""
	}
	header := []string{"Answers"}
	for _, r := range tables[0].Rows {
		header = append(header, code(r.Label))
	}
	g := newGrid(1, header...)
	for _, t := range tables {
		cells := []string{"none"}
		if _, answers, found := strings.Cut(t.Setting, ", "); found {
			cells[0] = strings.Fields(answers)[0]
		}
		for _, r := range tables[0].Rows {
			cells = append(cells, markedScore(t.Row(r.Label)))
		}
		g.add(cells...)
	}
	return g.String()
}

// markedScore is a mean score, with the mark of its verdict against base.
func markedScore(r *report.Row) string {
	if r == nil {
		return absent
	}
	mark := map[string]string{compare.Better: "▲ ", compare.Worse: "▼ "}[r.Verdict]
	return mark + show("%.1f", 100*r.Mean)
}
