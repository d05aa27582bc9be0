package metric

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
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
	r := m.resampling(s)
	label := m.weightiestClass(s)
	worse, better := m.Scorer(r.withOneMore(label, false)), m.Scorer(r.withOneMore(label, true))

	const work, fewest, most = 500_000, 400, 2000
	draws := min(max(work/len(r.Labels), fewest), most)
	meanGroup := float64(len(s.Labels)) / floats.Sum(r.pooled)
	stream := rand.New(rand.NewPCG(1, 1))
	lows, highs := make([]float64, draws), make([]float64, draws)
	unitWeights, weights := make([]float64, len(r.pooled)), make([]float64, len(r.Labels)+1)
	for draw := range draws {
		for unit, groups := range r.pooled {
			unitWeights[unit] = distuv.Gamma{Alpha: groups, Beta: 1, Src: stream}.Rand()
		}
		for i, unit := range r.unitOf {
			weights[i] = unitWeights[unit]
		}
		weights[len(r.Labels)] = stream.ExpFloat64() * meanGroup
		lows[draw], _ = worse(weights)
		highs[draw], _ = better(weights)
	}
	slices.Sort(lows)
	slices.Sort(highs)
	return min(lows[draws/40], score), max(highs[draws-1-draws/40], score)
}

// resampling is a sample whose examples come in units, each with one weight in a draw. A unit is a group or,
// for a metric that only counts, all lone examples with one label and one answer. The sum of their
// exponential weights is one draw from a gamma distribution.
type resampling struct {
	Sample
	unitOf []int     // by example
	pooled []float64 // by unit, how many groups it stands for
}

func (m Metric) resampling(s Sample) (r resampling) {
	r.Classes = len(s.count(nil).actual)
	sizes := map[int]int{}
	for _, group := range s.Groups {
		sizes[group]++
	}
	type key struct{ group, label, predicted int }
	units := map[key]int{}
	for i, label := range s.Labels {
		of := key{group: i}
		if s.Groups != nil {
			of.group = s.Groups[i]
		}
		pools := byCounts[m] != nil && sizes[of.group] <= 1
		if pools {
			of = key{-1, label, s.Predicted[i]}
		}
		unit, known := units[of]
		if known && pools {
			r.pooled[unit]++
			continue
		}
		if !known {
			unit = len(r.pooled)
			units[of] = unit
			r.pooled = append(r.pooled, 1)
		}
		r.unitOf = append(r.unitOf, unit)
		r.Labels = append(r.Labels, label)
		r.Predicted = append(r.Predicted, s.Predicted[i])
	}
	r.LogOdds = s.LogOdds // a metric that ranks pools nothing
	return r
}

// weightiestClass is where one more example counts most: the positive class, or else the smallest.
func (m Metric) weightiestClass(s Sample) int {
	if m == F1 || m == AveragePrecision {
		return 1
	}
	sizes := s.count(nil).actual
	smallest := s.Labels[0]
	for class, size := range sizes {
		if size > 0 && size < sizes[smallest] {
			smallest = class
		}
	}
	return smallest
}

// withOneMore answers a wrong example with the class that is farthest from its own.
func (s Sample) withOneMore(label int, right bool) Sample {
	answer := 0
	switch {
	case right:
		answer = label
	case 2*label < s.Classes-1:
		answer = s.Classes - 1
	}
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
