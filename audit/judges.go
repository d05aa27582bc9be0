package audit

import (
	"cmp"
	"context"
	"fmt"

	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/internal/subject"
)

// judge has a blend of judges score every label.
func (s audited) judge(ctx context.Context, t subject.Twins, result *Result, apart bool) (*judge.Doubts, error) {
	fit, err := s.JudgeTask(ctx, s.CopiesByRow(t))
	if err != nil {
		return nil, err
	}
	for _, features := range fit.Features {
		result.Features = append(result.Features, features.Name)
		result.Warnings = append(result.Warnings, features.Warnings...)
	}
	found, err := doubtsOf(ctx, fit)
	if err != nil || !apart {
		return found, err
	}

	var training []int
	fit.Rows, fit.Labels = nil, nil
	for i, split := range s.Splits {
		if split == userfiles.Train {
			training = append(training, i)
			fit.Rows = append(fit.Rows, s.Rows[i])
			fit.Labels = append(fit.Labels, s.Labels[i])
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
