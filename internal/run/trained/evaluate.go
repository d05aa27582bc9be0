package trained

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/model"
)

// Evaluate scores the best weights of a finished run again, by its own metric unless one is chosen.
func Evaluate(ctx context.Context, dir string, chosen metric.Metric, env *setup.Env) (e *store.Evaluation, err error) {
	if _, result, err := store.OpenResult(dir); err == nil && result.RefitOf != "" {
		return evaluateRefit(ctx, result, chosen, env)
	}
	run, err := Open(ctx, dir, nil, env)
	if err != nil {
		return nil, err
	}
	if err := checkMetric(chosen, run.Dataset.Classes); err != nil {
		return nil, err
	}
	run.Split.Dataset.Metric = cmp.Or(chosen, run.Dataset.Metric)
	err = run.withBest(ctx, env, func(net *model.Net) error {
		e, _, err = Score(ctx, net, run.Split, run.Record.BatchSize)
		return err
	})
	if err != nil {
		return nil, err
	}
	e.Warnings = run.Warnings(e.Warnings)
	if run.Folder.Sealed() || chosen != "" {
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

// evaluateRefit gives the scores of the first run, since a refit has seen all of its data.
func evaluateRefit(ctx context.Context, refit *store.Result, chosen metric.Metric, env *setup.Env) (*store.Evaluation, error) {
	if chosen == "" || chosen == refit.Metric {
		return &refit.Evaluation, nil
	}
	first := filepath.Join(refit.Dir, "..", refit.RefitOf)
	if !store.Folder(first).Finished() {
		return nil, usage.Errorf("%s was trained on all of its data, and the run that held some out is no longer at %s; "+
			`"evaluate RUN PATH" scores it on new data`, refit.Dir, first)
	}
	e, err := Evaluate(ctx, first, chosen, env)
	if err == nil {
		e.RefitOf = refit.RefitOf
	}
	return e, err
}

// HeldOut works out the answers of a run that has not stored them.
func HeldOut(ctx context.Context, dir string, env *setup.Env) (answers store.HeldOut, err error) {
	run, err := Open(ctx, dir, nil, env)
	if err != nil {
		return answers, err
	}
	err = run.withBest(ctx, env, func(net *model.Net) error {
		_, answers, err = Score(ctx, net, run.Split, run.Record.BatchSize)
		return err
	})
	return answers, err
}

func checkMetric(chosen metric.Metric, classes []string) error {
	if chosen.IsBinary() && len(classes) > 2 {
		return usage.Errorf("%s is for two classes, and the run has %d; use balanced_accuracy or macro_f1",
			chosen, len(classes))
	}
	return nil
}

// Reported returns the set whose score is the run's.
func Reported(split *data.Split) (name string, rows []int) {
	if len(split.Test) == 0 {
		return "validation", split.Valid
	}
	return "test", split.Test
}

// Score scores a net on each held-out set, and also returns its answers on the one that is reported. It
// warns of the scores alone.
func Score(ctx context.Context, net *model.Net, split *data.Split, batchSize int) (*store.Evaluation, store.HeldOut, error) {
	return scoreSets(split, func(rows []int) ([][]float32, error) { return net.Logits(ctx, rows, batchSize) })
}

func scoreSets(
	split *data.Split, logitsOf func(rows []int) ([][]float32, error),
) (_ *store.Evaluation, answers store.HeldOut, _ error) {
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
			return nil, answers, err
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
			answers = answersOf(d, sets[name], logits)
		}
	}
	Detail(e, d, answers.Sample)
	return e, answers, nil
}

func answersOf(d *data.Dataset, rows []int, logits [][]float32) store.HeldOut {
	answers := store.HeldOut{Sample: d.Metric.Sample(d.LabelsOf(rows), logits), Rows: rows}
	answers.Groups = slices.Clone(rows)
	if d.Groups != nil {
		for i, row := range rows {
			answers.Groups[i] = d.Groups[row]
		}
	}
	return answers
}

// Detail adds each class's recall to an evaluation and, for own data, what else tells a user how much its
// score is worth.
func Detail(e *store.Evaluation, d *data.Dataset, answers metric.Sample) {
	answers.Classes = len(d.Classes)
	classes := answers.ByClass(d.Classes)
	for _, class := range classes {
		e.Scores["recall/"+class.Name] = class.Recall
	}
	if d.Status != data.Own {
		return
	}
	e.Classes = classes
	low, high := d.Metric.Interval(answers)
	e.ScoreRange = &[2]metric.Value{metric.Value(low), metric.Value(high)}
	largest, _ := d.Metric.Scorer(answers.NamingLargest())(nil) // it is bound to be degenerate
	e.LargestClass = new(metric.Value(largest))
}
