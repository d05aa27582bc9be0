package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/report"
)

// families are the groups of methods that the paper's findings speak of.
var families = []struct{ title, methods string }{
	{"Teachers", "ttcl adaptive_cl c2f"},
	{"Reweighting", "superloss dcl screener_net"},
	{"Meta-learning", "lre mw_net dds"},
	{"The others", "spl mcl dihcl lgl cbs efficient_train"},
}

func (c cell) isOneOf(methods string) bool { return slices.Contains(strings.Fields(methods), c.Label) }

// findings has each family's mean gain, beside the paper's on the same cells. No score picks a method.
func (s scores) findings() string {
	header := []string{"Domain", "Setting"}
	for _, f := range families {
		header = append(header, f.title)
	}
	g := newGrid(2, header...)
	for _, d := range domains {
		for _, in := range []setting{given, noise, imbalance} {
			line := []string{d.name, in.name}
			for _, f := range families {
				var ours, theirs []metric.Value
				for _, c := range s.cells(func(c cell) bool { return c.domain.name == d.name && c.isOneOf(f.methods) }) {
					if c.table.Setting == in.name {
						ours, theirs = append(ours, c.Gain), append(theirs, c.PaperMean-c.table.Row("base").PaperMean)
					}
				}
				if ours != nil {
					line = append(line, fmt.Sprintf("%s (%s)", compare.Points(compare.Mean(ours)), compare.Points(compare.Mean(theirs))))
				}
			}
			if len(line) == len(header) {
				g.add(line...)
			}
		}
	}
	return g.String()
}

// winners counts the tasks on which each method has the largest gain, alone.
func (s scores) winners() string {
	best, ties := map[*report.Table]cell{}, map[*report.Table]bool{}
	for _, c := range s.cells(func(c cell) bool { return c.Label != "base" }) {
		switch leader, known := best[c.table]; {
		case !known || c.Gain > leader.Gain:
			best[c.table], ties[c.table] = c, false
		case c.Gain == leader.Gain:
			ties[c.table] = true
		}
	}
	wins := map[string]int{}
	for t, c := range best {
		if !ties[t] {
			wins[c.Label]++
		}
	}
	labels := slices.Sorted(maps.Keys(wins))
	first := slices.MaxFunc(labels, func(a, b string) int { return wins[a] - wins[b] })
	return fmt.Sprintf("On %d tasks, %d different methods come first. None does so more often than %s, on %d.\n",
		len(best), len(wins), code(first), wins[first])
}

// costs has each family's range of times with the labels as given, on a task of each domain.
func (s scores) costs() string {
	header := []string{"Task"}
	for _, f := range families {
		header = append(header, f.title)
	}
	g := newGrid(1, header...)
	for _, task := range [][2]string{{"cifar10", "lenet"}, {"cola", "lstm"}, {"nci1", "gcn"}} {
		t, line := s.find(task[0], task[1], given.name), []string{task[0] + ", " + task[1]}
		for _, f := range families {
			var times []metric.Value
			for _, c := range s.cells(func(c cell) bool { return c.table == t && c.isOneOf(f.methods) }) {
				times = append(times, c.Time)
			}
			if times != nil {
				line = append(line, strings.Join(slices.Compact([]string{
					show("%.1f", slices.Min(times)), show("%.1f", slices.Max(times)),
				}), " to "))
			}
		}
		if len(line) == len(header) {
			g.add(line...)
		}
	}
	return g.String()
}
