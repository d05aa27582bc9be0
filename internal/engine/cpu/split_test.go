package cpu

import (
	"testing"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

func TestTallProductsAgreeWithPlainSums(t *testing.T) {
	for _, kernels := range simd.Sets() {
		c := New(kernels, 3)
		for _, size := range [][2]int{{257, 515}, {1281, 103}, {50, 2700}} {
			m, n, k := 2*blockRows+53, size[0], size[1]
			y, a, b, bias := c.Alloc(m*n), normal(c, m*k), normal(c, n*k), normal(c, n)
			c.MatMul(y, a, b, device.MatMul{M: m, N: n, K: k, TransB: true, Bias: bias})
			var got, want []float32
			for at := 0; at < m*n; at += 7 {
				sum, column := float64(floats(bias)[at%n]), row(floats(b), at%n, k)
				for i, value := range row(floats(a), at/n, k) {
					sum += float64(value) * float64(column[i])
				}
				got = append(got, floats(y)[at])
				want = append(want, float32(sum))
			}
			if distance := relativeError(got, want); !(distance < 1e-6) {
				t.Errorf("%s is off by %.2g at %v", kernels.Name, distance, size)
			}
		}
		c.Close()
	}
}
