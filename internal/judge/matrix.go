package judge

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
)

// inverseFactor returns L⁻¹ for the square matrix A = LLᵀ, on a tape, or nil if A is not positive
// definite.
func inverseFactor(dev *tensor.Device, on *tensor.Tape, a []float32, n int) *tensor.Tensor {
	scratch := dev.NewTape(tensor.Mode{})
	defer scratch.Release()
	inverse := invertByHalves(scratch, scratch.Constant(a, n, n))
	if inverse == nil {
		return nil
	}
	return on.Constant(inverse.Values(), n, n)
}

// invertByHalves leaves nearly all the work to our products, which are far faster than gonum's.
// With W = L⁻¹ in four blocks, L₂₁ = A₂₁W₁₁ᵀ, W₂₂ comes from A₂₂ − L₂₁L₂₁ᵀ, and W₂₁ = −W₂₂L₂₁W₁₁.
func invertByHalves(t *tensor.Tape, a *tensor.Tensor) *tensor.Tensor {
	const small = 64 // gonum starts no goroutine for so few rows
	n := a.Dim(0)
	if n <= small {
		return invertSmall(t, a)
	}
	half := n / 2
	upper, lower := t.Slice(a, 0, 0, half), t.Slice(a, 0, half, n)
	w11 := invertByHalves(t, t.Slice(upper, 1, 0, half))
	if w11 == nil {
		return nil
	}
	l21 := t.Linear(t.Slice(lower, 1, 0, half), w11, nil)
	minusL21 := t.Affine(l21, -1, 0)
	w22 := invertByHalves(t, t.Add(t.Slice(lower, 1, half, n), t.Linear(minusL21, l21, nil)))
	if w22 == nil {
		return nil
	}
	w21 := t.MatMul(w22, t.MatMul(minusL21, w11, nil), nil)
	zeros := t.Constant(make([]float32, half*(n-half)), half, n-half)
	return t.Concat(0, t.Concat(1, w11, zeros), t.Concat(1, w21, w22))
}

func invertSmall(t *tensor.Tape, a *tensor.Tensor) *tensor.Tensor {
	n := a.Dim(0)
	var cholesky mat.Cholesky
	if !cholesky.Factorize(mat.NewSymDense(n, lists.Convert[float64](a.Values()))) {
		return nil
	}
	var factor, inverse mat.TriDense
	cholesky.LTo(&factor)
	if inverse.InverseTri(&factor) != nil {
		return nil
	}
	return t.Constant(lists.Convert[float32](inverse.RawTriangular().Data), n, n)
}

func rowsOf(x *tensor.Tensor) [][]float32 {
	return slices.Collect(slices.Chunk(x.Values(), x.Dim(-1)))
}
