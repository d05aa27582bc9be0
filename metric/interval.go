package metric

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Interval returns a 95% interval for the score on new examples from the sample's source. It is NaN
// where the score is undefined.
//
// It is a Bayesian bootstrap over the groups (Rubin, 1981). A bootstrap cannot draw what the sample lacks,
// so its lower end is taken with one more group that is answered wrong, and its upper end with one that is
// answered right. For the accuracy on independent examples that is Clopper and Pearson's interval.
func (m Metric) Interval(s Sample) (low, high float64) {
	score, _ := m.Scorer(s)(nil)
	if math.IsNaN(score) {
		return score, score
	}
	const work, fewest, most = 2_000_000, 200, 2000
	draws := min(max(work/len(s.Labels), fewest), most)
	unitOf, units := s.units()
	worse, better := m.Scorer(s.withOneMore(m, false)), m.Scorer(s.withOneMore(m, true))

	stream := rand.New(rand.NewPCG(1, 1))
	lows, highs := make([]float64, draws), make([]float64, draws)
	unitWeights, weights := make([]float64, units), make([]float64, len(unitOf)+1)
	for draw := range draws {
		for unit := range unitWeights {
			unitWeights[unit] = stream.ExpFloat64()
		}
		for i, unit := range unitOf {
			weights[i] = unitWeights[unit]
		}
		weights[len(unitOf)] = stream.ExpFloat64() * float64(len(unitOf)) / float64(units)
		lows[draw], _ = worse(weights)
		highs[draw], _ = better(weights)
	}
	slices.Sort(lows)
	slices.Sort(highs)
	return min(lows[draws/40], score), max(highs[draws-1-draws/40], score)
}

// units numbers the groups from 0, and counts them.
func (s Sample) units() (unitOf []int, count int) {
	numbers := map[int]int{}
	for i := range s.Labels {
		group := i
		if s.Groups != nil {
			group = s.Groups[i]
		}
		if _, known := numbers[group]; !known {
			numbers[group] = len(numbers)
		}
		unitOf = append(unitOf, numbers[group])
	}
	return unitOf, len(numbers)
}

// withOneMore adds an example where it counts most: to the positive class, or else to the smallest.
func (s Sample) withOneMore(m Metric, right bool) Sample {
	sizes := s.count(nil).actual
	label := s.Labels[0]
	for class, size := range sizes {
		if size > 0 && size < sizes[label] {
			label = class
		}
	}
	if m == F1 || m == AveragePrecision {
		label = 1
	}
	answer := label
	if !right {
		answer = 0
		if 2*label < len(sizes)-1 {
			answer = len(sizes) - 1
		}
	}
	s.Classes = len(sizes)
	s.Labels = append(slices.Clip(s.Labels), label)
	s.Predicted = append(slices.Clip(s.Predicted), answer)
	if s.LogOdds != nil {
		odds := math.Inf(-1)
		if answer == 1 {
			odds = math.Inf(1)
		}
		s.LogOdds = append(slices.Clip(s.LogOdds), odds)
	}
	return s
}
