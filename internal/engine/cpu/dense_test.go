package cpu

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/internal/engine/simd"
)

func TestHalfProductsHaveTheBitsOfWholeOnes(t *testing.T) {
	stream := rand.New(rand.NewPCG(1, 2))
	drawn := func(rows, cols int, has func(i, j int) bool) Matrix {
		m := MatrixOf(make([]float32, rows*cols), cols)
		for i := range m.data {
			if has(i/cols, i%cols) {
				m.data[i] = stream.Float32() - 0.5
			}
		}
		return m
	}
	all := func(_, _ int) bool { return true }
	for _, kernels := range simd.Sets() {
		c := New(kernels, 2)
		defer c.Close()
		for _, n := range []int{70, 331} {
			upper, x := drawn(n, n, func(i, j int) bool { return i <= j }), drawn(n, 101, all)
			y := drawn(300, n, all)
			for half, factors := range map[Half][2]Matrix{
				UpperFactor: {x.T(), upper}, LowerFactor: {y, upper.T()}, LowerResult: {y.T(), y},
			} {
				want := c.Product(factors[0], factors[1], nil)
				agrees := make([]bool, want.Rows)
				c.MultiplyHalf(half, factors[0], factors[1], func(i int, row []float32) {
					if half == LowerResult {
						row = row[:i+1]
					}
					agrees[i] = slices.Equal(row, want.Row(i)[:len(row)])
				})
				if i := slices.Index(agrees, false); i >= 0 {
					t.Errorf("%s, half %d of %d columns: row %d differs", kernels.Name, half, n, i)
				}
			}
		}
	}
}
