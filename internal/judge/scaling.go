package judge

import (
	"math"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/cpu"
)

// scaling centres some examples, and brings their mean squared length to 1.
type scaling struct {
	mean  []float32
	scale float32
}

func scalingOf(dev *cpu.CPU, x cpu.Matrix) scaling {
	s := scaling{mean: meanOf(dev, x), scale: 1}
	squares := make([]float64, x.Cols)
	dev.Share(x.Cols, func(lo, hi int) {
		mean, squares := s.mean[lo:hi], squares[lo:hi]
		for i := range x.Rows {
			for j, value := range x.Row(i)[lo:hi] {
				deviation := float64(value - mean[j])
				squares[j] += deviation * deviation
			}
		}
	})
	variance := 0.0
	for _, sum := range squares {
		variance += sum / float64(x.Rows)
	}
	if variance > 1e-12 {
		s.scale = float32(1 / math.Sqrt(variance))
	}
	return s
}

// meanOf returns the mean row.
func meanOf(dev *cpu.CPU, x cpu.Matrix) []float32 {
	sums := make([]float64, x.Cols)
	dev.Share(x.Cols, func(lo, hi int) {
		for i := range x.Rows {
			addScaled(sums[lo:hi], 1, x.Row(i)[lo:])
		}
	})
	mean := make([]float32, x.Cols)
	for j, sum := range sums {
		mean[j] = float32(sum / float64(x.Rows))
	}
	return mean
}

// standardise works in place, and returns −‖x‖²/2 of each row.
func (s scaling) standardise(dev *cpu.CPU, x cpu.Matrix) (halves []float32) {
	halves = make([]float32, x.Rows)
	k := dev.Kernels()
	dev.EachRow(x, func(i int, row []float32) {
		k.Axpby(row, row, s.mean, 1, -1)
		k.Scale(row, row, s.scale, 0)
		halves[i] = float32(-describe.SquaredLength(row) / 2)
	})
	return halves
}
