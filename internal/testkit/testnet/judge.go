package testnet

import (
	"context"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/train"
)

// plainJudge is fitted each time, and stores nothing.
type plainJudge struct {
	dataset *data.Dataset
}

// Scores implements train.Judge.
func (j plainJudge) Scores(ctx context.Context, kind string, rows, labels []int) (*train.Findings, error) {
	features, err := describe.Fixed(j.dataset.Examples, rows)
	if err != nil {
		return nil, err
	}
	task := judge.NewTask(j.dataset, rows, labels, 0)
	task.Kind = judge.Kind(kind)
	task.Features = []describe.Features{features}
	findings, err := task.Fit(ctx)
	if err != nil {
		return nil, err
	}
	return &train.Findings{Last: findings.Scores}, nil
}

// Scores implements train.Judge: they are the table's rows.
func (table *Table) Scores(ctx context.Context, _ string, rows, _ []int) (*train.Findings, error) {
	scores, err := table.Logits(ctx, rows)
	return &train.Findings{Last: scores}, err
}
