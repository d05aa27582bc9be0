package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/curbench-go/curbench/report"
)

// evidence is all that the manual's tables are made from.
type evidence struct {
	// scores has the paper's cells and the made-up settings, and studies the ablations, and curves the runs
	// of the paper's figures. Their datasets are fixed benchmarks, so intervals cover the seeds alone.
	scores
	studies, curves scores
	// real has the real mistakes. Its intervals are about new examples.
	real scores
	// paperCells counts the paper's results, by the number of their table.
	paperCells map[string]int
}

func readEvidence(root string) (e evidence, err error) {
	in := func(name string) string { return filepath.Join(root, "results", name) }
	if e.scores, err = read(in("scores.csv"), report.Options{Benchmark: true}); err != nil {
		return e, err
	}
	if e.studies, err = read(in("studies.csv"), report.Options{Benchmark: true}); err != nil {
		return e, err
	}
	if e.curves, err = read(in("figures.csv"), report.Options{Benchmark: true}); err != nil {
		return e, err
	}
	if e.real, err = read(in("real.csv"), report.Options{}); err != nil {
		return e, err
	}
	e.paperCells, err = countCells(filepath.Join(root, "report", "paper.csv"))
	return e, err
}

// scores is the report on a file of scores.
type scores struct{ *report.Report }

type setting struct{ title, name string }

var (
	given      = setting{"Labels as given", "standard"}
	checked    = setting{"With 200 answers", "standard, 200 simulated answers"}
	noise      = setting{"Noise", "noise-0.4"}
	noisyValid = setting{"Noise, also in validation", "noise-0.4-noisy-valid"}
	imbalance  = setting{"Imbalance", "imbalance-50"}
)

func read(path string, options report.Options) (scores, error) {
	whole, err := report.ReadWith(options, path)
	if err != nil {
		return scores{}, err
	}
	s := scores{whole}
	for _, t := range s.Tables() {
		if s.find(t.Dataset, t.Net, t.Setting) != t || t.Row("base") == nil {
			return s, fmt.Errorf("%s with %s must have base, and one recipe and one copy of the data", t.Data, t.Net)
		}
	}
	return s, nil
}

// find returns a table without rows for what has not run.
func (s scores) find(dataset, net, setting string) *report.Table {
	for _, t := range s.Tables() {
		if t.Dataset == dataset && t.Net == net && t.Setting == setting {
			return t
		}
	}
	return &report.Table{}
}

// board returns one without tasks for what has not run.
func (s scores) board(setting string) *report.Board {
	boards := s.Boards()
	if i := slices.IndexFunc(boards, func(b *report.Board) bool { return b.Setting == setting }); i >= 0 {
		return boards[i]
	}
	return &report.Board{}
}

func taskNames(b *report.Board) (names []string) {
	for _, t := range b.Tasks {
		names = append(names, t.Task)
	}
	return names
}
