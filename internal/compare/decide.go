package compare

import (
	"cmp"
	"math"
	"sort"

	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/metric"
)

// The verdicts. A gain that is shown to differ from 0 is Better or Worse, however small it is.
const (
	Better  = "better"
	Worse   = "worse"
	Unclear = "unclear"
)

// The findings, which say what is known where the verdict is Unclear. All but the first leave it open.
const (
	NoDifference = "no real difference" // the interval lies within the margin
	LikelyBetter = "likely better"      // found at a false discovery rate of 5%
	LikelyWorse  = "likely worse"
	NoGain       = "no gain" // the interval lies below the margin
	TooFewSeeds  = "too few seeds"
)

// IsOpen reports whether more seeds could turn a finding into an answer.
func IsOpen(finding string) bool { return finding != "" && finding != NoDifference }

// Rule is what gains are held to.
type Rule struct {
	Looks Looks
	// Ends holds the number of seeds at the end of each budget, for Budgeted.
	Ends []int
	// Margin is the largest gain or loss that is no real difference.
	Margin float64
}

// CheckMargin returns a user's margin, or for 0 the default of one point.
func CheckMargin(margin float64) (float64, error) {
	if !(margin >= 0 && margin < 1) {
		return 0, usage.Errorf("the margin is a fraction between 0 and 1, as 0.01 for one point, not %v", margin)
	}
	return cmp.Or(margin, 0.01), nil
}

// Decision is what is known of one gain.
type Decision struct {
	// Seeds counts those that all its series have.
	Seeds int
	// Low and High are the ends of the 95% interval, which is not corrected for the family.
	Gain, Low, High  metric.Value
	P, HolmP         metric.Value
	Verdict, Finding string

	rule Rule
	gain Sample
	// unclear counts the verdicts of its family that are.
	unclear int
}

// Decide tests comparisons as one family, with Holm's correction.
func (r Rule) Decide(family ...Comparison) []Decision {
	gains, ps := make([]Sample, len(family)), make([]float64, len(family))
	for i, c := range family {
		gains[i] = c.gain()
		ps[i] = r.p(gains[i])
	}
	holmPs, discoveryRates := holm(ps), benjaminiHochberg(ps)
	decisions := make([]Decision, len(family))
	unclear := 0
	for i, gain := range gains {
		low, high := r.interval(gain)
		decisions[i] = Decision{
			Seeds:   gain.N,
			Gain:    metric.Value(gain.Mean),
			Low:     metric.Value(low),
			High:    metric.Value(high),
			P:       metric.Value(ps[i]),
			HolmP:   metric.Value(holmPs[i]),
			Verdict: verdict(gain, holmPs[i]),
			rule:    r,
			gain:    gain,
		}
		if decisions[i].Verdict == Unclear {
			decisions[i].Finding = r.finding(gain, discoveryRates[i])
			unclear++
		}
	}
	for i := range decisions {
		decisions[i].unclear = unclear
	}
	return decisions
}

func verdict(gain Sample, correctedP float64) string {
	switch {
	case math.IsNaN(correctedP) || correctedP >= alpha || !gain.telling():
		return Unclear
	case gain.Mean > 0:
		return Better
	}
	return Worse
}

func (r Rule) finding(gain Sample, discoveryRate float64) string {
	likely := verdict(gain, discoveryRate)
	switch {
	case r.withinMargin(gain):
		return NoDifference
	case likely == Better:
		return LikelyBetter
	case likely == Worse:
		return LikelyWorse
	case r.belowMargin(gain):
		return NoGain
	}
	return TooFewSeeds
}

func (r Rule) belowMargin(gain Sample) bool {
	gain.Mean -= r.Margin
	return verdict(gain, r.p(gain)) == Worse
}

func (r Rule) withinMargin(gain Sample) bool {
	gain.Mean = math.Abs(gain.Mean)
	return r.belowMargin(gain)
}

// Needed returns the number of seeds that would end an open finding, if the gain and its spread stayed
// as they are. It is undefined for a single seed, and beyond a million.
func (d Decision) Needed() metric.Value {
	const most = 1_000_000
	if !IsOpen(d.Finding) || d.Seeds < 2 {
		return Undefined
	}
	seeds := sort.Search(most, func(n int) bool {
		rule, gain := d.rule.EndingAt(n), Sample{N: n, Mean: d.gain.Mean, SD: d.gain.SD}
		holmP := float64(d.unclear) * rule.p(gain) // if it is the next to be decided
		return n > d.Seeds && (verdict(gain, holmP) != Unclear || rule.withinMargin(gain))
	})
	if seeds == most {
		return Undefined
	}
	return metric.Value(seeds)
}
