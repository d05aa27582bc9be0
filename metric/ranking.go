package metric

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// spearman keeps the examples' ranks as they are, whatever their weights.
func spearman(s Sample) Scorer {
	labels, predicted := ranks(s.Labels), ranks(s.Predicted)
	return func(weights []float64) (float64, error) {
		if slices.Min(labels) == slices.Max(labels) || slices.Min(predicted) == slices.Max(predicted) {
			return math.NaN(), undefined(Spearman, oneClass)
		}
		return stat.Correlation(labels, predicted, weights), nil
	}
}

// ranks counts from 1, and gives equal values the mean of their ranks.
func ranks(values []int) []float64 {
	result := make([]float64, len(values))
	below := 0
	for _, equals := range tied(values) {
		for _, i := range equals {
			result[i] = float64(2*below+len(equals)+1) / 2
		}
		below += len(equals)
	}
	return result
}

// tied lists the places of equal values together, from the lowest to the highest.
func tied[T cmp.Ordered](values []T) (ties [][]int) {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	for first := 0; first < len(order); {
		end := first + 1
		for end < len(order) && values[order[end]] == values[order[first]] {
			end++
		}
		ties = append(ties, order[first:end])
		first = end
	}
	return ties
}

// ranking is examples in the order of their scores.
type ranking struct {
	positive []bool
	ties     [][]int
}

func newRanking(positive []bool, scores []float64) ranking { return ranking{positive, tied(scores)} }

// weigh sums the weights of the positive and of the negative ones among some examples.
func (r ranking) weigh(examples []int, weights []float64) (positive, negative float64) {
	for _, i := range examples {
		if r.positive[i] {
			positive += weightOf(weights, i)
		} else {
			negative += weightOf(weights, i)
		}
	}
	return positive, negative
}

// AUC returns the area under the ROC curve: the chance that a positive example scores above a
// negative one, with ties counted as half.
func AUC(positive []bool, scores []float64) (float64, error) {
	return newRanking(positive, scores).auc(nil)
}

func (r ranking) auc(weights []float64) (float64, error) {
	var positives, negatives, pairs float64
	for _, equals := range r.ties {
		positive, negative := r.weigh(equals, weights)
		pairs += positive * (negatives + negative/2)
		positives += positive
		negatives += negative
	}
	if positives == 0 || negatives == 0 {
		return math.NaN(), undefined(ROCAUC, "the labels are all of one class")
	}
	return pairs / (positives * negatives), nil
}

func (r ranking) averagePrecision(weights []float64) (float64, error) {
	var found, taken, sum float64
	for _, equals := range slices.Backward(r.ties) {
		positive, negative := r.weigh(equals, weights)
		found += positive
		taken += positive + negative
		if positive > 0 {
			sum += positive * found / taken
		}
	}
	if found == 0 {
		return math.NaN(), undefined(AveragePrecision, "no example is of the positive class")
	}
	return sum / found, nil
}
