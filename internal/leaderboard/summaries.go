package main

import (
	"fmt"
	"strconv"

	"github.com/curbench-go/curbench/report"
)

// overall has a line for each method, in the order of its gain under noise.
func (s scores) overall() string {
	shown := []setting{given, noise, imbalance}
	header := []string{"Method"}
	var boards [][]*entry
	for _, in := range shown {
		header = append(header, in.title)
		boards = append(boards, s.board(allTasks, in.name))
	}
	g := newGrid(1, append(header, "Passes", "Time", "AUC", "Tasks")...)
	for _, e := range s.board(allTasks, noise.name) {
		cells := []string{e.name()}
		for _, board := range boards {
			cells = append(cells, entryOf(board, e.label).markedGain())
		}
		g.add(append(cells,
			show("%.2f×", e.cost(passes)),
			show("%.1f×", e.cost(seconds)),
			show("%.2f", e.mean(noiseAUC)),
			strconv.Itoa(len(e.rows)),
		)...)
	}
	return g.String()
}

func (e *entry) markedGain() string {
	if e == nil {
		return absent
	}
	return marked(e.Gain, e.Verdict)
}

// strict follows each gain under noise to noisy validation labels, and then to a control of equal cost.
func (s scores) strict() string {
	tasks := s.ran(s.ran(allTasks, noise.name), noisyValid.name)
	lenient := s.board(tasks, noise.name)
	entries := s.board(tasks, noisyValid.name)
	g := newGrid(1, "Method", "Clean validation", "Noisy validation", "And at equal cost", "95% interval", "Tasks")
	for i, d := range decide(entries, (*report.Row).ControlScores) {
		e := entries[i]
		g.add(
			e.name(),
			entryOf(lenient, e.label).markedGain(),
			e.markedGain(),
			marked(d.Gain, d.Verdict),
			interval(d.Low, d.High),
			strconv.Itoa(len(e.rows)),
		)
	}
	return g.String()
}

// coverage says how many methods ran on each task, so that what is left out shows.
func (s scores) coverage() string {
	shown := []setting{given, noise, noisyValid, imbalance}
	header := []string{"Task"}
	for _, in := range shown {
		header = append(header, in.title)
	}
	g := newGrid(1, header...)
	for _, on := range allTasks {
		cells := []string{on.name}
		for _, in := range shown {
			cell := "not run"
			if entries := s.board([]task{on}, in.name); entries != nil {
				cell = fmt.Sprintf("%d × %d", len(entries), entries[0].Seeds)
			}
			cells = append(cells, cell)
		}
		g.add(cells...)
	}
	return g.String() + fmt.Sprintf("\nWith the paper's table, the file has %d runs, not counting their controls.\n", s.runs()) +
		"Each dataset counts as a fixed benchmark, as in the paper: intervals and verdicts cover the seeds, and not new examples.\n"
}
