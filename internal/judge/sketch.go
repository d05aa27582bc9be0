package judge

import (
	"context"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/headroom"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
)

const (
	sketchWidth  = 64
	sketchSample = 4096 // examples on which the directions are found
	sketchPasses = 3
)

// sketch is a few numbers for each example, from which its likeness to others follows.
type sketch struct {
	values []float32 // one example's after another
	width  int
	// isLinear says that the likeness is x·z. Otherwise it is exp(−‖x − z‖²).
	isLinear bool
}

// sketchOf keeps the directions in which the features vary most, which it finds by subspace iteration.
//
// Counts of words are sketched as topics: two texts are alike if they share words with the same other texts,
// x·XᵀX·z, since short ones seldom share a word with each other.
func (t Task) sketchOf(ctx context.Context, dev *tensor.Device, features describe.Features) (sketch, error) {
	key := t.Key.For("sketch")
	rows := lists.Pick(t.Rows, key.Rand().Perm(len(t.Rows))[:min(len(t.Rows), sketchSample)])
	s := sketch{width: min(sketchWidth, features.Width, len(rows)), isLinear: features.BesideNet}
	headroom.Require(4*(2*int64(len(rows))*int64(features.Width)+int64(len(t.Rows)*s.width)), 0)
	b := &basis{dev: dev, tape: dev.NewTape(tensor.Mode{}), features: features}
	defer b.release()
	values := features.Load(rows)
	b.measure(values)
	b.standardise(values)
	sample := b.tape.Constant(values, len(rows), features.Width)

	stream, start := key.For("start").Rand(), make([]float32, s.width*features.Width)
	for i := range start {
		start[i] = float32(stream.NormFloat64())
	}
	directions := b.tape.Constant(start, s.width, features.Width)
	for pass := 1; pass <= sketchPasses; pass++ {
		directions = b.tape.MatMul(orthonormal(dev, b.tape, b.tape.Linear(directions, sample, nil)), sample, nil)
		if pass < sketchPasses || !s.isLinear {
			directions = orthonormal(dev, b.tape, directions)
		}
	}
	err := b.each(ctx, t.Rows, func(tape *tensor.Tape, phi *tensor.Tensor, _ int) {
		x := tape.Slice(phi, 1, 0, features.Width)
		s.values = append(s.values, tape.Linear(x, directions, nil).Values()...)
	})
	s.normalise()
	return s, err
}

// orthonormal returns rows with the same span. Those that add nothing to it come out as nearly 0.
func orthonormal(dev *tensor.Device, tape *tensor.Tape, rows *tensor.Tensor) *tensor.Tensor {
	n := rows.Dim(0)
	gram := tape.Linear(rows, rows, nil).Values()
	jitter := 1e-5*slices.Max(gram) + 1e-12
	for i := range n {
		gram[i*n+i] += jitter
	}
	inverse := inverseFactor(dev, tape, gram, n)
	if inverse == nil { // rounding has beaten the jitter, and the next pass will do
		return tape.Affine(rows, 1/math.Sqrt(float64(slices.Max(gram))), 0)
	}
	return tape.MatMul(inverse, rows, nil)
}

// normalise gives each topic the length 1, and any other sketch that on average.
func (s sketch) normalise() {
	if s.isLinear {
		for row := range slices.Chunk(s.values, s.width) {
			describe.ToUnitLength(row)
		}
		return
	}
	describe.ToUnitLength(s.values)
	root := float32(math.Sqrt(float64(len(s.values) / s.width)))
	for i := range s.values {
		s.values[i] *= root
	}
}

// likeness returns a row for each of some places, and a column for each of some others.
func (s sketch) likeness(tape *tensor.Tape, places, others []int) *tensor.Tensor {
	if s.isLinear {
		return tape.Linear(s.gather(tape, places, nil), s.gather(tape, others, nil), nil)
	}
	// With these two more numbers, a product is x·z − ‖x‖²/2 − ‖z‖²/2.
	x := s.gather(tape, places, func(half float32) []float32 { return []float32{-half, 1} })
	z := s.gather(tape, others, func(half float32) []float32 { return []float32{1, -half} })
	// Below e⁻²⁰ the products would be slow, denormal ones.
	return tape.Exp(tape.Affine(tape.ReLU(tape.Affine(tape.Linear(x, z, nil), 2, 20)), 1, -20))
}

// gather returns some examples' rows. more, unless nil, extends each, given half its squared length.
func (s sketch) gather(tape *tensor.Tape, places []int, more func(half float32) []float32) *tensor.Tensor {
	var values []float32
	for _, i := range places {
		row := s.values[i*s.width:][:s.width]
		values = append(values, row...)
		if more != nil {
			values = append(values, more(float32(describe.SquaredLength(row)/2))...)
		}
	}
	return tape.Constant(values, len(places), len(values)/len(places))
}
