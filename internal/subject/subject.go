// Package subject is the data whose labels are in question, as an audit and a review both see it.
//
//	subject.go   the examples of every split, with their labels as given
//	copies.go    copies and near-copies; sketch.go gives the numbers that those are compared by
//	judge.go     the judge's task, and the features that it reads
//	answers.go   what a person is asked about, and what the answers tell of the wrong labels
//	paths.go     where an output may be written
package subject

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/internal/run/task"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/tensor"
)

// Subject has some examples of a dataset, in its order.
type Subject struct {
	setup.Choice
	// Dataset has the labels of the files, and no Truth. Hash is that by which a run knows it.
	Dataset *data.Dataset
	Hash    string
	Env     *setup.Env
	Key     random.Key

	// Each example has an element in each. The Labels have the setting's noise.
	Rows, Labels []int
	Splits       []string
}

// Read returns the examples of all splits.
func Read(ctx context.Context, config setup.Config, options setup.Options) (s *Subject, err error) {
	s = &Subject{Env: setup.NewEnv(options), Key: random.Seed(config.Seed).For("audit")}
	if s.Choice, err = setup.ResolveWithNet(ctx, config, s.Env); err != nil { // the net decides how files are read
		return nil, err
	}
	loaded, err := task.LoadChosen(ctx, s.Choice, s.Env)
	if err != nil {
		return nil, err
	}
	s.Hash = loaded.DataHash
	loaded.Dataset = new(*loaded.Dataset)
	loaded.Dataset.Truth = nil // or a split would have it for labels
	s.Dataset = loaded.Dataset.Whole()
	s.Env.Logf("%s: %s", s.Data.Source, s.Dataset.Summary())
	split, err := s.Dataset.Split(data.Setting{}, config.Seed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Data, err)
	}
	splits := splitsOf(split)

	// A setting falls on the rows that a run has, or a run would refuse the answers for having other labels.
	if s.Data.Setting != (data.Setting{}) {
		if split, err = loaded.Divide(ctx, s.Data.Setting, config.Seed, s.Env); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Data, err)
		}
		for row, name := range splitsOf(split) {
			if name != "" || s.Data.Setting.Imbalance > 1 {
				splits[row] = name
			}
		}
	}
	for row, label := range split.Labels() {
		if splits[row] != "" {
			s.Rows = append(s.Rows, row)
			s.Labels = append(s.Labels, label)
			s.Splits = append(s.Splits, splits[row])
		}
	}
	return s, nil
}

// splitsOf names each row's split, or gives "" for one that is left out.
func splitsOf(split *data.Split) []string {
	names := make([]string, len(split.Dataset.Labels))
	place := func(name string, rows []int) {
		for _, row := range rows {
			names[row] = name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(split.Dataset.More)) {
		place(name, split.Dataset.More[name])
	}
	place(userfiles.Test, split.Test)
	place(userfiles.Valid, split.Valid)
	place(userfiles.Train, split.Train)
	return names
}

// Only returns the examples that pass a test.
func (s *Subject) Only(passes func(i int) bool) *Subject {
	some := *s
	some.Rows, some.Labels, some.Splits = nil, nil, nil
	for i, row := range s.Rows {
		if passes(i) {
			some.Rows = append(some.Rows, row)
			some.Labels = append(some.Labels, s.Labels[i])
			some.Splits = append(some.Splits, s.Splits[i])
		}
	}
	return &some
}

// Places gives each of the dataset's rows its place among the examples, or −1.
func (s *Subject) Places() []int {
	places := slices.Repeat([]int{-1}, len(s.Dataset.Labels))
	for i, row := range s.Rows {
		places[row] = i
	}
	return places
}

// Previews shows some of the dataset's rows, whole. They are empty for a kind of data that cannot be shown.
func (s *Subject) Previews(ctx context.Context, rows []int) ([]describe.Preview, error) {
	for _, source := range []any{s.Dataset.Examples, s.Dataset.Origin} {
		if previewer, ok := source.(describe.Previewer); ok {
			return previewer.Previews(rows, s.each(ctx))
		}
	}
	return make([]describe.Preview, len(rows)), nil
}

// ID returns that of the example i.
func (s *Subject) ID(i int) string { return s.Dataset.RowID(s.Rows[i]) }

// each works on the threads that the user allows, until the context ends.
func (s *Subject) each(ctx context.Context) describe.Each {
	return func(count int, do func(i int) error) error {
		group, stopped := errgroup.WithContext(ctx)
		group.SetLimit(cmp.Or(s.Env.Threads, tensor.Cores()))
		for i := 0; i < count && stopped.Err() == nil; i++ {
			group.Go(func() error { return do(i) })
		}
		return cmp.Or(group.Wait(), ctx.Err())
	}
}
