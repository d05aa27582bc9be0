package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/internal/run"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/tensor"
)

// subject is the data that is audited. Its examples are those of all splits, in the dataset's order.
type subject struct {
	*run.Labelled
	dataset *data.Dataset
	options *setup.Env
	key     random.Key

	// Each example has an element in each. The labels have the setting's noise.
	rows, labels []int
	splits       []string
}

func read(ctx context.Context, config curbench.Config, options curbench.Options) (s *subject, err error) {
	s = &subject{
		options: setup.NewEnv(options),
		key:     random.Seed(config.Seed).For("audit"),
	}
	if s.Labelled, err = run.ReadLabelled(ctx, config, s.options); err != nil {
		return nil, err
	}
	s.dataset = s.Split.Dataset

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
	place(userfiles.Test, s.Split.Test, s.dataset.LabelsOf(s.Split.Test))
	place(userfiles.Valid, s.Split.Valid, s.Split.ValidLabels())
	place(userfiles.Train, s.Split.Train, s.Split.TrainLabels)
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
func (s *subject) example(i int, v verdict, original int) Example {
	const start = 100 // characters
	classes, row := s.dataset.Classes, s.rows[i]
	e := Example{
		ID:        s.id(i),
		Split:     s.splits[i],
		Label:     classes[s.labels[i]],
		Suggested: classes[v.suggested],
		Doubt:     v.doubt,
		Flagged:   v.flagged,
		row:       row,
	}
	if original != i {
		e.CopyOf = s.id(original)
	}
	if texts, ok := s.dataset.Examples.(interface{ Text(row int) string }); ok {
		e.Text = describe.Shorten(strings.Join(strings.Fields(texts.Text(row)), " "), start)
	}
	if s.Name.Setting.Noisy() {
		e.OriginalLabel = classes[s.dataset.Labels[row]]
	}
	return e
}

func (s *subject) logf(format string, args ...any) {
	if s.options.Log != nil {
		s.options.Log(fmt.Sprintf(format, args...))
	}
}

// each works on the threads that the user allows, until the context ends.
func (s *subject) each(ctx context.Context) describe.Each {
	return func(count int, do func(i int) error) error {
		group, stopped := errgroup.WithContext(ctx)
		group.SetLimit(cmp.Or(s.options.Threads, tensor.Cores()))
		for i := 0; i < count && stopped.Err() == nil; i++ {
			group.Go(func() error { return do(i) })
		}
		return cmp.Or(group.Wait(), ctx.Err())
	}
}
