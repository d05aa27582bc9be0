package main

import (
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/report"
)

// problem is what a user may have, and the setting that stands for it.
type problem struct {
	name    string
	setting setting
	// only names the tasks that count, if not all do.
	only []string
	// mostTime limits the cost, as a multiple of base's, unless it is 0.
	mostTime metric.Value
}

var (
	randomErrors = problem{name: "labels that are wrong at random", setting: noise}
	noCleanValid = problem{name: "the same, in the validation set too", setting: noisyValid}
	humanErrors  = problem{name: "labels that people got wrong", setting: given, only: []string{"news"}}
	rareClasses  = problem{name: "rare classes", setting: imbalance}
	tooSlow      = problem{name: "training takes too long", setting: given, mostTime: 0.8}
)

// bestFor names the methods that gain most on the validation sets, so their test gains are not picked
// for luck. They must have run on most of the problem's tasks, without privilege.
func (s scores) bestFor(count int, problems ...problem) string {
	g := newGrid(2, "Problem", "Try", "Gain", "95% interval", "Time", "Tasks")
	for _, p := range problems {
		board := s.board(p.setting.name)
		if p.only != nil {
			board = board.On(p.only...)
		}
		fit := slices.DeleteFunc(board.ByValidation(), func(e *report.Entry) bool {
			tooCostly := p.mostTime > 0 && e.Time > p.mostTime
			return e.Privileged || 2*len(e.Gains) <= len(board.Tasks) || tooCostly
		})
		name := p.name
		for _, e := range fit[:min(count, len(fit))] {
			g.add(name, code(e.Name()), meanGain(e), compare.Span(e.Low, e.High),
				show("%.1f×", e.Time), strconv.Itoa(len(e.Gains)))
			name = ""
		}
	}
	return g.String()
}
