package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/internal/run/task"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/model"
)

// judge has a blend of judges score every label. Near-copies count as copies.
func (s *subject) judge(ctx context.Context, t twins, result *Result, apart bool) (*judge.Doubts, error) {
	fit := judge.NewTask(s.dataset, s.rows, s.labels, s.key.For("judge"))
	fit.Blend = true
	fit.Threads = s.env.Threads
	fit.Copies = data.Span(0, len(s.dataset.Labels))
	for i, original := range t.original {
		fit.Copies[s.rows[i]] = s.rows[original]
	}
	var err error
	if fit.Features, err = s.features(ctx); err != nil {
		return nil, err
	}
	for _, features := range fit.Features {
		result.Features = append(result.Features, features.Name)
		result.Warnings = append(result.Warnings, features.Warnings...)
	}
	s.env.Logf("fitting a judge on %s", strings.Join(result.Features, ", and "))
	found, err := doubtsOf(ctx, fit)
	if err != nil || !apart {
		return found, err
	}

	var training []int
	fit.Rows, fit.Labels = nil, nil
	for i, split := range s.splits {
		if split == userfiles.Train {
			training = append(training, i)
			fit.Rows = append(fit.Rows, s.rows[i])
			fit.Labels = append(fit.Labels, s.labels[i])
		}
	}
	own, err := doubtsOf(ctx, fit)
	if err != nil {
		return nil, err
	}
	for at, i := range training {
		found.Labels[i] = own.Labels[at]
	}
	found.Weakness = cmp.Or(found.Weakness, own.Weakness)
	return found, nil
}

func doubtsOf(ctx context.Context, fit judge.Task) (*judge.Doubts, error) {
	findings, err := fit.Fit(ctx)
	if err != nil {
		return nil, fmt.Errorf("the judge: %w", err)
	}
	return judge.Weigh(findings.Scores, fit.Labels), nil
}

// features has a pretrained net's, and those that need no net unless they would add nothing to them.
func (s *subject) features(ctx context.Context) (all []describe.Features, err error) {
	if s.IsPretrained() {
		features, err := s.pretrainedFeatures(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, features)
	}
	if examples, ok := s.dataset.Examples.(describe.Featured); ok {
		if fixed := examples.FixedFeatures(s.rows); all == nil || fixed.BesideNet {
			all = append(all, fixed)
		}
	}
	if all == nil {
		return nil, fmt.Errorf("examples of the type %T cannot be audited", s.dataset.Examples)
	}
	return all, nil
}

// pretrainedFeatures are shared with frozen runs.
func (s *subject) pretrainedFeatures(ctx context.Context) (describe.Features, error) {
	dev, err := s.env.OpenDevice(s.Config.Precision)
	if err != nil {
		return describe.Features{}, err
	}
	defer dev.Close()
	body, _, err := task.OpenBody(ctx, s.Net, s.Config.Pretrained, s.dataset, s.env)
	if err != nil {
		return describe.Features{}, err
	}
	return body.Describe(ctx, task.FeatureWork(s.env, dev, s.Config.Precision), s.rows)
}

// remedy says what may help a weak judge.
func (s *subject) remedy() string {
	const check = "check that the labels belong to these examples"
	readsThem := func(net *model.Spec) bool { return net.Domain == s.dataset.Examples.Domain() }
	switch {
	case s.IsPretrained():
		return check + ", or try another pretrained model as --net"
	case slices.ContainsFunc(model.Models(), readsThem):
		return check + ", or give a pretrained model as --net"
	}
	return check
}
