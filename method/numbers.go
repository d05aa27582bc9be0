package method

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// ceil and floor round a share of n, and take a product such as 100·0.07 for the whole number that
// it is.
func ceil(n int, share float64) int  { return int(math.Ceil(float64(n)*share - 1e-9)) }
func floor(n int, share float64) int { return int(math.Floor(float64(n)*share + 1e-9)) }

// lowest returns the positions of the k lowest values. Equal ones keep their order.
func lowest(values []float64, k int) []int {
	positions := make([]int, len(values))
	floats.ArgsortStable(slices.Clone(values), positions)
	return positions[:k]
}

// softmax returns that of logits divided by a temperature.
func softmax(logits []float32, temperature float64) []float64 {
	top := float64(slices.Max(logits))
	p := make([]float64, len(logits))
	for j, logit := range logits {
		p[j] = math.Exp((float64(logit) - top) / temperature)
	}
	floats.Scale(1/floats.Sum(p), p)
	return p
}

// toMeanOne scales values of at least 0, in place, so that their mean is 1. It reports false if all
// are 0.
func toMeanOne(values []float64) bool {
	sum := floats.Sum(values)
	if sum <= 0 || math.IsNaN(sum) {
		return false
	}
	for i := range values {
		values[i] = values[i] / sum * float64(len(values))
	}
	return true
}

// logitRows copies each example's logits from the device.
func logitRows(step *train.Step) [][]float32 {
	return slices.Collect(slices.Chunk(step.Logits.Values(), step.Logits.Dim(-1)))
}

// column copies a value for each example to the device.
func column(t *tensor.Tape, values []float64) *tensor.Tensor {
	return t.Constant(lists.Convert[float32](values), len(values), 1)
}
