package run

import (
	"context"

	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/internal/run/task"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/forecast"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/model"
)

// Outline is what is known of a run before it trains.
type Outline struct {
	Dir string
	// Data is the dataset's name, with its setting.
	Data   string
	Domain data.Domain
	Metric metric.Metric
	Recipe model.Recipe
	// ClassSizes counts the labels that the run trains on.
	ClassSizes []int
	// TestSize is 0 for data without test labels. FixedTest says that all seeds have the same test set.
	TestSize  int
	FixedTest bool
	// Own says that the data is the user's, and Setting what was done to it.
	Own     bool
	Setting data.Setting
	// HasAnswers says that some labels are checked. ValidErrs and TestErrs say that those of a held-out set have
	// real mistakes, which a net may learn, and TrueTest that the test labels are known to be true.
	HasAnswers, ValidErrs, TestErrs, TrueTest bool
}

// OutlineOf reads the data, and writes nothing.
func OutlineOf(ctx context.Context, config setup.Config, env *setup.Env) (*Outline, error) {
	chosen, err := setup.ResolveWithNet(ctx, config, env)
	if err != nil {
		return nil, err
	}
	loaded, err := task.Load(ctx, chosen, env)
	if err != nil {
		return nil, err
	}
	e, err := prepare(ctx, chosen, loaded, env)
	if err != nil {
		return nil, err
	}
	dir := e.folder
	if e.first != nil { // the scores are that run's
		e = e.first.experiment
	}
	return &Outline{
		Dir:        string(dir),
		Data:       e.record.Data,
		Domain:     e.Net.Domain,
		Metric:     e.Dataset.Metric,
		Recipe:     e.recipe,
		ClassSizes: e.classSizes(),
		TestSize:   len(e.split.Test),
		FixedTest:  e.Dataset.Test != nil,
		Own:        e.Dataset.Status == data.Own,
		Setting:    e.Data.Setting,
		HasAnswers: e.record.Reviews > 0,
		ValidErrs:  !e.Data.Setting.Noisy() && (e.Config.Reviews > 0 || e.split.Corrections() > 0),
		TestErrs:   e.split.TestErrs(),
		TrueTest:   e.split.HasTrueTest(),
	}, nil
}

// Estimate forecasts some runs that share their data and net.
func Estimate(ctx context.Context, configs []setup.Config, env *setup.Env) []forecast.Forecast {
	return forecast.Times(ctx, configs, env, func(chosen setup.Choice, loaded task.Task, env *setup.Env) (*forecast.Trial, bool) {
		e, err := prepare(ctx, chosen, loaded, env)
		if err != nil {
			return nil, false
		}
		return e.trial, e.stored()
	})
}

// classSizes counts the labels that the run trains on.
func (e *experiment) classSizes() []int {
	return lists.Count[int](e.split.TrainLabels, len(e.Dataset.Classes))
}
