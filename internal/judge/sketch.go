package judge

import (
	"context"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/cpu"
	"github.com/curbench-go/curbench/internal/engine/headroom"
	"github.com/curbench-go/curbench/internal/maths/lists"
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
func (t Task) sketchOf(ctx context.Context, dev *cpu.CPU, features describe.Features) (sketch, error) {
	key := t.Key.For("sketch")
	rows := lists.Pick(t.Rows, key.Rand().Perm(len(t.Rows))[:min(len(t.Rows), sketchSample)])
	s := sketch{width: min(sketchWidth, features.Width, len(rows)), isLinear: features.BesideNet}
	headroom.Require(4*int64(len(t.Rows)*s.width), 0)
	sample := load(dev, features, rows)
	defer dev.Release(sample)
	scaled := scalingOf(dev, sample)
	scaled.standardise(dev, sample)

	stream, start := key.For("start").Rand(), make([]float32, s.width*features.Width)
	for i := range start {
		start[i] = float32(stream.NormFloat64())
	}
	directions := cpu.MatrixOf(start, features.Width)
	for pass := 1; pass <= sketchPasses; pass++ {
		directions = dev.Product(orthonormal(dev, dev.Product(directions, sample.T(), nil)), sample, nil)
		if pass < sketchPasses || !s.isLinear {
			directions = orthonormal(dev, directions)
		}
	}
	s.values = make([]float32, len(t.Rows)*s.width)
	for first := 0; first < len(t.Rows); first += chunk {
		if err := ctx.Err(); err != nil {
			return s, err
		}
		x := sample.Part(0, 0, min(chunk, len(t.Rows)-first), features.Width) // its memory is free now
		loadInto(dev, x, features, t.Rows[first:][:x.Rows])
		scaled.standardise(dev, x)
		dev.Multiply(s.matrix().Part(first, 0, x.Rows, s.width), x, directions.T(), nil)
	}
	s.normalise()
	return s, nil
}

func (s sketch) matrix() cpu.Matrix { return cpu.MatrixOf(s.values, s.width) }

// orthonormal returns rows with the same span. Those that add nothing to it come out as nearly 0.
func orthonormal(dev *cpu.CPU, rows cpu.Matrix) cpu.Matrix {
	gram := dev.Product(rows, rows.T(), nil)
	largest := slices.Max(slices.Concat(rowsOf(gram)...))
	for i := range gram.Rows {
		gram.Row(i)[i] += 1e-5*largest + 1e-12
	}
	if invertFactor(dev, gram) {
		return dev.Product(gram.T(), rows, nil)
	}
	// Rounding has beaten the jitter, and the next pass will do.
	dev.EachRow(rows, func(_ int, row []float32) {
		dev.Kernels().Scale(row, row, float32(1/math.Sqrt(float64(largest))), 0)
	})
	return rows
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

// gather returns some examples' rows, and −‖x‖²/2 of each.
func (s sketch) gather(places []int) (x cpu.Matrix, halves []float32) {
	x = cpu.MatrixOf(make([]float32, len(places)*s.width), s.width)
	for at, i := range places {
		copy(x.Row(at), s.values[i*s.width:])
		halves = append(halves, float32(-describe.SquaredLength(x.Row(at))/2))
	}
	return x, halves
}

// likeness returns a function that sets a row for each of some places, with a column for each of the others.
func (s sketch) likeness(dev *cpu.CPU, others []int) func(dst cpu.Matrix, places []int) {
	z, bias := s.gather(others)
	return func(dst cpu.Matrix, places []int) {
		x, halves := s.gather(places)
		if s.isLinear {
			dev.Multiply(dst, x, z.T(), nil)
			return
		}
		dev.Multiply(dst, x, z.T(), bias)
		dev.EachRow(dst, func(i int, row []float32) { dev.Kernels().Exp(row, row, 2, 2*halves[i]) })
	}
}
