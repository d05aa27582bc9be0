package compare

import (
	"math"
	"slices"
)

// Looks says when the scores were looked at, and so which test is valid. Each is wrong at most 5% of
// the time, over all its looks.
type Looks string

// The kinds of looks.
const (
	// Fixed is one look, at a number of seeds that was set beforehand. Its test is Student's.
	Fixed Looks = "fixed"
	// Sequential is a look after each seed, until they decide.
	Sequential Looks = "sequential"
	// Budgeted is Sequential, until a budget of time ends. The clock sets the number of seeds there,
	// and the scores do not, so Student's test is valid too, and needs about a third of the seeds.
	Budgeted Looks = "budgeted"
)

// Budgeted shares alpha out: 1.5% to the sequence, 2.8% to the end of the first budget, and a fifth of
// the share before to each later one, which sums to 0.028/(1 − 0.2) = 3.5%.
const (
	alpha       = 0.05
	alwaysShare = 0.015
	firstShare  = 0.028
	laterFactor = 0.2
)

// shares returns the parts of alpha that the sequential test and Student's have at a number of seeds.
func (r Rule) shares(seeds int) (sequential, student float64) {
	switch r.Looks {
	case Fixed:
		return 0, alpha
	case Sequential:
		return alpha, 0
	}
	if earlier := slices.Index(r.Ends, seeds); earlier >= 0 {
		return alwaysShare, firstShare * math.Pow(laterFactor, float64(earlier))
	}
	return alwaysShare, 0
}

// EndingAt returns the rule after a budget has ended at a number of seeds. Fewer than five are not
// worth a share.
func (r Rule) EndingAt(seeds int) Rule {
	if r.Looks == Budgeted && seeds >= 5 && !slices.Contains(r.Ends, seeds) {
		r.Ends = append(slices.Clip(r.Ends), seeds)
	}
	return r
}

// p returns the two-sided p-value of no gain. It is below alpha where the interval excludes 0.
func (r Rule) p(gain Sample) float64 {
	p := 1.0
	sequential, student := r.shares(gain.N)
	if sequential > 0 {
		p = min(p, alpha/sequential*gain.sequentialP())
	}
	if student > 0 {
		p = min(p, alpha/student*gain.studentP())
	}
	return p
}

// interval returns the 95% interval, or NaN while it has no ends. Gains that are all equal give none
// either, since one of no width would claim certainty.
func (r Rule) interval(gain Sample) (low, high float64) {
	half := math.Inf(1)
	sequential, student := r.shares(gain.N)
	if sequential > 0 {
		half = gain.sequentialHalfWidth(sequential)
	}
	if student > 0 {
		half = min(half, gain.studentHalfWidth(student))
	}
	if math.IsInf(half, 0) || half == 0 {
		return math.NaN(), math.NaN()
	}
	return gain.Mean - half, gain.Mean + half
}
