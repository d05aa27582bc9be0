// Package judge scores each example by a model that never saw its label, and works out from such
// scores which labels are wrong.
//
//	features.go     fixed features for each kind of data, which no label shapes
//	judge.go        ridge regression on them, with exact leave-one-out predictions
//	basis.go        the kernel, through a bounded number of landmarks
//	means.go        a cruder judge, and blend.go, which weighs several
//	calibration.go  from scores to the probability of each true class, with smoothed.go
//	agreement.go    whether scores are too weak to trust
//
// Time grows linearly with the examples, and memory only by their scores. The results have the same
// bits on any number of threads, since all that is shared among them is the engine's work.
package judge

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/headroom"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/tensor"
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

const (
	landmarks      = 2048
	pilotLandmarks = 512  // of the fit that chooses the penalty
	chunk          = 1024 // examples that are in memory at once
)

var penalties = []float64{1. / 64, 1. / 16, 1. / 4, 1, 4, 16, 64, 256, 1024}

// Task is all that a judge learns from.
type Task struct {
	Kind     Kind
	Features describe.Features
	// Rows are those of the dataset, and Labels has one for each.
	Rows, Labels []int
	Classes      int
	// Key draws the landmarks.
	Key random.Key
}

// Findings is a fitted judge.
type Findings struct {
	// Scores estimates each example's one-hot label, from all the other examples.
	Scores [][]float32
	// Weights, a row for each class, turn the basis into scores.
	Weights [][]float32
	Penalty float64
}

// Fit regresses the one-hot labels on the features. The device must be a CPU's.
func (t Task) Fit(ctx context.Context, dev *tensor.Device) (*Findings, error) {
	headroom.Require(4*int64(len(t.Rows))*int64(t.Classes), 0)
	if len(t.Rows) == 1 { // no other example is left to learn from
		return t.blank(dev)
	}
	pilot, err := t.regress(ctx, dev, pilotLandmarks)
	if err != nil {
		return nil, err
	}
	defer pilot.release()
	penalty, err := pilot.bestPenalty(ctx)
	if err != nil {
		return nil, err
	}

	full, err := t.regress(ctx, dev, landmarks)
	if err != nil {
		return nil, err
	}
	defer full.release()
	s, ok := full.solve(penalty)
	for !ok && penalty < slices.Max(penalties) {
		penalty *= 4
		s, ok = full.solve(penalty)
	}
	if !ok {
		return nil, errSingular
	}
	findings := &Findings{Weights: rowsOf(s.weights), Penalty: penalty}
	err = full.each(ctx, t.Rows, func(tape *tensor.Tape, phi *tensor.Tensor, first int) {
		findings.Scores = append(findings.Scores, s.leftOut(tape, phi, t.Labels[first:])...)
	})
	return findings, err
}

var errSingular = errors.New("its features are not finite numbers, or too large")

// blank returns the findings of a judge that knows nothing.
func (t Task) blank(dev *tensor.Device) (*Findings, error) {
	b, err := t.basis(dev, landmarks)
	if err != nil {
		return nil, err
	}
	defer b.release()
	return &Findings{
		Scores:  [][]float32{make([]float32, t.Classes)},
		Weights: slices.Collect(slices.Chunk(make([]float32, t.Classes*b.width), b.width)),
	}, nil
}

// Predict scores rows that are not the task's, with the Weights that Fit found.
func (t Task) Predict(
	ctx context.Context, dev *tensor.Device, weights [][]float32, rows []int,
) (scores [][]float32, err error) {
	b, err := t.basis(dev, landmarks)
	if err != nil {
		return nil, err
	}
	defer b.release()
	if len(weights) != t.Classes || len(weights[0]) != b.width {
		return nil, errors.New("the weights are not those of this judge")
	}
	w := b.tape.Constant(slices.Concat(weights...), t.Classes, b.width)
	err = b.each(ctx, rows, func(tape *tensor.Tape, phi *tensor.Tensor, _ int) {
		scores = append(scores, rowsOf(tape.Linear(phi, w, nil))...)
	})
	return scores, err
}

// regression holds the sums that ridge regression needs, with Φ the examples in the basis and Y their
// one-hot labels.
type regression struct {
	*basis
	task    Task
	gram    []float64 // ΦᵀΦ
	moments []float64 // YᵀΦ
}

func (t Task) regress(ctx context.Context, dev *tensor.Device, landmarks int) (*regression, error) {
	b, err := t.basis(dev, landmarks)
	if err != nil {
		return nil, err
	}
	r := &regression{
		basis:   b,
		task:    t,
		gram:    make([]float64, b.width*b.width),
		moments: make([]float64, t.Classes*b.width),
	}
	if err := b.each(ctx, t.Rows, r.add); err != nil {
		b.release()
		return nil, err
	}
	return r, nil
}

// add takes a chunk of examples into the sums, which are float64 so that many chunks lose nothing.
func (r *regression) add(tape *tensor.Tape, phi *tensor.Tensor, first int) {
	n := phi.Dim(0)
	transposed := make([]float32, r.width*n)
	for i, row := range rowsOf(phi) {
		moments := r.moments[r.task.Labels[first+i]*r.width:]
		for j, value := range row {
			moments[j] += float64(value)
			transposed[j*n+i] = value
		}
	}
	for i, value := range tape.MatMul(tape.Constant(transposed, r.width, n), phi, nil).Values() {
		r.gram[i] += float64(value)
	}
}

// bestPenalty returns the one whose leave-one-out scores have the least squared error.
func (r *regression) bestPenalty(ctx context.Context) (float64, error) {
	var solutions []*solution
	for _, penalty := range penalties {
		if s, ok := r.solve(penalty); ok {
			solutions = append(solutions, s)
		}
	}
	if solutions == nil {
		return 0, errSingular
	}
	errs := make([]float64, len(solutions))
	err := r.each(ctx, r.task.Rows, func(tape *tensor.Tape, phi *tensor.Tensor, first int) {
		labels := r.task.Labels[first:]
		for k, s := range solutions {
			for i, scores := range s.leftOut(tape, phi, labels) {
				scores[labels[i]]--
				errs[k] += describe.SquaredLength(scores)
			}
		}
	})
	return solutions[slices.Index(errs, slices.Min(errs))].penalty, err
}

// solution is the regression at one penalty λ, with ΦᵀΦ + λI = LLᵀ.
type solution struct {
	penalty float64
	inverse *tensor.Tensor // L⁻¹
	weights *tensor.Tensor // YᵀΦ(ΦᵀΦ + λI)⁻¹
}

// solve reports false if rounding has made the system singular.
func (r *regression) solve(penalty float64) (_ *solution, ok bool) {
	system := convert[float32](r.gram)
	for j := range r.width - 1 { // the intercept has no penalty
		system[j*r.width+j] += float32(penalty)
	}
	inverse := inverseFactor(r.dev, r.tape, system, r.width)
	if inverse == nil {
		return nil, false
	}
	moments := r.tape.Constant(convert[float32](r.moments), r.task.Classes, r.width)
	weights := r.tape.MatMul(r.tape.Linear(moments, inverse, nil), inverse, nil)
	return &solution{penalty: penalty, inverse: inverse, weights: weights}, true
}

// leftOut returns what a fit without each example would give it, ŷ = y − (y − fit)/(1 − h). Its
// leverage h is ‖L⁻¹φ‖².
func (s *solution) leftOut(tape *tensor.Tape, phi *tensor.Tensor, labels []int) [][]float32 {
	whitened := rowsOf(tape.Linear(phi, s.inverse, nil))
	scores := rowsOf(tape.Linear(phi, s.weights, nil))
	for i, fit := range scores {
		h := math.Min(describe.SquaredLength(whitened[i]), 1-1e-6)
		for class := range fit {
			y := 0.0
			if class == labels[i] {
				y = 1
			}
			fit[class] = float32(y - (y-float64(fit[class]))/(1-h))
		}
	}
	return scores
}
