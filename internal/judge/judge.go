// Package judge scores each example by a model that never saw its label, nor another of its group, and
// works out from such scores which labels are wrong.
//
//	judge.go        the one fit, from features, labels and groups
//	seating.go      how copies and groups are left out
//	regression.go   ridge regression, with exact leave-one-out predictions; basis.go is its kernel, with
//	                scaling.go and sparse.go; matrix.go inverts
//	means.go        a cruder judge, and blend.go, which weighs several
//	calibration.go  from scores to the probability of each true class, with smoothed.go
//	doubts.go       from those to the labels that are flagged
//	inquiry.go      the true classes, given a few answers; spread.go is its model, and sketch.go what is alike
//	questions.go    which examples to ask about; simulate.go has the truth answer
//	agreement.go    whether scores are too weak to trust
//
// Time grows linearly with the examples, and memory, past a bound, only by their scores. The results have the same
// bits on any number of threads, since each number has one writer.
package judge

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/cpu"
	"github.com/curbench-go/curbench/internal/engine/headroom"
	"github.com/curbench-go/curbench/internal/engine/simd"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/internal/maths/random"
)

// Revision is raised when a change alters what a judge finds, or what crossfit makes of it.
const Revision = 1

// Teacher is the name under which a method asks for the kernel judge as its teacher.
const Teacher = "crossfit"

// Kind is the function that a judge fits.
type Kind string

// The kinds.
const (
	Kernel Kind = "kernel" // a Gaussian kernel on the features
	Linear Kind = "linear"
)

// Task is all that a judge learns from.
type Task struct {
	Kind Kind
	// Features has one kind, or with Blend any number.
	Features []describe.Features
	// Blend weighs a regression on each kind of features, and the nearest means of the first.
	Blend bool
	// Quick, which Blend implies, takes shortcuts that round otherwise. Without it, a fit has the bits of the
	// releases, on which their weights on named data depend.
	Quick bool
	// Rows are those of the dataset, and Labels has one for each.
	Rows, Labels []int
	Classes      int
	// Groups and Copies are groupings of the dataset's rows, or nil. Copies are groups too.
	Groups, Copies []int
	// Key draws the landmarks.
	Key random.Key
	// Threads is 0 for all cores. A judge always runs on the CPU, since a GPU may be set to round more
	// than it can bear.
	Threads int
}

// NewTask returns that of a kernel judge for some rows of a dataset. It lacks the Features.
func NewTask(d *data.Dataset, rows, labels []int, key random.Key) Task {
	return Task{
		Kind:    Kernel,
		Rows:    rows,
		Labels:  labels,
		Classes: len(d.Classes),
		Groups:  d.Groups,
		Copies:  d.Copies,
		Key:     key,
	}
}

// FeatureNames says what the judge reads.
func (t Task) FeatureNames() string {
	var names []string
	for _, features := range t.Features {
		names = append(names, features.Name)
	}
	return strings.Join(names, ", and ")
}

// SideBySide joins two kinds of features, and scales the second to vary as much as the first on the task's rows.
func (t Task) SideBySide(first, second describe.Features) describe.Features {
	rows := lists.Pick(t.Rows, t.Key.For("scales").Rand().Perm(len(t.Rows))[:min(len(t.Rows), pilotLandmarks)])
	dev := cpu.New(simd.Sets()[0], 1)
	defer dev.Close()
	scaleOf := func(features describe.Features) float64 {
		return float64(scalingOf(dev, cpu.MatrixOf(features.Load(rows), features.Width)).scale)
	}
	return describe.Joined(first, second, scaleOf(second)/scaleOf(first))
}

// Findings is a fitted judge.
type Findings struct {
	// Scores estimates each example's one-hot label, from the examples outside its group.
	Scores [][]float32
	// Weights, a row for each class, turn the basis of the last features into scores.
	Weights [][]float32
	Penalty float64
}

// Fit regresses the one-hot labels on the features.
func (t Task) Fit(ctx context.Context) (*Findings, error) {
	headroom.Require(4*int64(len(t.Rows))*int64(t.Classes), 0)
	dev, err := t.open()
	if err != nil {
		return nil, err
	}
	defer dev.Close()
	return t.fitOn(ctx, dev)
}

func (t Task) fitOn(ctx context.Context, dev *cpu.CPU) (findings *Findings, err error) {
	s := seat(t)
	var judges [][][]float32
	for _, features := range t.Features {
		if findings, err = s.regress(ctx, dev, features); err != nil {
			return nil, err
		}
		judges = append(judges, findings.Scores)
	}
	if t.Blend {
		means, err := s.nearestMeans(ctx, dev, t.Features[0])
		if err != nil {
			return nil, err
		}
		findings.Scores = blendOf(append(judges, means), s.labels)
	}
	findings.Scores = lists.Pick(findings.Scores, s.seatOf)
	return findings, nil
}

// Predict scores rows that are not the task's, with the Weights that Fit found.
func (t Task) Predict(ctx context.Context, weights [][]float32, rows []int) (scores [][]float32, err error) {
	dev, err := t.open()
	if err != nil {
		return nil, err
	}
	defer dev.Close()
	b, err := seat(t).basis(dev, t.Features[len(t.Features)-1], landmarks)
	if err != nil {
		return nil, err
	}
	defer b.release()
	if len(weights) != t.Classes || len(weights[0]) != b.width {
		return nil, errors.New("the weights are not those of this judge")
	}
	w := cpu.MatrixOf(slices.Concat(weights...), b.width)
	b.unwhiten(w)
	plain := b.unwhitened()
	for some := range slices.Chunk(rows, chunk) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		phi := plain.phi(some)
		scores = append(scores, rowsOf(dev.Product(phi, w.T(), nil))...)
		dev.Release(phi)
	}
	return scores, nil
}
