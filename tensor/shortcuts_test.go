package tensor_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/tensor"
)

type operation func(t *tensor.Tape, in []*tensor.Tensor) *tensor.Tensor

// walk returns the value of f on random inputs of the given shapes, its tangent and the gradients.
func walk(dev *tensor.Device, f operation, shapes [][]int) [][]float32 {
	stream := rand.New(rand.NewPCG(1, 2))
	var in []*tensor.Tensor
	for _, shape := range shapes {
		x := dev.Parameter(shape...)
		x.Set(normal(stream, x.Len()))
		in = append(in, x)
	}
	t := dev.NewTape(tensor.Mode{Train: true, Record: true})
	defer t.Release()
	y := f(t, in)
	g := t.Gradient(t.Mean(t.Mul(y, t.Constant(normal(stream, y.Len()), y.Shape()...))))
	results := [][]float32{y.Values(), t.Tangent(y, g).Values()}
	for _, x := range in {
		results = append(results, g.Values(x))
	}
	return results
}

func requireSame(t *testing.T, short, plain operation, shapes ...[]int) {
	t.Helper()
	one, three := testenv.Device(t, 1), testenv.Device(t, 3)
	got := walk(one, short, shapes)
	for i, want := range walk(one, plain, shapes) {
		if !testenv.Near(got[i], want, 1e-4) {
			t.Errorf("%v: result %d differs from that of the plain operations", shapes, i)
		}
	}
	if !slices.EqualFunc(got, walk(three, short, shapes), slices.Equal) {
		t.Errorf("%v: three threads give other bits than one", shapes)
	}
}

func TestConvPool(t *testing.T) {
	cases := []struct{ height, width, in, out, size, stride, pad int }{
		{32, 32, 3, 6, 5, 1, 0},
		{64, 64, 3, 6, 5, 2, 0},
		{14, 14, 6, 16, 5, 1, 0},
		{15, 15, 6, 16, 5, 1, 0},
		{9, 12, 1, 8, 3, 1, 0},
		{12, 9, 2, 3, 3, 1, 0},
		{13, 16, 2, 5, 2, 2, 0},
		{8, 8, 3, 6, 3, 1, 1},
	}
	testenv.EachSet(t, func(t *testing.T) {
		for _, c := range cases {
			short := func(t *tensor.Tape, in []*tensor.Tensor) *tensor.Tensor {
				return t.ConvPool(in[0], in[1], in[2], c.stride, c.pad)
			}
			plain := func(t *tensor.Tape, in []*tensor.Tensor) *tensor.Tensor {
				return t.MaxPool(t.Conv(in[0], in[1], in[2], c.stride, c.pad, true))
			}
			images, weights := []int{9, c.height, c.width, c.in}, []int{c.out, c.in, c.size, c.size}
			requireSame(t, short, plain, images, weights, []int{c.out})
		}
	})
}

func TestBlockLinear(t *testing.T) {
	const rows, groups = 300, 4
	testenv.EachSet(t, func(t *testing.T) {
		for _, c := range []struct{ size, out int }{{32, 256}, {5, 19}} {
			// The second group is empty. whole takes each block to its place in the matrix.
			blocks := tensor.Blocks{Rows: rows, Size: c.size, Start: []int{0}}
			places := make([][]int32, rows*groups)
			for group, every := range []int{1, 0, 3, 70} {
				for row := group; every > 0 && row < rows; row += every {
					places[row*groups+group] = []int32{int32(len(blocks.Row))}
					blocks.Row = append(blocks.Row, int32(row))
				}
				blocks.Start = append(blocks.Start, len(blocks.Row))
			}
			whole := tensor.CSR{Cols: len(blocks.Row), Start: []int32{0}}
			for _, block := range places {
				whole.Index = append(whole.Index, block...)
				whole.Start = append(whole.Start, int32(len(whole.Index)))
			}
			short := func(t *tensor.Tape, in []*tensor.Tensor) *tensor.Tensor {
				return t.Shortcuts().BlockLinear(in[0], in[1], in[2], blocks)
			}
			plain := func(t *tensor.Tape, in []*tensor.Tensor) *tensor.Tensor {
				x := t.Reshape(t.Aggregate(t.Sparse(whole), in[0]), rows, groups*c.size)
				return t.Linear(x, in[1], in[2])
			}
			x, w := []int{len(blocks.Row), c.size}, []int{c.out, groups * c.size}
			requireSame(t, short, plain, x, w, []int{c.out})
		}
	})
}

func TestCountedNorm(t *testing.T) {
	const rows = 600
	var counts []float32
	var repeated []int32
	for row := range rows {
		counts = append(counts, float32(1+row%3))
		repeated = append(repeated, slices.Repeat([]int32{int32(row)}, 1+row%3)...)
	}
	testenv.EachSet(t, func(t *testing.T) {
		for _, cols := range []int{5, 32, 70} {
			running := func(t *tensor.Tape) *tensor.Tensor { return t.Constant(make([]float32, cols), cols) }
			short := func(t *tensor.Tape, in []*tensor.Tensor) *tensor.Tensor {
				y := t.Shortcuts().CountedNorm(in[0], in[1], in[2], running(t), running(t), counts)
				return t.Rows(y, repeated)
			}
			plain := func(t *tensor.Tape, in []*tensor.Tensor) *tensor.Tensor {
				return t.BatchNorm(t.Rows(in[0], repeated), in[1], in[2], running(t), running(t), true)
			}
			requireSame(t, short, plain, []int{rows, cols}, []int{cols}, []int{cols})
		}
	})
}
