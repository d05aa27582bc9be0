package compare

import (
	"cmp"
	"math"
	"slices"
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

// The findings, which say what is known where the verdict is Unclear.
const (
	LikelyBetter = "likely better" // found at a false discovery rate of 5%
	LikelyWorse  = "likely worse"
	NoGain       = "no gain" // the interval lies below the margin
	TooFewSeeds  = "too few seeds"
	TooFewLabels = "too few test labels" // no number of seeds would decide

	// These are answers, and those above leave the verdict open.
	NoDifference = "no real difference" // the interval lies within the margin
	Useless      = "not above the largest class"
	// These three stand for Better, Worse and NoDifference, where the cover is TheseExamples.
	BetterHere = "better on these examples"
	WorseHere  = "worse on these examples"
	SameHere   = "same on these examples"
)

// IsOpen reports whether more seeds or test labels could turn a finding into an answer.
func IsOpen(finding string) bool {
	return slices.Contains([]string{LikelyBetter, LikelyWorse, NoGain, TooFewSeeds, TooFewLabels}, finding)
}

// Rule is what gains are held to.
type Rule struct {
	Looks Looks
	// Ends holds the number of seeds at the end of each budget, for Budgeted.
	Ends []int
	// Margin is the largest gain or loss that is no real difference.
	Margin float64
	Choice Choice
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
	Cover            Cover
	// Labels counts a run's test examples, if the cover is NewExamples.
	Labels int

	rule Rule
	gain Sample
	// unclear counts the verdicts of its family that are.
	unclear int
}

// Decide tests comparisons as one family, with Holm's correction.
func (r Rule) Decide(family ...Comparison) []Decision {
	all, ps := make([]evidence, len(family)), make([]float64, len(family))
	for i, c := range family {
		all[i] = c.evidence(r.Choice)
		ps[i] = r.p(all[i].Sample)
	}
	holmPs, discoveryRates := holm(ps), benjaminiHochberg(ps)
	decisions := make([]Decision, len(family))
	unclear := 0
	for i, e := range all {
		gain := e.Sample
		low, high := r.interval(gain)
		decisions[i] = Decision{
			Seeds:   gain.N,
			Gain:    metric.Value(gain.Mean),
			Low:     metric.Value(low),
			High:    metric.Value(high),
			P:       metric.Value(ps[i]),
			HolmP:   metric.Value(holmPs[i]),
			Verdict: verdict(gain, holmPs[i]),
			Cover:   e.cover,
			Labels:  e.labels,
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
		decisions[i].qualify(all[i])
	}
	return decisions
}

// qualify takes back what the evidence does not bear out.
func (d *Decision) qualify(e evidence) {
	outcome := cmp.Or(d.Finding, d.Verdict)
	here := map[string]string{Better: BetterHere, Worse: WorseHere, NoDifference: SameHere}[outcome]
	switch {
	case e.cover == TheseExamples && here != "":
		d.Verdict, d.Finding = Unclear, here
	case e.useless && (outcome == Better || outcome == LikelyBetter):
		d.Verdict, d.Finding = Unclear, Useless
	case outcome == TooFewSeeds && d.LabelsNeeded().Defined():
		d.Finding = TooFewLabels
	}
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

// countless is more seeds, or times the labels, than anyone has.
const countless = 1_000_000

// decidedAt reports whether a gain would be decided with some number of seeds, if it is the next to be.
func (d Decision) decidedAt(seeds int, gain Sample) bool {
	rule := d.rule.EndingAt(seeds)
	gain.N = seeds
	return verdict(gain, float64(d.unclear)*rule.p(gain)) != Unclear || rule.withinMargin(gain)
}

// Needed returns the number of seeds that would end an open finding, if the gain and its spread stayed
// as they are. It is undefined for a single seed, and where no number would.
func (d Decision) Needed() metric.Value {
	if !IsOpen(d.Finding) || d.Seeds < 2 {
		return Undefined
	}
	seeds := sort.Search(countless, func(n int) bool { return n > d.Seeds && d.decidedAt(n, d.gain) })
	if seeds == countless {
		return Undefined
	}
	return metric.Value(seeds)
}

// LabelsNeeded is undefined unless more test labels would end an open finding, and no number of seeds
// would. It returns about how many, with seeds that grow in proportion, if the gain stayed as it is.
func (d Decision) LabelsNeeded() metric.Value {
	if !IsOpen(d.Finding) || d.gain.shared == 0 || d.decidedAt(countless, d.gain) {
		return Undefined
	}
	for times := 1.2; times < countless; times *= 1.2 {
		gain := d.gain
		gain.shared /= times
		if d.decidedAt(int(times*float64(d.Seeds))+1, gain) {
			labels := times * float64(d.Labels)
			unit := max(math.Pow(10, math.Floor(math.Log10(labels))-1), 1) // for two digits
			return metric.Value(unit * math.Ceil(labels/unit))
		}
	}
	return Undefined
}

// WantsSeeds reports whether a finding is open, and more seeds have a fair chance to end it. They have
// none if countless seeds would not, even where they moved the gain by the seeds' standard error.
func (d Decision) WantsSeeds() bool {
	if !IsOpen(d.Finding) || d.gain.shared == 0 || d.Seeds < enoughEqual {
		return IsOpen(d.Finding)
	}
	reach := d.gain.SD / math.Sqrt(float64(d.Seeds))
	larger, smaller := d.gain, d.gain
	larger.Mean = math.Abs(d.gain.Mean) + reach
	smaller.Mean = max(math.Abs(d.gain.Mean)-reach, 0)
	return d.decidedAt(countless, larger) || d.decidedAt(countless, smaller)
}
