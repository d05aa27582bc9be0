package testnet

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/train"
)

// Job describes a short training of a case, in batches of 5.
func Job(t testing.TB, name string, method any, epochs int, setting data.Setting) train.Job {
	t.Helper()
	d, plan := Plan(t, name)
	split, err := d.Split(setting, 1)
	testenv.Must(t, err)
	job := train.Job{
		Device: testenv.Device(t, 2), Split: split, Plan: plan, Recipe: plan.Recipe, Method: method, Teacher: Teacher(), Seed: 1, BatchSize: 5,
		CheckpointEvery: time.Hour,
		Judge:           plainJudge{d},
	}
	job.Recipe.Epochs = epochs
	return job
}

// Fit trains to the end.
func Fit(t testing.TB, job train.Job) *train.Outcome {
	t.Helper()
	outcome, err := train.Fit(t.Context(), job)
	testenv.Must(t, err)
	return outcome
}

// FitInterrupted stops a training after every so many steps, its probes' among them, and resumes
// it with a new job.
func FitInterrupted(t testing.TB, newJob func() train.Job, every int) *train.Outcome {
	t.Helper()
	checkpoint := filepath.Join(t.TempDir(), "checkpoint")
	probes := &probeStore{dir: t.TempDir(), found: map[string]*train.Findings{}}
	for stops := 0; ; stops++ {
		ctx, cancel := context.WithCancel(t.Context())
		job, steps := newJob(), 0
		job.Checkpoint, job.OnStep = checkpoint, func(float64) {
			steps++
			if steps == every {
				cancel()
			}
		}
		probes.onStep = job.OnStep
		job.Probes = probes
		outcome, err := train.Fit(ctx, job)
		if cancel(); errors.Is(err, context.Canceled) {
			continue
		}
		if testenv.Must(t, err); stops == 0 {
			t.Fatal("the training ended before it was interrupted")
		}
		return outcome
	}
}

// probeStore keeps findings in memory, and gives each probe a checkpoint.
type probeStore struct {
	dir    string
	found  map[string]*train.Findings
	onStep func(float64)
}

// Findings implements train.ProbeStore.
func (s *probeStore) Findings(
	_ context.Context, key string, job train.Job, fit func(train.Job) (*train.Findings, error),
) (_ *train.Findings, err error) {
	if s.found[key] == nil {
		job.Checkpoint = filepath.Join(s.dir, key)
		job.OnStep = s.onStep
		s.found[key], err = fit(job)
	}
	return s.found[key], err
}

// Bits returns the best and the last weights.
func Bits(t testing.TB, o *train.Outcome) string {
	t.Helper()
	var bits strings.Builder
	testenv.Must(t, o.Best.Write(&bits))
	last := *o.Best
	last.Arrays, last.Metadata = nil, nil
	o.Net.Save(&last)
	testenv.Must(t, last.Write(&bits))
	return bits.String()
}
