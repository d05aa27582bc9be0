package compare

import "math"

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
	return math.Sqrt(variance * (n + mixture) * (1 - root) / room)
}
