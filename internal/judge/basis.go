package judge

import (
	"context"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/headroom"
	"github.com/curbench-go/curbench/tensor"
)

// basis maps an example x to φ = (L⁻¹k, 1), where k holds the kernel between x and each landmark, and
// LLᵀ is that among the landmarks (Nyström's method). Ridge regression on φ is kernel ridge regression
// with an intercept: in full if every example is a landmark, and otherwise within their span.
//
// A linear judge with no more features than landmarks takes φ = (x, 1). So either kind solves on the
// smaller of the examples and the features.
type basis struct {
	dev      *tensor.Device
	tape     *tensor.Tape // holds the constants
	kind     Kind
	features describe.Features
	width    int // of φ

	// These centre the landmarks, and bring their mean squared length to 1.
	mean  []float32
	scale float32

	// These are nil for φ = (x, 1).
	landmarks, halves *tensor.Tensor // halves is −‖z‖²/2 of each
	inverse           *tensor.Tensor
}

// basis draws at most so many landmarks from the seats, without a look at their labels.
func (s *seating) basis(dev *tensor.Device, features describe.Features, most int) (*basis, error) {
	order := s.key.Rand().Perm(len(s.rows))
	rows := order[:min(most, len(order))]
	for i, id := range rows {
		rows[i] = s.rows[id]
	}
	width := features.Width
	headroom.Require(4*2*int64(len(rows)+chunk)*int64(width), 0)
	b := &basis{dev: dev, tape: dev.NewTape(tensor.Mode{}), kind: s.kind, features: features}
	values := features.Load(rows)
	b.measure(values)
	if s.kind == Linear && width <= len(rows) {
		b.width = width + 1
		return b, nil
	}

	b.width = len(rows) + 1
	halves := b.standardise(values)
	b.landmarks = b.tape.Constant(values, len(rows), width)
	b.halves = b.tape.Constant(halves, len(rows))
	among := b.kernel(b.tape, b.landmarks, halves).Values()
	// The jitter keeps copies among the landmarks, and rounding, from making the matrix singular.
	for _, jitter := range []float32{1e-3, 1e-2, 1e-1, 1} {
		matrix := slices.Clone(among)
		for i := range rows {
			matrix[i*len(rows)+i] += jitter
		}
		b.inverse = inverseFactor(dev, b.tape, matrix, len(rows))
		if b.inverse != nil {
			return b, nil
		}
	}
	b.release()
	return nil, errSingular
}

func (b *basis) release() { b.tape.Release() }

func (b *basis) measure(values []float32) {
	width := b.features.Width
	n := float64(len(values) / width)
	sums := make([]float64, width)
	for row := range slices.Chunk(values, width) {
		for j, value := range row {
			sums[j] += float64(value)
		}
	}
	b.mean = make([]float32, width)
	for j, sum := range sums {
		b.mean[j] = float32(sum / n)
	}
	variance := 0.0
	for row := range slices.Chunk(values, width) {
		for j, value := range row {
			deviation := float64(value - b.mean[j])
			variance += deviation * deviation / n
		}
	}
	b.scale = 1
	if variance > 1e-12 {
		b.scale = float32(1 / math.Sqrt(variance))
	}
}

// standardise works in place, and returns −‖x‖²/2 of each row.
func (b *basis) standardise(values []float32) (halves []float32) {
	for row := range slices.Chunk(values, b.features.Width) {
		for j := range row {
			row[j] = (row[j] - b.mean[j]) * b.scale
		}
		halves = append(halves, float32(-describe.SquaredLength(row)/2))
	}
	return halves
}

// kernel returns x·z or exp(−‖x − z‖²/2), for each row x and landmark z.
func (b *basis) kernel(tape *tensor.Tape, x *tensor.Tensor, halves []float32) *tensor.Tensor {
	if b.kind == Linear {
		return tape.Linear(x, b.landmarks, nil)
	}
	exponents := tape.Linear(x, b.landmarks, b.halves).Values()
	m := b.landmarks.Dim(0)
	for i, half := range halves {
		row := exponents[i*m:][:m]
		for j, value := range row {
			row[j] = min(max(value+half, -20), 0) // smaller kernels would bring slow, denormal products
		}
	}
	return tape.Exp(tape.Constant(exponents, len(halves), m))
}

// each visits φ of some rows, a chunk at a time. The chunk starts at rows[first].
func (b *basis) each(
	ctx context.Context, rows []int, visit func(tape *tensor.Tape, phi *tensor.Tensor, first int),
) error {
	for first := 0; first < len(rows); first += chunk {
		if err := ctx.Err(); err != nil {
			return err
		}
		n := min(chunk, len(rows)-first)
		values := b.features.Load(rows[first:][:n])
		halves := b.standardise(values)
		tape := b.dev.NewTape(tensor.Mode{})
		x := tape.Constant(values, n, b.features.Width)
		if b.landmarks != nil {
			x = tape.Linear(b.kernel(tape, x, halves), b.inverse, nil)
		}
		ones := tape.Constant(slices.Repeat([]float32{1}, n), n, 1)
		visit(tape, tape.Concat(1, x, ones), first)
		tape.Release()
	}
	return nil
}
