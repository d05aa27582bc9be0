package trained

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/model"
)

// Evaluate scores the best weights of a finished run again.
func Evaluate(ctx context.Context, dir string, env *setup.Env) (e *store.Evaluation, err error) {
	run, err := Open(ctx, dir, nil, env)
	if err != nil {
		return nil, err
	}
	err = run.withBest(ctx, env, func(net *model.Net) error {
		e, err = Score(ctx, net, run.Split, run.Record.BatchSize)
		return err
	})
	if err != nil {
		return nil, err
	}
	e.Warnings = run.Warnings(e.Warnings)
	if run.Folder.Sealed() {
		return e, nil
	}
	stored, err := run.Opened.Result()
	if err != nil {
		return nil, err
	}
	if e.Valid.String() != stored.Valid.String() || e.Score.String() != stored.Score.String() {
		e.Warnings = append(e.Warnings, fmt.Sprintf("the run scored %v, and %v on the validation set; "+
			"another machine's rounding changes little, so if these differ much its weights are damaged, "+
			"and --rerun trains it again", stored.Score, stored.Valid))
	}
	return e, nil
}

// Reported returns the set whose score is the run's.
func Reported(split *data.Split) (name string, rows []int) {
	if len(split.Test) == 0 {
		return "validation", split.Valid
	}
	return "test", split.Test
}

// Score scores a net on each held-out set. It warns of the scores alone.
func Score(ctx context.Context, net *model.Net, split *data.Split, batchSize int) (*store.Evaluation, error) {
	return scoreSets(split, func(rows []int) ([][]float32, error) { return net.Logits(ctx, rows, batchSize) })
}

func scoreSets(split *data.Split, logitsOf func(rows []int) ([][]float32, error)) (*store.Evaluation, error) {
	d := split.Dataset
	e := &store.Evaluation{
		Metric:   d.Metric,
		Positive: d.Positive(),
		Valid:    metric.Value(math.NaN()),
		Test:     metric.Value(math.NaN()),
		Scores:   map[string]metric.Value{},
	}
	sets := map[string][]int{"validation": split.Valid, "test": split.Test}
	maps.Copy(sets, d.More)
	main, _ := Reported(split)
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		if len(sets[name]) == 0 {
			continue
		}
		logits, err := logitsOf(sets[name])
		if err != nil {
			return nil, err
		}
		labels := d.LabelsOf(sets[name])
		score, err := d.Metric.Score(labels, logits)
		if err != nil {
			e.Warnings = append(e.Warnings, fmt.Sprintf("on the %s set, %v", name, err))
		}
		switch name {
		case "validation":
			picked, _ := d.Metric.Score(split.ValidLabels(), logits)
			e.Valid = metric.Value(picked)
		case "test":
			e.Test = metric.Value(score)
		default:
			e.Scores[name] = metric.Value(score)
		}
		if name == main {
			e.Score = metric.Value(score)
			addRecalls(e, d.Classes, labels, logits)
		}
	}
	return e, nil
}

func addRecalls(e *store.Evaluation, classes []string, labels []int, logits [][]float32) {
	found := make([]float64, len(classes))
	present := make([]float64, len(classes))
	for i, label := range labels {
		present[label]++
		if metric.Predict(logits[i]) == label {
			found[label]++
		}
	}
	for c, class := range classes {
		e.Scores["recall/"+class] = metric.Value(found[c] / present[c])
	}
}
