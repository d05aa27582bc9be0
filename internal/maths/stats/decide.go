package stats

import (
	"math"
	"sort"
)

// Test is a two-sided test of a mean of 0. How a sample's size was chosen says which one is valid.
type Test string

// The tests.
const (
	// Fixed is Student's, for a size that was set before any value was seen.
	Fixed Test = "fixed"
	// Sequential is for a sample that grew until it decided.
	Sequential Test = "sequential"
)

const alpha = 0.05

// P returns the test's p-value.
func (t Test) P(s Sample) float64 {
	if t == Sequential {
		return s.SequentialP()
	}
	return s.P()
}

// Interval returns the test's 95% interval, or NaN while it has no ends.
func (t Test) Interval(s Sample) (low, high float64) {
	if t == Fixed {
		return s.Interval()
	}
	low, high = s.SequentialInterval(alpha)
	if math.IsInf(low, 0) {
		return math.NaN(), math.NaN()
	}
	return low, high
}

// Telling reports whether a sample can be tested: its values differ, or enough of them are equal.
func (s Sample) Telling() bool { return s.SD > 0 || s.N >= EnoughEqual }

// The verdicts on a gain.
const (
	Better  = "better"
	Worse   = "worse"
	Unclear = "unclear"
)

// Verdict judges a gain at 5%, by its p-value as corrected for the other tests of its family.
func Verdict(gain Sample, correctedP float64) string {
	switch {
	case math.IsNaN(correctedP) || correctedP >= alpha || !gain.Telling():
		return Unclear
	case gain.Mean > 0:
		return Better
	}
	return Worse
}

// Below reports whether the 95% interval lies wholly below a bound.
func (t Test) Below(s Sample, bound float64) bool {
	s.Mean -= bound
	return s.Telling() && s.Mean < 0 && t.P(s) < alpha
}

// Within reports whether the 95% interval lies wholly between −margin and margin.
func (t Test) Within(s Sample, margin float64) bool {
	s.Mean = math.Abs(s.Mean)
	return t.Below(s, margin)
}

// Needed returns the least larger size at which a sample with the same mean and deviation has a p-value
// below level, or lies Within the margin. It is NaN for a single value, and beyond a million.
func (t Test) Needed(s Sample, level, margin float64) float64 {
	const most = 1_000_000
	if s.N < 2 {
		return math.NaN()
	}
	size := sort.Search(most, func(n int) bool {
		larger := Sample{N: n, Mean: s.Mean, SD: s.SD}
		return n > s.N && (larger.Telling() && t.P(larger) < level || t.Within(larger, margin))
	})
	if size == most {
		return math.NaN()
	}
	return float64(size)
}
