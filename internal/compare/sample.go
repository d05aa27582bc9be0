package compare

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Sample sums up some values.
type Sample struct {
	N int
	// SD divides by N − 1.
	Mean, SD float64

	// shared is the variance of an error that all the values have in common, which more of them do not
	// lessen. freedom is its degrees of freedom, or 0 if it was estimated from SD.
	shared, freedom float64
}

// Describe sums up values.
func Describe(values []float64) Sample {
	s := Sample{N: len(values), Mean: math.NaN(), SD: math.NaN()}
	if s.N > 0 {
		s.Mean = stat.Mean(values, nil)
	}
	if s.N > 1 {
		// Equal differences of scores can differ in their last bits.
		s.SD = stat.StdDev(values, nil)
		if !(s.SD >= 1e-12*max(1, math.Abs(s.Mean))) {
			s.SD = 0
		}
	}
	return s
}

// enoughEqual is how many values that are all equal count as evidence. Fewer are often equal by chance,
// when they are differences of scores on a small test set.
const enoughEqual = 5

// telling reports whether a sample can be tested: its values differ, or enough of them are equal.
func (s Sample) telling() bool { return s.SD > 0 || s.N >= enoughEqual }

// studentHalfWidth is that of the interval of the mean, by Student's t, with a chance of missing.
func (s Sample) studentHalfWidth(miss float64) float64 {
	if s.N < 2 {
		return math.NaN()
	}
	standardError, freedom := s.standardError()
	return student(freedom).Quantile(1-miss/2) * standardError
}

// standardError is that of the mean. Two estimates' degrees of freedom are joined as by Satterthwaite.
func (s Sample) standardError() (_, freedom float64) {
	own := s.SD * s.SD / float64(s.N)
	total := own + s.shared
	freedom = float64(s.N - 1)
	if s.freedom > 0 {
		freedom = total * total / (own*own/freedom + s.shared*s.shared/s.freedom)
	}
	return math.Sqrt(total), freedom
}

// studentP is the two-sided p-value of a mean of 0. For differences that is the paired t-test.
func (s Sample) studentP() float64 {
	standardError, freedom := s.standardError()
	return twoSided(s.Mean, standardError, freedom)
}

// Welch returns the two-sided p-value of equal means, for independent samples with any variances.
// A single value in a has no variance, and is held against that of b: it is Student's prediction interval.
func Welch(a, b Sample) float64 {
	if a.N == 1 {
		return twoSided(a.Mean-b.Mean, b.SD*math.Sqrt(1+1/float64(b.N)), float64(b.N-1))
	}
	u, v := a.SD*a.SD/float64(a.N), b.SD*b.SD/float64(b.N)
	return twoSided(a.Mean-b.Mean, math.Sqrt(u+v), (u+v)*(u+v)/(u*u/float64(a.N-1)+v*v/float64(b.N-1)))
}

func student(freedom float64) distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: freedom} }

func twoSided(difference, standardError, freedom float64) float64 {
	switch {
	case math.IsNaN(standardError) || standardError == 0 && math.Abs(difference) < 1e-12:
		return math.NaN()
	case standardError == 0:
		return 0
	}
	return 2 * student(freedom).Survival(math.Abs(difference)/standardError)
}

// holm adjusts p-values for being tested together. A NaN counts as a test that found nothing, and stays NaN.
func holm(ps []float64) []float64 {
	adjusted, most := slices.Clone(ps), 0.0
	for rank, i := range rising(ps) {
		most = max(most, float64(len(ps)-rank)*ps[i])
		adjusted[i] = min(most, 1)
	}
	return adjusted
}

// benjaminiHochberg adjusts p-values so that, of those below a level, that share is false at most on
// average. It treats a NaN as holm does.
func benjaminiHochberg(ps []float64) []float64 {
	adjusted, least := slices.Clone(ps), 1.0
	for rank, i := range slices.Backward(rising(ps)) {
		least = min(least, float64(len(ps))/float64(rank+1)*ps[i])
		adjusted[i] = least
	}
	return adjusted
}

// rising returns the places of the p-values that are no NaN, the smallest first.
func rising(ps []float64) (order []int) {
	for i, p := range ps {
		if !math.IsNaN(p) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(ps[i], ps[j]) })
	return order
}
