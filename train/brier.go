package train

import (
	"math"
	"slices"
)

// brier returns the mean squared error of the probabilities, at the temperature that makes it least. So a net that
// only grows too sure does not lose by it, as calibration will mend that.
func brier(logits [][]float32, labels []int) float64 {
	const reach, octave = 16, 4 // the logits are multiplied by 2^(step/octave), from step −reach to reach
	var squares [2*reach + 1]float64
	odds := make([]float64, len(logits[0]))
	for first := range octave {
		sharpness := math.Exp2(float64(first-reach) / octave)
		for i, row := range logits {
			top := slices.Max(row)
			for class, logit := range row {
				odds[class] = math.Exp(sharpness * float64(logit-top))
			}
			for step := first; step < len(squares); step += octave {
				squares[step] += squaredError(odds, labels[i])
				sharpen(odds)
			}
		}
	}
	return slices.Min(squares[:]) / float64(len(logits))
}

func squaredError(odds []float64, label int) float64 {
	var others, squares float64
	for class, odd := range odds {
		if class != label {
			others += odd
			squares += odd * odd
		}
	}
	sum := others + odds[label]
	return (squares + others*others) / (sum * sum)
}

// sharpen gives the odds of twice the logits. The least become 0, since denormal numbers are slow.
func sharpen(odds []float64) {
	for class, odd := range odds {
		if odd < 1e-50 {
			odd = 0
		}
		odds[class] = odd * odd
	}
}
