package main

import (
	"fmt"

	"github.com/curbench-go/curbench/report"
)

// scores is the tables of the report on the file of scores, in which every dataset is a fixed
// benchmark, so that intervals and verdicts cover the seeds alone.
type scores []*report.Table

func read(path string) (scores, error) {
	whole, err := report.ReadWith(report.Options{Benchmark: true}, path)
	if err != nil {
		return nil, err
	}
	s := scores(whole.Tables())
	for _, t := range s {
		isOnly := s.find(task{dataset: t.Dataset, net: t.Net}, t.Setting) == t
		if !isOnly || t.Row("base") == nil {
			return nil, fmt.Errorf("%s with %s must have base, and one recipe and one copy of the data", t.Data, t.Net)
		}
	}
	return s, nil
}

// find returns a table without rows for what has not run.
func (s scores) find(on task, setting string) *report.Table {
	for _, t := range s {
		if t.Dataset == on.dataset && t.Net == on.net && t.Setting == setting {
			return t
		}
	}
	return &report.Table{}
}

func (s scores) runs() (count int) {
	for _, t := range s {
		for _, r := range t.Rows {
			count += len(r.Scores())
		}
	}
	return count
}
