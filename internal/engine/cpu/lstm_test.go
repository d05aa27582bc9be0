package cpu

import (
	"slices"
	"testing"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

// statesAndGradient runs an LSTM over sequences of unequal length, forward and back.
func statesAndGradient(kernels *simd.Set, hidden int, reverse bool) (states, gradient []float32) {
	c := New(kernels, 2)
	defer c.Close()
	start := []int32{0, 1, 6, 8, 15, 18, 22, 31, 33}
	cells := int(start[len(start)-1]) * hidden
	p := device.LSTM{
		Start: start, Hidden: hidden, Reverse: reverse,
		Weights: normal(c, 4*hidden*hidden), Gates: c.Alloc(4 * cells), Cells: c.Alloc(cells),
	}
	c.Scale(p.Weights, p.Weights, 0.1, 0)
	h, dz := c.Alloc(cells), c.Alloc(4*cells)
	c.LSTM(h, normal(c, 4*cells), p)
	c.LSTMGrad(dz, normal(c, cells), p)
	return slices.Clone(floats(h)), slices.Clone(floats(dz))
}

func TestFusedCellsAgreeWithThePlainKernels(t *testing.T) {
	sets := simd.Sets()
	for _, hidden := range []int{16, 48, 128} {
		for _, reverse := range []bool{false, true} {
			wantStates, wantGradient := statesAndGradient(sets[len(sets)-1], hidden, reverse)
			for _, kernels := range sets[:len(sets)-1] {
				states, gradient := statesAndGradient(kernels, hidden, reverse)
				distance := max(relativeError(states, wantStates), relativeError(gradient, wantGradient))
				if !(distance < 2e-6) {
					t.Errorf("%s is off by %.2g with %d units", kernels.Name, distance, hidden)
				}
			}
		}
	}
}
