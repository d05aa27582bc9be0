package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/run/task"

	"golang.org/x/sync/errgroup"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/tensor"
)

// subject is the data that is audited. Its examples are those of all splits, in the dataset's order.
type subject struct {
	setup.Choice
	dataset *data.Dataset
	env     *setup.Env
	key     random.Key

	// Each example has an element in each. The labels have the setting's noise.
	rows, labels []int
	splits       []string
}

func read(ctx context.Context, config curbench.Config, options curbench.Options) (s *subject, err error) {
	s = &subject{env: setup.NewEnv(options), key: random.Seed(config.Seed).For("audit")}
	if s.Choice, err = setup.ResolveWithNet(ctx, config, s.env); err != nil { // the net decides how files are read
		return nil, err
	}
	loaded, err := task.LoadData(ctx, s.Data.Source, s.Config.DataOptions, s.env)
	if err != nil {
		return nil, err
	}
	loaded.Dataset = loaded.Dataset.Whole()
	s.env.Logf("%s: %s", s.Data.Source, loaded.Dataset.Summary())
	split, err := loaded.Divide(ctx, s.Data.Setting, config.Seed, s.env)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Data, err)
	}
	s.dataset = split.Dataset

	splits, labels := make([]string, len(s.dataset.Labels)), slices.Clone(s.dataset.Labels)
	place := func(split string, rows, given []int) {
		for i, row := range rows {
			splits[row] = split
			labels[row] = given[i]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.dataset.More)) {
		place(name, s.dataset.More[name], s.dataset.LabelsOf(s.dataset.More[name]))
	}
	place(userfiles.Test, split.Test, s.dataset.LabelsOf(split.Test))
	place(userfiles.Valid, split.Valid, split.ValidLabels())
	place(userfiles.Train, split.Train, split.TrainLabels)
	for row, split := range splits {
		if split != "" { // imbalance leaves some out
			s.rows = append(s.rows, row)
			s.labels = append(s.labels, labels[row])
			s.splits = append(s.splits, split)
		}
	}
	return s, nil
}

func (s *subject) id(i int) string { return s.dataset.RowID(s.rows[i]) }

// example puts the verdict on the example i into words. It is its own original unless it is a copy.
func (s *subject) example(i int, v judge.Doubt, original int) Example {
	const start = 100 // characters
	classes, row := s.dataset.Classes, s.rows[i]
	e := Example{
		ID:        s.id(i),
		Split:     s.splits[i],
		Label:     classes[s.labels[i]],
		Suggested: classes[v.Suggested],
		Doubt:     v.Doubt,
		Flagged:   v.Flagged,
		row:       row,
	}
	if original != i {
		e.CopyOf = s.id(original)
	}
	if texts, ok := s.dataset.Examples.(interface{ Text(row int) string }); ok {
		e.Text = describe.Shorten(strings.Join(strings.Fields(texts.Text(row)), " "), start)
	}
	if s.Data.Setting.Noisy() {
		e.OriginalLabel = classes[s.dataset.Labels[row]]
	}
	return e
}

// each works on the threads that the user allows, until the context ends.
func (s *subject) each(ctx context.Context) describe.Each {
	return func(count int, do func(i int) error) error {
		group, stopped := errgroup.WithContext(ctx)
		group.SetLimit(cmp.Or(s.env.Threads, tensor.Cores()))
		for i := 0; i < count && stopped.Err() == nil; i++ {
			group.Go(func() error { return do(i) })
		}
		return cmp.Or(group.Wait(), ctx.Err())
	}
}

func (s *subject) classOf(row int) string { return s.dataset.Classes[s.dataset.Labels[row]] }
