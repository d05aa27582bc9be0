package compare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Cover says which chance an interval allows for.
type Cover string

// The covers.
const (
	// Seeds is the paper's convention, in which the dataset is the benchmark.
	Seeds Cover = "seeds"
	// NewExamples adds the chance in which examples were collected. Own data gets it.
	NewExamples Cover = "new examples"
	// TheseExamples is own data whose runs kept no predictions, or a mean over few datasets. It has the
	// interval of Seeds, and no verdict.
	TheseExamples Cover = "these examples"
)

// Choice says that a comparison's series were picked by their validation scores.
type Choice struct {
	// Among counts the candidates, and Seeds those on which the last of them were ranked.
	Among, Seeds int
	// OnSameSet says that there is no test set, so that the scores are those that chose.
	OnSameSet bool
}

// evidence is a comparison's gain, and what else bears on its verdict.
type evidence struct {
	Sample
	cover Cover
	// labels counts a run's test examples, if the cover is NewExamples.
	labels int
	// useless says that the method does not beat naming the largest class.
	useless bool
}

// enoughDatasets is how many a mean must span for the chance in their examples to be passed over.
const enoughDatasets = 5

// evidence counts the examples' chance for a single pair. A mean over tasks covers the seeds alone.
func (c Comparison) evidence(choice Choice) evidence {
	e := evidence{Sample: c.gain(), cover: Seeds}
	isOwn, datasets := false, map[string]bool{}
	for _, pair := range c {
		isOwn = isOwn || slices.ContainsFunc(pair.Method, func(s Score) bool { return s.HeldOut != nil })
		datasets[pair.Dataset] = true
	}
	if !isOwn || len(datasets) >= enoughDatasets {
		return e
	}
	if len(c) > 1 {
		e.cover = TheseExamples
		return e
	}
	var methods, rivals []*HeldOut
	lead := 0.0
	common := OnCommonSeeds([]Series{c[0].Method, c[0].Rival})
	for i, score := range common[0] {
		method, rival := score.HeldOut, common[1][i].HeldOut
		if method.Known() && rival.Known() && method.sameSet(rival) {
			methods, rivals = append(methods, method), append(rivals, rival)
			lead += float64(score.Value) - method.Largest
		}
	}
	// It takes two seeds to tell whether they share their examples.
	if len(methods) < min(2, e.N) {
		e.cover = TheseExamples
		return e
	}
	e.cover = NewExamples
	if e.N < 2 {
		return e
	}
	first := methods[0]
	e.labels = first.Size
	e.useless = lead < 1e-9

	seen := 0.0 // the share of the examples' chance that the choice could see
	if slices.ContainsFunc(methods, func(h *HeldOut) bool { return !h.sameSet(first) }) {
		ratio := e.addCuts(methods)
		seen = 1 - 1/(1+ratio*float64(choice.Seeds))
	} else {
		e.addTestSet(methods, rivals)
	}
	if choice.OnSameSet {
		seen = 1
	}
	e.shared *= 1 + seen*(choice.luck()-1)
	return e
}

func (h *HeldOut) sameSet(other *HeldOut) bool {
	return h.Set == other.Set && len(h.Shifts) == len(other.Shifts)
}

// luck is the factor on a variance that makes its interval hold for all the candidates at once, by
// Bonferroni's bound, and so for whichever of them suited these examples best.
func (c Choice) luck() float64 {
	z := distuv.UnitNormal.Quantile
	return math.Pow(z(alpha/2/float64(max(c.Among, 1)))/z(alpha/2), 2)
}

// addCuts is for seeds that each cut their own split from the same examples, and so are correlated.
// Nadeau and Bengio (2003) take the mean's variance as (1/seeds + ratio)·SD², where the ratio is
// that of test to training examples.
func (s *Sample) addCuts(runs []*HeldOut) (ratio float64) {
	n, step := float64(len(runs)), 0.0
	for _, h := range runs {
		ratio += float64(h.Size) / float64(h.Trained) / n
		step += h.Step / n
	}
	step *= min(max(ratio, 1/float64(s.N)), 1) // the seeds' test sets together are larger than one
	s.shared = ratio*s.SD*s.SD + step*step
	return ratio
}

// addTestSet is for seeds that share their test set. A gain there has a part that is the seed's, one
// that is the examples', and one of both, and the mean's variance is examples + (seed + both)/seeds.
// The multi-bootstrap of Sellam et al. (2022) draws that sum. Here the seeds' SD² gives seed + both,
// and the jackknife gives examples + both for one seed, and examples + both/seeds for their mean.
func (s *Sample) addTestSet(methods, rivals []*HeldOut) {
	n, blocks := float64(len(methods)), len(methods[0].Shifts)
	mean, shifts := make([]float64, blocks), make([]float64, blocks)
	ofOne, step := 0.0, 0.0
	for seed, method := range methods {
		for b := range shifts {
			shifts[b] = shiftUnit * float64(method.Shifts[b]-rivals[seed].Shifts[b])
		}
		floats.AddScaled(mean, 1/n, shifts)
		ofOne += jackknife(shifts) / n
		step = max(step, method.Step, rivals[seed].Step)
	}
	both := max(ofOne-jackknife(mean), 0) * n / (n - 1)
	s.SD = max(s.SD, math.Sqrt(both)) // a few seeds can agree by chance
	// Two nets that agree on every example may not on the next, so one more counts as a disagreement.
	s.shared = max(ofOne-both, 0) + step*step
	s.freedom = max(float64(blocks-1), 1)
}

// jackknife returns a score's variance, given how it shifts without each block.
func jackknife(shifts []float64) float64 {
	return float64(len(shifts)-1) * stat.PopVariance(shifts, nil)
}
