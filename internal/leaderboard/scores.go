package main

import (
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/report"
)

// scores is the report on the file of scores, in which every dataset is a fixed benchmark, so that
// intervals and verdicts cover the seeds alone.
type scores struct{ *report.Report }

type setting struct{ title, name string }

var (
	given      = setting{"Labels as given", "standard"}
	noise      = setting{"Noise", "noise-0.4"}
	noisyValid = setting{"Noise, also in validation", "noise-0.4-noisy-valid"}
	imbalance  = setting{"Imbalance", "imbalance-50"}
)

func read(path string) (scores, error) {
	whole, err := report.ReadWith(report.Options{Benchmark: true}, path)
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
