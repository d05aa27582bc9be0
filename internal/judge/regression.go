package judge

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
)

const (
	landmarks      = 2048
	pilotLandmarks = 512  // of the fit that chooses the penalty
	chunk          = 1024 // examples that are in memory at once
)

var penalties = []float64{1. / 64, 1. / 16, 1. / 4, 1, 4, 16, 64, 256, 1024}

var errSingular = errors.New("its features are not finite numbers, or too large")

// regress gives each seat its scores.
func (s *seating) regress(ctx context.Context, dev *tensor.Device, features describe.Features) (*Findings, error) {
	pilot, err := s.sum(ctx, dev, features, pilotLandmarks)
	if err != nil {
		return nil, err
	}
	defer pilot.release()
	penalty, err := pilot.bestPenalty(ctx)
	if err != nil {
		return nil, err
	}

	full, err := s.sum(ctx, dev, features, landmarks)
	if err != nil {
		return nil, err
	}
	defer full.release()
	best := full.solveFrom(full.tape, full.all, penalty)
	if best == nil {
		return nil, errSingular
	}
	findings := &Findings{Weights: rowsOf(best.weights), Penalty: best.penalty}
	err = full.leaveOut(ctx, []*solution{best}, func(_ int, scores [][]float32, _ []int) {
		findings.Scores = append(findings.Scores, scores...)
	})
	return findings, err
}

// sums is what ridge regression needs of some seats, with Φ their rows in the basis and Y their one-hot
// labels. They are float64 so that many chunks lose nothing.
type sums struct {
	gram    []float64 // ΦᵀΦ
	moments []float64 // YᵀΦ
}

type regression struct {
	*basis
	seats *seating
	all   sums
}

func (s *seating) sum(ctx context.Context, dev *tensor.Device, features describe.Features, most int) (*regression, error) {
	b, err := s.basis(dev, features, most)
	if err != nil {
		return nil, err
	}
	r := &regression{basis: b, seats: s}
	r.all = sums{gram: make([]float64, b.width*b.width), moments: make([]float64, s.classes*b.width)}
	for _, p := range s.parts {
		if err := r.add(ctx, r.all, p, 1); err != nil {
			b.release()
			return nil, err
		}
	}
	return r, nil
}

// add takes a part into some sums or, with the sign −1, out of them.
func (r *regression) add(ctx context.Context, to sums, p part, sign float64) error {
	return r.each(ctx, r.seats.rows[p.from:p.to], func(tape *tensor.Tape, phi *tensor.Tensor, first int) {
		n := phi.Dim(0)
		transposed := make([]float32, r.width*n)
		for i, row := range rowsOf(phi) {
			moments := to.moments[r.seats.labels[p.from+first+i]*r.width:]
			for j, value := range row {
				moments[j] += sign * float64(value)
				transposed[j*n+i] = value
			}
		}
		for i, value := range tape.MatMul(tape.Constant(transposed, r.width, n), phi, nil).Values() {
			to.gram[i] += sign * float64(value)
		}
	})
}

// bestPenalty returns the one whose left-out scores have the least squared error.
func (r *regression) bestPenalty(ctx context.Context) (float64, error) {
	var solutions []*solution
	for _, penalty := range penalties {
		if s := r.solve(r.tape, r.all, penalty); s != nil {
			solutions = append(solutions, s)
		}
	}
	if solutions == nil {
		return 0, errSingular
	}
	errs := make([]float64, len(solutions))
	err := r.leaveOut(ctx, solutions, func(k int, scores [][]float32, labels []int) {
		for i, row := range scores {
			row[labels[i]]--
			errs[k] += describe.SquaredLength(row)
		}
	})
	return solutions[slices.Index(errs, slices.Min(errs))].penalty, err
}

// visitor is given the scores of the next seats under the k-th of some solutions, and labels that start
// with theirs.
type visitor func(k int, scores [][]float32, labels []int)

// leaveOut scores all seats in order, each without its group.
func (r *regression) leaveOut(ctx context.Context, solutions []*solution, visit visitor) error {
	alone := r.seats.rows[:r.seats.parts[0].to]
	err := r.each(ctx, alone, func(tape *tensor.Tape, phi *tensor.Tensor, first int) {
		labels := r.seats.labels[first:]
		for k, s := range solutions {
			scores := s.leftOut(tape, phi, labels)
			if len(r.seats.rows) == 1 { // no other example is left to learn from
				clear(scores[0])
			}
			visit(k, scores, labels)
		}
	})
	for _, fold := range r.seats.parts[1:] {
		if err == nil {
			err = r.leaveOutFold(ctx, fold, solutions, visit)
		}
	}
	return err
}

// leaveOutFold solves again without a fold. Where that leaves nothing to learn from, the scores are 0.
func (r *regression) leaveOutFold(ctx context.Context, fold part, solutions []*solution, visit visitor) error {
	rest := sums{gram: slices.Clone(r.all.gram), moments: slices.Clone(r.all.moments)}
	if err := r.add(ctx, rest, fold, -1); err != nil {
		return err
	}
	constants := r.dev.NewTape(tensor.Mode{})
	defer constants.Release()
	var weights []*tensor.Tensor
	for _, s := range solutions {
		if without := r.solveFrom(constants, rest, s.penalty); without != nil {
			weights = append(weights, without.weights)
		} else {
			weights = append(weights, constants.Affine(s.weights, 0, 0))
		}
	}
	return r.each(ctx, r.seats.rows[fold.from:fold.to], func(tape *tensor.Tape, phi *tensor.Tensor, first int) {
		for k, w := range weights {
			visit(k, rowsOf(tape.Linear(phi, w, nil)), r.seats.labels[fold.from+first:])
		}
	})
}

// solution is the regression at one penalty λ, with ΦᵀΦ + λI = LLᵀ.
type solution struct {
	penalty float64
	inverse *tensor.Tensor // L⁻¹
	weights *tensor.Tensor // YᵀΦ(ΦᵀΦ + λI)⁻¹
}

// solveFrom raises the penalty while rounding makes the system singular. It returns nil if none helps.
func (r *regression) solveFrom(tape *tensor.Tape, of sums, penalty float64) *solution {
	for ; penalty <= slices.Max(penalties); penalty *= 4 {
		if s := r.solve(tape, of, penalty); s != nil {
			return s
		}
	}
	return nil
}

// solve returns nil if the system is singular.
func (r *regression) solve(tape *tensor.Tape, of sums, penalty float64) *solution {
	system := lists.Convert[float32](of.gram)
	for j := range r.width - 1 { // the intercept has no penalty
		system[j*r.width+j] += float32(penalty)
	}
	inverse := inverseFactor(r.dev, tape, system, r.width)
	if inverse == nil {
		return nil
	}
	moments := tape.Constant(lists.Convert[float32](of.moments), r.seats.classes, r.width)
	weights := tape.MatMul(tape.Linear(moments, inverse, nil), inverse, nil)
	return &solution{penalty: penalty, inverse: inverse, weights: weights}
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
