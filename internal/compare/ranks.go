package compare

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/curbench-go/curbench/metric"
)

// Field is the methods' series on one task, with the same seeds in each.
type Field []Series

// Rank is a method's mean rank, where 1 is the best, with a 95% interval.
// Its ends are undefined if they would be equal.
type Rank struct {
	Mean      float64
	Low, High metric.Value
}

const resamples = 1000

// MeanRanks ranks the methods in each comparison by their mean score, and averages the ranks within each
// dataset and then over the datasets. The interval is a percentile bootstrap that draws the datasets, and
// then each one's seeds.
func MeanRanks(datasets [][]Field) []Rank {
	methods := len(datasets[0][0])
	means := make([]float64, methods)
	average := func(draw func(i, n int) int) []float64 {
		ranks := make([]float64, methods)
		for d := range datasets {
			dataset := datasets[draw(d, len(datasets))]
			for _, scores := range dataset {
				clear(means)
				for s := range scores[0] {
					seed := draw(s, len(scores[0]))
					for m := range means {
						means[m] += float64(scores[m][seed].Value)
					}
				}
				for m := range ranks {
					ranks[m] += rankOf(means[m], means) / float64(len(datasets)*len(dataset))
				}
			}
		}
		return ranks
	}
	stream, draws := rand.New(rand.NewPCG(1, 1)), make([][]float64, methods)
	for range resamples {
		for m, rank := range average(func(_, n int) int { return stream.IntN(n) }) {
			draws[m] = append(draws[m], rank)
		}
	}
	result := make([]Rank, methods)
	for m, mean := range average(func(i, _ int) int { return i }) {
		slices.Sort(draws[m])
		low := stat.Quantile(0.025, stat.Empirical, draws[m], nil)
		high := stat.Quantile(0.975, stat.Empirical, draws[m], nil)
		result[m] = Rank{mean, Undefined, Undefined}
		if high-low > 1e-9 {
			result[m] = Rank{mean, metric.Value(low), metric.Value(high)}
		}
	}
	return result
}

// rankOf gives tied values the mean of their ranks.
func rankOf(value float64, all []float64) float64 {
	rank := 0.5
	for _, other := range all {
		if other > value+1e-12 {
			rank++
		} else if other >= value-1e-12 {
			rank += 0.5
		}
	}
	return rank
}
