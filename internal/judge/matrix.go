package judge

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/cpu"
	"github.com/curbench-go/curbench/internal/engine/simd"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
)

func (t Task) open() (*cpu.CPU, error) {
	kernels, err := simd.Choose()
	if err != nil {
		return nil, err
	}
	return cpu.New(kernels, cmp.Or(t.Threads, tensor.Cores())), nil
}

// leaf is the size of the blocks that gonum inverts. It starts no goroutine for so few rows.
const leaf = 64

// invertFactor replaces the symmetric A = LLᵀ with U = L⁻ᵀ, so that A⁻¹ = UUᵀ. It reports whether A is positive
// definite. Above the diagonal it reads only the first leaf − 1 elements of a row.
//
// Nearly all the work is in our products, which are far faster than gonum's. In four blocks, L₂₁ = A₂₁U₁₁, U₂₂ comes
// from A₂₂ − L₂₁L₂₁ᵀ, and U₁₂ = −(L₂₁U₁₁ᵀ)ᵀU₂₂.
func invertFactor(dev *cpu.CPU, a cpu.Matrix) bool {
	if a.Rows <= leaf {
		return invertLeaf(a)
	}
	half, rest := a.Rows/2, a.Rows-a.Rows/2
	a11, a12 := a.Part(0, 0, half, half), a.Part(0, half, half, rest)
	a21, a22 := a.Part(half, 0, rest, half), a.Part(half, half, rest, rest)
	if !invertFactor(dev, a11) {
		return false
	}
	whiten(dev, a21, a11)
	dev.MultiplyHalf(cpu.LowerResult, a21, a21.T(), func(i int, row []float32) {
		lower := a22.Row(i)[:i+1]
		dev.Kernels().Axpby(lower, lower, row, 1, -1)
		for j := max(i-leaf+1, 0); j < i; j++ {
			a22.Row(j)[i] -= row[j]
		}
	})
	if !invertFactor(dev, a22) {
		return false
	}
	dev.MultiplyHalf(cpu.LowerFactor, a21, a11.T(), func(i int, row []float32) {
		dev.Kernels().Scale(a21.Row(i), row, -1, 0)
	})
	dev.MultiplyHalf(cpu.UpperFactor, a21.T(), a22, func(i int, row []float32) { copy(a12.Row(i), row) })
	dev.EachRow(a21, func(_ int, row []float32) { clear(row) })
	return true
}

func invertLeaf(a cpu.Matrix) bool {
	var cholesky mat.Cholesky
	if !cholesky.Factorize(mat.NewSymDense(a.Rows, lists.Convert[float64](slices.Concat(rowsOf(a)...)))) {
		return false
	}
	var factor, inverse mat.TriDense
	cholesky.LTo(&factor)
	if inverse.InverseTri(&factor) != nil {
		return false
	}
	for i, row := range rowsOf(a) {
		for j := range row {
			row[j] = float32(inverse.At(j, i))
		}
	}
	return true
}

// whiten replaces x with xU, for the U of invertFactor.
func whiten(dev *cpu.CPU, x, inverse cpu.Matrix) {
	dev.MultiplyHalf(cpu.UpperFactor, x, inverse, func(i int, row []float32) { copy(x.Row(i), row) })
}

// rowsOf copies no number.
func rowsOf(x cpu.Matrix) [][]float32 {
	rows := make([][]float32, x.Rows)
	for i := range rows {
		rows[i] = x.Row(i)
	}
	return rows
}

// piece is how many examples a thread loads at once.
const piece = 32

// inPieces shares n examples among the threads.
func inPieces(dev *cpu.CPU, n int, visit func(first, count int)) {
	dev.Share((n+piece-1)/piece, func(lo, hi int) {
		for first := lo * piece; first < min(hi*piece, n); first += piece {
			visit(first, min(piece, n-first))
		}
	})
}

// load returns a matrix that must be released.
func load(dev *cpu.CPU, features describe.Features, rows []int) cpu.Matrix {
	x := dev.NewMatrix(len(rows), features.Width)
	loadInto(dev, x, features, rows)
	return x
}

func loadInto(dev *cpu.CPU, dst cpu.Matrix, features describe.Features, rows []int) {
	inPieces(dev, len(rows), func(first, count int) {
		fill(dst.Part(first, 0, count, dst.Cols), features, rows[first:])
	})
}

// fill gives dst the features of the first rows, on the caller's thread.
func fill(dst cpu.Matrix, features describe.Features, rows []int) {
	for i := range dst.Rows {
		clear(dst.Row(i))
	}
	values, stride := dst.Strided()
	features.Fill(values, stride, rows[:dst.Rows])
}
