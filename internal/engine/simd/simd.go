// Package simd holds the single-threaded inner loops of the CPU device: one plain Go version of each,
// and generated assembly for each instruction set.
//
// The assembly checks no bounds. The first slice gives a kernel's length, and the others must be at
// least as long. An element-wise kernel's destination may be one of its sources.
package simd

import (
	"fmt"
	"os"
	"strings"
)

//go:generate go run -C gen . ..

// Set is all kernels for one instruction set.
type Set struct {
	Name string
	Products

	Gather func(*Rows)
	// GatherHeads is Gather with consecutive weights for each entry, one for each head's share of the columns.
	// It may change r.
	GatherHeads func(r *Rows, heads int)
	// Scatter is Gather's transpose: it adds row i of Src, times each of its entries' weights, to
	// their rows of Dst, which may overlap. It ignores Add.
	Scatter func(*Rows)
	// GatherLines, which always adds, and ScatterLines are for the patches of an image.
	GatherLines, ScatterLines Lines
	// CopyRows copies a rows×cols block between matrices with the given row strides.
	CopyRows func(dst, src []float32, rows, cols, dstStride, srcStride int)
	// AddRows is CopyRows that adds. The rows of dst may overlap.
	AddRows func(dst, src []float32, rows, cols, dstStride, srcStride int)
	// Pool takes the largest of each 2×2 pixels of two lines that lie line floats apart. PoolGrad hands each value
	// of d to the first of the largest, and zeros to the others.
	Pool     func(dst, x []float32, windows, channels, line int)
	PoolGrad func(d, dst, x []float32, windows, channels, line int)
	// PoolChoice is Pool that also says which of the four pixels is the first of the largest, from 0 to 3.
	PoolChoice func(dst, choice, x []float32, windows, channels, line int)
	// PoolPlanes is nil where Product and PoolChoice do its work.
	PoolPlanes func(*Planes)
	// ListChosen lists the values of dy that are not zero in weight, and in index their pixels: the
	// window's plus its chosen corner's. It returns their number. The length of dy is a multiple of 8.
	ListChosen func(dy, choice, weight []float32, index, windows []int32, corners *Corners) int

	Axpby   func(dst, x, y []float32, a, b float32) // a·x + b·y
	Scale   func(dst, x []float32, a, b float32)    // a·x + b
	Mul     func(dst, x, y []float32)               // x·y
	MulAdd  func(dst, x, y, z []float32)            // x·y + z
	AddReLU func(dst, x, y []float32)               // max(x + y, 0)
	Exp     func(dst, x []float32, a, b float32)    // exp(a·x + b)

	// Each activation's Grad multiplies d by its derivative, given its output y or its input x.
	Leaky        func(dst, x []float32, slope float32)
	LeakyGrad    func(dst, d, y []float32, slope float32)
	ELU          func(dst, x []float32)
	ELUGrad      func(dst, d, y []float32)
	Tanh         func(dst, x []float32)
	TanhGrad     func(dst, d, y []float32)
	Sigmoid      func(dst, x []float32)
	SigmoidGrad  func(dst, d, y []float32)
	GELU         func(dst, x []float32)
	GELUGrad     func(dst, d, x []float32)
	GELUTanh     func(dst, x []float32)
	GELUTanhGrad func(dst, d, x []float32)

	// Dropout zeroes x[i] where a 24-bit hash of (first + i, key) is below cut, and scales the rest.
	Dropout func(dst, x []float32, first, key, cut uint32, scale float32)
	// Adam does m ← m + rate1·(g − m); v ← v + rate2·(g² − v);
	// p ← decay·p − step·m/(√v·unbias + eps).
	Adam func(p, m, v, g []float32, rate1, rate2, decay, step, unbias, eps float32)

	Sum       func(x []float32) float32
	Max       func(x []float32) float32
	Dot       func(x, y []float32) float32
	Deviation func(x []float32, mean float32) float32 // Σ(x − mean)²
	// Dots sets dst[i] to the product of row i of x and of y, which have cols columns.
	Dots func(dst, x, y []float32, cols int)

	// The column kernels take matrices, then vectors with one value for each column.
	ColumnSum func(x, sum []float32)                            // sum += Σ x
	ColumnDot func(x, y, xMean, yMean, sum []float32)           // sum += Σ (x − xMean)(y − yMean)
	Affine    func(dst, x, mean, a, b []float32, floor float32) // max((x − mean)·a + b, floor)
	NormGrad  func(dst, d, x, mean, a, b, c []float32)          // a·d + b·(x − mean) + c

	// These column kernels end with n, a count for each row.
	CountedSum      func(x, sum, n []float32)                   // sum += Σ n·x
	CountedSquares  func(x, mean, sum, n []float32)             // sum += Σ n·(x − mean)²
	CountedNormGrad func(dst, d, x, mean, a, b, c, n []float32) // a·d + n·(b·(x − mean) + c)

	// The segment kernels take the maximum or the sum of each column over the rows from start[i] to
	// start[i+1] − 1, and set those rows.
	LessMax func(dst, x []float32, start []int32, cols int)    // x − max x
	OverSum func(dst, x []float32, start []int32, cols int)    // x/Σ x
	LessDot func(dst, x, y []float32, start []int32, cols int) // x − Σ x·y
}

// Rows describes a sparse product: row i of Dst is the sum, over e from Start[i] to Start[i+1], of
// Weight[e·WeightStride] times row Index[e] of Src.
type Rows struct {
	Dst, Src, Weight []float32
	Start, Index     []int32

	Cols                               int
	DstStride, SrcStride, WeightStride int
	Add                                bool // add to what Dst holds
}

// byHeads does GatherHeads with a pass for each head. It uses r up.
func byHeads(gather func(*Rows), r *Rows, heads int) {
	r.Cols /= heads
	gather(r)
	for range heads - 1 {
		r.Dst, r.Src = r.Dst[r.Cols:], r.Src[r.Cols:]
		r.Weight = r.Weight[min(1, len(r.Weight)):]
		gather(r)
	}
}

// Lines is a sparse product whose rows have several lines of r.Cols floats. Those of a row that an
// entry names lie apart floats apart, and those of the other matrix follow one another. It uses r up.
type Lines func(r *Rows, lines, apart int)

func gatherByLines(gather func(*Rows)) Lines {
	return func(r *Rows, lines, apart int) {
		r.Add = true
		gather(r)
		for range lines - 1 {
			r.Dst, r.Src = r.Dst[r.Cols:], r.Src[apart:]
			gather(r)
		}
	}
}

func scatterByLines(scatter func(*Rows)) Lines {
	return func(r *Rows, lines, apart int) {
		scatter(r)
		for range lines - 1 {
			r.Dst, r.Src = r.Dst[apart:], r.Src[r.Cols:]
			scatter(r)
		}
	}
}

// Sets returns the sets that this processor can run, the fastest first and the plain one last.
func Sets() []*Set { return append(native(), &plain) }

// Choose returns the set that $CURBENCH_SIMD names, or else the fastest.
func Choose() (*Set, error) {
	want := os.Getenv("CURBENCH_SIMD")
	var names []string
	for _, set := range Sets() {
		if want == "" || strings.EqualFold(want, set.Name) {
			return set, nil
		}
		names = append(names, set.Name)
	}
	return nil, fmt.Errorf("CURBENCH_SIMD is %q, but this processor runs only %s", want, strings.Join(names, ", "))
}
