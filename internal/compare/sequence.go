package compare

import (
	"cmp"
	"math"
	"sort"
)

// A t-test that is repeated after each new value finds a difference sooner or later, even where there is
// none. The two functions here hold for all sizes of a sample at once, so one may add values until they
// decide. Both come from the Gaussian mixture martingale of Wang and Ramdas, "Anytime-valid t-tests and
// confidence sequences for Gaussian means with unknown variance" (arXiv:2310.03722):
//
//	evidence = √(c/(n + c)) · (1 − (Σx)²/((n + c)·Σx²))^(−n/2)
//
// For normal values with a mean of 0, it ever reaches 1/α with a probability of α at most.

// mixture is c. The evidence grows fastest for a mean of about 1/√c = 2 standard deviations, which is
// the size that a few seeds can show. Any c is valid.
const mixture = 0.25

// sequentialP returns a two-sided p-value of a mean of 0 that stays valid when it decides whether to go on.
func (s Sample) sequentialP() float64 {
	if s.shared > 0 {
		return s.leastExcludingLevel()
	}
	n := float64(s.N)
	sum := n * s.Mean
	squares := (n-1)*s.SD*s.SD + n*s.Mean*s.Mean
	if s.N < 2 || squares == 0 {
		return math.NaN()
	}
	unexplained := 1 - sum*sum/((n+mixture)*squares)
	evidence := math.Sqrt(mixture/(n+mixture)) * math.Pow(unexplained, -n/2)
	return min(1/evidence, 1)
}

// sequentialHalfWidth is that of the means that sequentialP does not reject at a level. It is infinite
// while the sample is too small: at 5%, below four values.
func (s Sample) sequentialHalfWidth(level float64) float64 {
	n := float64(s.N)
	root := math.Pow(level*level*mixture/(n+mixture), 1/n)
	room := root*(n+mixture) - mixture
	if !s.telling() || room <= 0 {
		return math.Inf(1)
	}
	variance := s.SD * s.SD * (n - 1) / n
	half := math.Sqrt(variance * (n + mixture) * (1 - root) / room)
	if s.shared == 0 {
		return half
	}
	t := student(cmp.Or(s.freedom, n-1)).Quantile(1 - sharedLevel*level/2)
	return math.Hypot(half, t*math.Sqrt(s.shared))
}

// An error that all values share is drawn once, however often one looks, so it needs no sequence. But
// it is all that is left in the end, and with the whole level it would leave none for earlier looks.
// The sum is not exact: a simulation in the tests holds it to its level.
const sharedLevel = 0.6

// leastExcludingLevel finds the p-value that has no formula, to a part in a thousand.
func (s Sample) leastExcludingLevel() float64 {
	const steps, perStep = 1 << 15, 0.001
	level := func(i int) float64 { return math.Exp(-perStep * float64(i)) }
	holding := sort.Search(steps, func(i int) bool { return s.sequentialHalfWidth(level(i)) >= math.Abs(s.Mean) })
	return level(max(holding-1, 0))
}
