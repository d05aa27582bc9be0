package train

import (
	"math"
	"slices"
)

// brier returns the mean squared error of the probabilities, at the temperature that makes it least. So a net that
// only grows too sure does not lose by it, as calibration will mend that.
func brier(logits [][]float32, labels []int) float64 {
	least := math.Inf(1)
	var odds []float64
	for step := -16; step <= 16; step++ {
		sharpness := math.Exp2(float64(step) / 4)
		squares := 0.0
		for i, row := range logits {
			top, sum := slices.Max(row), 0.0
			odds = odds[:0]
			for class, logit := range row {
				odds = append(odds, math.Exp(sharpness*float64(logit-top)))
				sum += odds[class]
			}
			odds[labels[i]] -= sum
			for _, miss := range odds {
				squares += miss * miss / (sum * sum)
			}
		}
		least = min(least, squares/float64(len(logits)))
	}
	return least
}
