package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
)

// panel is what the judges found together.
type panel struct {
	// scores has one for each example and class. None has seen its example's label.
	scores   [][]float32
	features []string
	warnings []string
}

// judge blends a kernel judge for each kind of features with the nearest means of the first kind.
func (s *subject) judge(ctx context.Context, cpu *tensor.Device, t twins) (*panel, error) {
	p := &panel{}
	all, err := s.features(ctx)
	if err != nil {
		return nil, err
	}
	task := judge.Task{Kind: judge.Kernel, Classes: len(s.dataset.Classes), Key: s.key.For("judge")}
	places := s.seat(&task, t)

	var judges [][][]float32
	for _, features := range all {
		s.logf("fitting a judge on %s", features.Name)
		task.Features = features
		findings, err := task.Fit(ctx, cpu)
		if err != nil {
			return nil, fmt.Errorf("the judge: %w", err)
		}
		p.features = append(p.features, features.Name)
		p.warnings = append(p.warnings, features.Warnings...)
		judges = append(judges, findings.Scores)
	}
	task.Features = all[0]
	means, err := task.NearestMeans(ctx, cpu)
	if err != nil {
		return nil, err
	}
	scores := judge.Blend(append(judges, means), task.Labels)
	for _, place := range places {
		p.scores = append(p.scores, scores[place])
	}
	return p, nil
}

// seat gives the task its rows and labels, and returns each example's place among them. Copies that all
// have one label share a place, or each would vouch for the others. Those that differ are real witnesses.
func (s *subject) seat(task *judge.Task, t twins) (places []int) {
	disputed := make([]bool, len(s.rows))
	for i, original := range t.original {
		disputed[original] = disputed[original] || s.labels[i] != s.labels[original]
	}
	for i, original := range t.original {
		if original != i && !disputed[original] {
			places = append(places, places[original])
			continue
		}
		places = append(places, len(task.Rows))
		task.Rows = append(task.Rows, s.rows[i])
		task.Labels = append(task.Labels, s.labels[i])
	}
	return places
}

// features has a pretrained net's, and those that need no net unless they would add nothing to them.
func (s *subject) features(ctx context.Context) (all []describe.Features, err error) {
	if s.IsPretrained() {
		features, err := s.Features(ctx)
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
