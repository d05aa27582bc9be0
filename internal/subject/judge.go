package subject

import (
	"context"
	"slices"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/run/frozen"
	"github.com/curbench-go/curbench/internal/run/task"
	"github.com/curbench-go/curbench/model"
)

// JudgeTask is that of a blend of judges for every label. It takes the CopiesByRow.
func (s *Subject) JudgeTask(ctx context.Context, copies []int) (fit judge.Task, err error) {
	fit = judge.NewTask(s.Dataset, s.Rows, s.Labels, s.Key.For("judge"))
	fit.Blend = true
	fit.Threads = s.Env.Threads
	fit.Copies = copies
	if fit.Features, err = s.features(ctx); err != nil {
		return fit, err
	}
	s.Env.Logf("fitting a judge on %s", fit.FeatureNames())
	return fit, nil
}

// features shares a pretrained net's with frozen runs.
func (s *Subject) features(ctx context.Context) ([]describe.Features, error) {
	if !s.IsPretrained() {
		return task.JudgeFeatures(ctx, nil, frozen.Work{}, s.Dataset.Examples, s.Rows)
	}
	dev, err := s.Env.OpenDevice(s.Config.Precision)
	if err != nil {
		return nil, err
	}
	defer dev.Close()
	body, _, err := task.OpenBody(ctx, s.Net, s.Config.Pretrained, s.Dataset, s.Env)
	if err != nil {
		return nil, err
	}
	return task.JudgeFeatures(ctx, body, task.FeatureWork(s.Env, dev, s.Config.Precision), s.Dataset.Examples, s.Rows)
}

// Remedy says what may help a weak judge.
func (s *Subject) Remedy() string {
	const check = "check that the labels belong to these examples"
	readsThem := func(net *model.Spec) bool { return net.Domain == s.Dataset.Examples.Domain() }
	switch {
	case s.IsPretrained():
		return check + ", or try another pretrained model as --net"
	case slices.ContainsFunc(model.Models(), readsThem):
		return check + ", or give a pretrained model as --net"
	}
	return check
}
