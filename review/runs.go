package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/internal/subject"
	"github.com/curbench-go/curbench/metric"
)

// tested is a run with its data. The labels of its answers may be true ones, so they are not kept.
type tested struct {
	*subject.Subject
	rows, predicted []int
	metric          metric.Metric
}

// openMeasure also returns the examples to ask about.
func openMeasure(
	ctx context.Context, dirs []string, config curbench.Config, options curbench.Options,
) (*measure, *subject.Subject, error) {
	if len(dirs) < 1 || len(dirs) > 2 || slices.Contains(dirs, "") {
		return nil, nil, usage.Errorf("--measure takes the folder of one run, or of two with a comma between them")
	}
	first, err := openRun(ctx, dirs[0], config.Data, nil, options)
	if err != nil {
		return nil, nil, err
	}
	m := &measure{tested: len(first.rows), classes: len(first.Dataset.Classes), metric: metric.Accuracy}
	runs := []*tested{first}
	if len(dirs) == 2 {
		second, err := openRun(ctx, dirs[1], config.Data, first.Subject, options)
		if err != nil {
			return nil, nil, err
		}
		if err := checkPair(dirs, first, second); err != nil {
			return nil, nil, err
		}
		runs = append(runs, second)
	} else if first.metric == metric.BalancedAccuracy {
		m.metric = first.metric
	}
	if m.metric != first.metric {
		warning := fmt.Sprintf("this measures the accuracy, though %s is scored by %s", dirs[0], first.metric)
		first.Dataset.Warnings = append(slices.Clip(first.Dataset.Warnings), warning)
	}

	m.predicted = make([][]int, len(runs))
	asked := first.Only(func(i int) bool {
		at, isTested := slices.BinarySearch(first.rows, first.Rows[i])
		if !isTested || len(runs) == 2 && runs[0].predicted[at] == runs[1].predicted[at] {
			return false
		}
		for r, run := range runs {
			m.predicted[r] = append(m.predicted[r], run.predicted[at])
		}
		return true
	})
	asked.Splits = slices.Repeat([]string{userfiles.Test}, len(asked.Rows))
	asked.Config.Seed = config.Seed
	return m, asked, nil
}

func checkPair(dirs []string, a, b *tested) error {
	isSame := slices.Equal(a.Dataset.Classes, b.Dataset.Classes) && slices.Equal(a.Dataset.Labels, b.Dataset.Labels)
	for row := 0; isSame && row < len(a.Dataset.Labels); row++ {
		isSame = a.Dataset.RowID(row) == b.Dataset.RowID(row)
	}
	switch {
	case !isSame:
		return usage.Errorf("%s and %s were trained on different data, so measure each alone", dirs[0], dirs[1])
	case !slices.Equal(a.rows, b.rows):
		return usage.Errorf("%s and %s have different test sets; give two runs with the same --seed", dirs[0], dirs[1])
	}
	return nil
}

// openRun reads the data as the run did, from a path if one is given, unless it is that which is at hand.
func openRun(ctx context.Context, dir, path string, atHand *subject.Subject, options curbench.Options) (*tested, error) {
	run, err := store.Folder(dir).Open()
	if err != nil {
		return nil, err
	}
	result, err := run.Result()
	if err != nil {
		return nil, err
	}
	record := run.Record
	if record.Outside {
		return nil, usage.Errorf("%s was trained in a loop of your own, so its examples are not known", dir)
	}
	if given, err := data.ParseName(path); err == nil {
		path = given.Source.String() // no setting touches the test set
	}
	config, err := trained.DataOf(run, path, setup.NewEnv(options).Store.Dir)
	if err != nil {
		return nil, err
	}

	t := &tested{Subject: atHand, metric: result.Metric}
	if atHand == nil || atHand.Hash != record.Hashes["data"] {
		if t.Subject, err = subject.Read(ctx, config, options); err != nil {
			return nil, err
		}
	}
	if t.Hash != record.Hashes["data"] {
		return nil, usage.Errorf("%s was trained on other data than %s is now; give the data as it was", dir, config.Data)
	}
	if result.RefitOf != "" {
		t.Env.Logf("%s is a refit, so this measures %s, which held these examples out", dir, result.RefitOf)
	}
	held, err := run.HeldOut()
	if errors.Is(err, fs.ErrNotExist) {
		held, err = trained.HeldOut(ctx, dir, t.Env)
	}
	t.rows, t.predicted = held.Rows, held.Predicted
	return t, err
}
