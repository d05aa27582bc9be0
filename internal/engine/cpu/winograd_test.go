package cpu

import (
	"testing"

	"github.com/curbench-go/curbench/internal/engine/simd"
)

func TestWeightKernelsAgreeWithTheirMatrices(t *testing.T) {
	for _, kernels := range simd.Sets() {
		byProducts := *kernels
		byProducts.Weights = nil
		c := New(kernels, 1)
		const depth = 5
		size := depth * kernels.Panel
		packed := floats(normal(c, taps*size))
		for i := range 2 * points {
			line, turned := i/2, i%2 == 1
			got, want := make([]float32, points*size), make([]float32, points*size)
			(&worker{k: kernels}).transformWeights(rowMajor(got, size), line, packed, depth, turned)
			(&worker{k: &byProducts}).transformWeights(rowMajor(want, size), line, packed, depth, turned)
			if distance := relativeError(got, want); !(distance < 3e-7) {
				t.Errorf("%s is off by %.2g in line %d, turned: %v", kernels.Name, distance, line, turned)
			}
		}
		c.Close()
	}
}
