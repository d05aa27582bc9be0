package run

import (
	"context"
	"time"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/train"
)

// blend is the kind of the judge that questions and answers go through. It is the audit's.
const blend = "blend"

// inquire takes the labels as they were given. The questions and the method share its work.
func (j *runJudge) inquire(ctx context.Context, rows, labels []int) error {
	if j.inquiry != nil {
		return nil
	}
	findings, err := j.Scores(ctx, blend, rows, labels)
	if err != nil {
		return err
	}
	if err := j.loadFeatures(ctx); err != nil {
		return err
	}
	start := time.Now()
	j.inquiry = j.task.Inquire(findings.Last)
	j.fitted = train.Findings{Cost: findings.Cost, Seconds: findings.Seconds + time.Since(start).Seconds()}
	return nil
}

// Amend implements train.Amender.
func (j *runJudge) Amend(ctx context.Context, rows, labels []int, answers data.Answers) (_ *train.Findings, err error) {
	if err := j.inquire(ctx, rows, labels); err != nil {
		return nil, err
	}
	start, findings := time.Now(), j.fitted
	findings.Last, err = j.inquiry.Posterior(ctx, answers)
	findings.Seconds += time.Since(start).Seconds()
	return &findings, err
}
