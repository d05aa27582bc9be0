package run

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// givenLogits is a teacher that has scored the examples already.
type givenLogits [][]float32

// Logits implements train.Teacher.
func (g givenLogits) Logits(_ context.Context, rows []int) (logits [][]float32, err error) {
	if g == nil {
		return nil, usage.Errorf("the method asks for a teacher's logits; give them as teacher=…")
	}
	for _, row := range rows {
		logits = append(logits, slices.Clone(g[row]))
	}
	return logits, nil
}

// fixedJudge is fitted to the features that the owner gave, once for each kind.
type fixedJudge struct {
	features [][]float32
	classes  int
	seed     int64
	found    map[string]*train.Findings
}

// Scores implements train.Judge.
func (j *fixedJudge) Scores(ctx context.Context, kind string, rows, labels []int) (*train.Findings, error) {
	if j.features == nil {
		return nil, usage.Errorf("the method asks for a judge; give its fixed features as features=…")
	}
	if found := j.found[kind]; found != nil {
		return found, nil
	}
	start := time.Now()
	cpu, err := tensor.Open("cpu", 0)
	if err != nil {
		return nil, err
	}
	defer cpu.Close()
	task := judge.Task{
		Kind:     judge.Kind(kind),
		Features: describe.Vectors("the given features", j.features),
		Rows:     rows,
		Labels:   labels,
		Classes:  j.classes,
		Key:      random.Seed(j.seed).For("judge"),
	}
	findings, err := task.Fit(ctx, cpu)
	if err != nil {
		return nil, fmt.Errorf("the judge: %w", err)
	}
	if j.found == nil {
		j.found = map[string]*train.Findings{}
	}
	j.found[kind] = &train.Findings{Last: findings.Scores, Seconds: time.Since(start).Seconds()}
	return j.found[kind], nil
}
