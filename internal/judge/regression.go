package judge

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/cpu"
	"github.com/curbench-go/curbench/internal/maths/lists"
)

const (
	landmarks      = 2048
	pilotLandmarks = 512        // of the fit that chooses the penalty
	chunk          = 1024       // examples that are worked on at once
	mostKept       = 26_000_000 // numbers of φ that stay in memory from one pass to the next
)

var penalties = []float64{1. / 64, 1. / 16, 1. / 4, 1, 4, 16, 64, 256, 1024}

var errSingular = errors.New("its features are not finite numbers, or too large")

// regress gives each seat its scores.
func (s *seating) regress(ctx context.Context, dev *cpu.CPU, features describe.Features) (*Findings, error) {
	penalty, err := s.bestPenalty(ctx, dev, features)
	if err != nil {
		return nil, err
	}
	b, err := s.basis(dev, features, landmarks)
	if err != nil {
		return nil, err
	}
	b.skipWhitening(len(s.rows), penalty)
	r, err := s.sum(ctx, b)
	if err != nil {
		return nil, err
	}
	defer r.release()
	best := r.solveFrom(r.all, penalty)
	if best == nil {
		return nil, errSingular
	}
	findings := &Findings{Penalty: best.penalty}
	err = r.leaveOut(ctx, []*solution{best}, func(_ int, scores [][]float32, _ []int) {
		findings.Scores = append(findings.Scores, scores...)
	})
	findings.Weights = b.whitened(best.weights)
	return findings, err
}

// sums is what ridge regression needs of some seats, with Φ their rows in the basis and Y their one-hot
// labels. They are float64 so that many chunks lose nothing.
type sums struct {
	gram    []float64 // ΦᵀΦ, each row up to the diagonal
	moments []float64 // YᵀΦ
}

func (s sums) gramRow(i int) []float64 { return s.gram[i*(i+1)/2:][:i+1] }

type regression struct {
	*basis
	seats *seating
	all   sums

	kept map[int]cpu.Matrix // φ of some chunks, by their first seat
	room int                // for more numbers there
}

// sum takes the basis over.
func (s *seating) sum(ctx context.Context, b *basis) (*regression, error) {
	r := &regression{basis: b, seats: s, kept: map[int]cpu.Matrix{}, room: mostKept}
	r.all = sums{gram: make([]float64, b.width*(b.width+1)/2), moments: make([]float64, s.classes*b.width)}
	for _, p := range s.parts {
		if err := r.add(ctx, r.all, p, 1); err != nil {
			r.release()
			return nil, err
		}
	}
	return r, nil
}

func (r *regression) release() {
	r.basis.release()
	for _, phi := range r.kept {
		r.dev.Release(phi)
	}
}

// each visits φ of a part, a chunk at a time, with the chunk's labels.
func (r *regression) each(ctx context.Context, p part, visit func(phi cpu.Matrix, labels []int)) error {
	for first := p.from; first < p.to; first += chunk {
		if err := ctx.Err(); err != nil {
			return err
		}
		end := min(first+chunk, p.to)
		phi, isKept := r.kept[first]
		if !isKept {
			phi = r.phi(r.seats.rows[first:end])
		}
		visit(phi, r.seats.labels[first:end])
		switch size := phi.Rows * phi.Cols; {
		case isKept:
		case size <= r.room:
			r.kept[first] = phi
			r.room -= size
		default:
			r.dev.Release(phi)
		}
	}
	return nil
}

// add takes a part into some sums or, with the sign −1, out of them.
func (r *regression) add(ctx context.Context, to sums, p part, sign float64) error {
	return r.each(ctx, p, func(phi cpu.Matrix, labels []int) {
		addByLabel(r.dev, to.moments, sign, phi, labels)
		r.dev.MultiplyHalf(cpu.LowerResult, phi.T(), phi, func(i int, row []float32) {
			addScaled(to.gramRow(i), sign, row)
		})
	})
}

// addByLabel adds each row of x to its label's row of the sums.
func addByLabel(dev *cpu.CPU, sums []float64, factor float64, x cpu.Matrix, labels []int) {
	dev.Share(x.Cols, func(lo, hi int) {
		for i, label := range labels {
			addScaled(sums[label*x.Cols:][lo:hi], factor, x.Row(i)[lo:])
		}
	})
}

func addScaled(sums []float64, factor float64, values []float32) {
	for j, value := range values[:len(sums)] {
		sums[j] += factor * float64(value)
	}
}

// bestPenalty returns the one whose left-out scores have the least squared error, with fewer landmarks. A quick
// fit starts with three, and goes on while the best is at an end of those that it has tried.
func (s *seating) bestPenalty(ctx context.Context, dev *cpu.CPU, features describe.Features) (float64, error) {
	b, err := s.basis(dev, features, pilotLandmarks)
	if err != nil {
		return 0, err
	}
	r, err := s.sum(ctx, b)
	if err != nil {
		return 0, err
	}
	defer r.release()
	from, to := 0, len(penalties)
	if s.quick {
		from, to = 2, 5
	}
	errs, err := r.squaredErrors(ctx, penalties[from:to])
	for err == nil {
		var more []float64
		least := slices.Min(errs)
		switch {
		case errs[len(errs)-1] == least && to < len(penalties):
			to++
			more, err = r.squaredErrors(ctx, penalties[to-1:to])
			errs = append(errs, more...)
		case errs[0] == least && from > 0:
			from--
			more, err = r.squaredErrors(ctx, penalties[from:from+1])
			errs = append(more, errs...)
		case math.IsInf(least, 1):
			return 0, errSingular
		default:
			return penalties[from+slices.Index(errs, least)], nil
		}
	}
	return 0, err
}

// squaredErrors returns that of the left-out scores at each penalty. It is infinite for a singular system.
func (r *regression) squaredErrors(ctx context.Context, penalties []float64) ([]float64, error) {
	errs := slices.Repeat([]float64{math.Inf(1)}, len(penalties))
	var solutions []*solution
	var places []int
	for k, penalty := range penalties {
		if s := r.solve(r.all, penalty); s != nil {
			solutions = append(solutions, s)
			places = append(places, k)
			errs[k] = 0
		}
	}
	return errs, r.leaveOut(ctx, solutions, func(k int, scores [][]float32, labels []int) {
		for i, row := range scores {
			row[labels[i]]--
			errs[places[k]] += describe.SquaredLength(row)
		}
	})
}

// visitor is given the scores of the next seats under the k-th of some solutions, and their labels.
type visitor func(k int, scores [][]float32, labels []int)

// leaveOut scores all seats in order, each without its group. It releases the solutions' inverses.
func (r *regression) leaveOut(ctx context.Context, solutions []*solution, visit visitor) error {
	err := r.leaveOutAlone(ctx, solutions, visit)
	for _, s := range solutions {
		r.dev.Release(s.inverse)
	}
	var rest sums
	for _, fold := range r.seats.parts[1:] {
		if err == nil {
			rest = sums{gram: append(rest.gram[:0], r.all.gram...), moments: slices.Clone(r.all.moments)}
			err = r.leaveOutFold(ctx, fold, rest, solutions, visit)
		}
	}
	return err
}

// leaveOutAlone scores the seats that are alone in their group. Where most of φ was not kept, a quick fit
// moves the whitening from each example into the solutions.
func (r *regression) leaveOutAlone(ctx context.Context, solutions []*solution, visit visitor) error {
	alone := r.seats.parts[0]
	if r.quick && r.hasLandmarks() && r.centre == nil && alone.to > 2*len(r.kept)*chunk {
		r = &regression{basis: r.unwhitened(), seats: r.seats}
		solutions = slices.Clone(solutions)
		for k, s := range solutions {
			weights := cpu.MatrixOf(slices.Concat(rowsOf(s.weights)...), r.width)
			r.unwhiten(weights)
			r.unwhiten(s.inverse.T())
			solutions[k] = &solution{inverse: s.inverse, weights: weights}
		}
	}
	return r.each(ctx, alone, func(phi cpu.Matrix, labels []int) {
		for k, s := range solutions {
			scores := s.leftOut(r.dev, phi, labels)
			if len(r.seats.rows) == 1 { // no other example is left to learn from
				clear(scores[0])
			}
			visit(k, scores, labels)
		}
	})
}

// leaveOutFold takes a fold out of a copy of the sums, and solves again. Where that leaves nothing to learn
// from, the scores are 0.
func (r *regression) leaveOutFold(ctx context.Context, fold part, rest sums, solutions []*solution, visit visitor) error {
	if err := r.add(ctx, rest, fold, -1); err != nil {
		return err
	}
	var weights []cpu.Matrix
	for _, s := range solutions {
		if without := r.solveFrom(rest, s.penalty); without != nil {
			r.dev.Release(without.inverse)
			weights = append(weights, without.weights)
		} else {
			weights = append(weights, cpu.MatrixOf(make([]float32, len(rest.moments)), r.width))
		}
	}
	return r.each(ctx, fold, func(phi cpu.Matrix, labels []int) {
		for k, w := range weights {
			visit(k, rowsOf(r.dev.Product(phi, w.T(), nil)), labels)
		}
	})
}

// solution is the regression at one penalty λ, with ΦᵀΦ + λI = LLᵀ.
type solution struct {
	penalty float64
	inverse cpu.Matrix // L⁻ᵀ
	weights cpu.Matrix // YᵀΦ(ΦᵀΦ + λI)⁻¹
}

// solveFrom raises the penalty while rounding makes the system singular. It returns nil if none helps.
func (r *regression) solveFrom(of sums, penalty float64) *solution {
	for ; penalty <= slices.Max(penalties); penalty *= 4 {
		if s := r.solve(of, penalty); s != nil {
			return s
		}
	}
	return nil
}

// solve returns nil if the system is singular.
func (r *regression) solve(of sums, penalty float64) *solution {
	system := r.dev.NewMatrix(r.width, r.width)
	r.dev.EachRow(system, func(i int, row []float32) {
		for j, sum := range of.gramRow(i) {
			row[j] = float32(sum)
		}
		switch {
		case i == r.width-1: // the intercept has no penalty
		case r.centre != nil:
			r.dev.Kernels().Axpby(row[:i+1], row, r.among.Row(i), 1, float32(penalty))
		default:
			row[i] += float32(penalty)
		}
		for j := max(i-leaf+1, 0); j < i; j++ {
			system.Row(j)[i] = row[j]
		}
	})
	if !invertFactor(r.dev, system) {
		r.dev.Release(system)
		return nil
	}
	moments := cpu.MatrixOf(lists.Convert[float32](of.moments), r.width)
	weights := r.dev.Product(r.dev.Product(moments, system, nil), system.T(), nil)
	return &solution{penalty: penalty, inverse: system, weights: weights}
}

// leftOut returns what a fit without each example would give it, ŷ = y − (y − fit)/(1 − h). Its
// leverage h is ‖L⁻¹φ‖².
func (s *solution) leftOut(dev *cpu.CPU, phi cpu.Matrix, labels []int) [][]float32 {
	scores := rowsOf(dev.Product(phi, s.weights.T(), nil))
	dev.MultiplyHalf(cpu.UpperFactor, phi, s.inverse, func(i int, whitened []float32) {
		h := math.Min(describe.SquaredLength(whitened), 1-1e-6)
		for class, fit := range scores[i] {
			y := 0.0
			if class == labels[i] {
				y = 1
			}
			scores[i][class] = float32(y - (y-float64(fit))/(1-h))
		}
	})
	return scores
}
