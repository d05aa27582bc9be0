package main

import (
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/report"
)

// headline names a method for each problem. Where people erred, the validation labels have the same
// mistakes and cannot choose, so it shows the method that was made for that problem.
func (e evidence) headline() string {
	g := newGrid(2, "Problem", "Try", "Gain", "95% interval", "Time", "Tasks")
	add := func(problem string, entry *report.Entry) {
		g.add(problem, code(entry.Name()), meanGain(entry), compare.Span(entry.Low, entry.High),
			entry.Times(), strconv.Itoa(len(entry.Gains)))
	}
	add("real mistakes, and 200 simulated answers", e.real.board(checked.name).Entry("amend"))
	add("labels that are wrong at random", bestOn(e.board(noise.name)))
	add("rare classes", bestOn(e.board(imbalance.name)))
	return g.String()
}

// bestOn returns the method that gains most on the validation sets, so its test gain is not picked for
// luck. It must have run on most of the tasks, without privilege.
func bestOn(board *report.Board) *report.Entry {
	entries := board.ByValidation()
	return entries[slices.IndexFunc(entries, func(e *report.Entry) bool {
		return !e.Privileged && 2*len(e.Gains) > len(board.Tasks)
	})]
}
