package run

import (
	"context"
	"fmt"
	"math"
	"path/filepath"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/train"
)

// Ending is what only the net's owner knows of a run.
type Ending struct {
	// Test is the owner's own score, or NaN. A TestSet takes its place.
	Test    metric.Value `json:"test"`
	TestSet *TestSet     `json:"test_set"`
	// BatchSize is 0 if it is not known.
	BatchSize int    `json:"batch_size"`
	Device    string `json:"device"`
}

// Finish stores the run, in place of any with the same identity.
func (o *Outside) Finish(ctx context.Context, outcome *train.Outcome, end Ending) (*store.Result, error) {
	o.record.BatchSize = end.BatchSize
	result := o.result(outcome, end)
	if o.given.Out == "" {
		return result, nil
	}
	o.folder = store.Folder(filepath.Join(o.given.Out, o.record.Name()))
	result.Dir = string(o.folder)
	unlock, err := o.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := o.open(); err != nil {
		return nil, err
	}
	if end.TestSet != nil {
		if err := o.writePredictions(end.TestSet); err != nil {
			return nil, err
		}
	}
	return result, o.store(outcome, result)
}

func (o *Outside) result(outcome *train.Outcome, end Ending) *store.Result {
	undefined := metric.Value(math.NaN())
	result := &store.Result{
		Format:     store.Format,
		Data:       o.record.Data,
		Net:        o.record.Net,
		Method:     o.record.Method,
		Seed:       o.record.Seed,
		Epochs:     o.record.Epochs,
		Params:     o.params,
		Privileged: outcome.Privileged,
		Evaluation: store.Evaluation{
			Metric: o.Dataset.Metric,
			Valid:  undefined,
			Test:   end.Test,
			Score:  end.Test,
			Scores: map[string]metric.Value{},
		},
		BestEpoch:      outcome.BestEpoch,
		Last:           undefined,
		NoiseAUC:       undefined,
		TrainSeconds:   outcome.Seconds,
		TeacherSeconds: outcome.ProbeSeconds,
		TrainSize:      len(o.split.Train),
		ExamplesSeen:   outcome.ExamplesSeen,
		ForwardPasses:  outcome.Cost.Forward,
		BackwardPasses: outcome.Cost.Backward,
		RunWarnings:    []string{},
		DataStatus:     data.Own,
		Device:         end.Device,
		Machine:        machine() + ", " + end.Device,
		Version:        Version,
	}
	if outcome.BestEpoch > 0 {
		result.Valid = outcome.History[outcome.BestEpoch-1].Valid
	}
	if !end.Test.Defined() {
		result.Score = result.Valid
	}
	if end.TestSet != nil {
		o.score(end.TestSet, result)
	}
	empty := 0
	for _, epoch := range outcome.History {
		if epoch.Examples == 0 {
			empty++
		}
	}
	if empty > 0 {
		result.RunWarnings = append(result.RunWarnings, fmt.Sprintf("no step is recorded in %d of %s",
			empty, quantity.Count(o.record.Epochs, "epoch")))
	}
	o.judgeMethod(outcome, result)
	result.Warnings = result.RunWarnings
	return result
}
