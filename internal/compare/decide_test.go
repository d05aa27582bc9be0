package compare

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestBenjaminiHochberg(t *testing.T) {
	// By rank: 0.01·5/1, 0.03·5/2, 0.04·5/3 and 0.9·5/4, and none above a later one or 1.
	got := benjaminiHochberg([]float64{0.04, math.NaN(), 0.01, 0.9, 0.03})
	defined := []float64{got[0], got[2], got[3], got[4]}
	if !math.IsNaN(got[1]) || !floats.EqualApprox(defined, []float64{0.2 / 3, 0.05, 1, 0.2 / 3}, 1e-12) {
		t.Errorf("got %v", got)
	}
}

func TestNeededIsWhereTheIntervalFirstDecides(t *testing.T) {
	const margin = 0.5
	draws := rand.New(rand.NewPCG(1, 2))
	for _, looks := range []Looks{Fixed, Sequential, Budgeted} {
		rule := Rule{Looks: looks, Margin: margin}
		needed := func(s Sample) float64 {
			return float64(Decision{Seeds: s.N, Finding: TooFewSeeds, rule: rule, gain: s, unclear: 1}.Needed())
		}
		for range 50 {
			s := Sample{N: 3, Mean: draws.NormFloat64(), SD: 0.1 + draws.Float64()}
			grown := s
			for decided := false; !decided; {
				grown.N++
				then := rule.EndingAt(grown.N)
				low, high := then.interval(grown)
				within := low > -margin && high < margin
				if then.withinMargin(grown) != within || then.belowMargin(grown) != (high < margin) {
					t.Errorf("%s: %+v has the interval %v to %v", looks, grown, low, high)
				}
				decided = low > 0 || high < 0 || within
			}
			if got := needed(s); got != float64(grown.N) {
				t.Errorf("%s: %+v needs %d values, not %v", looks, s, grown.N, got)
			}
		}
		if got := needed(Sample{N: 2}); got != enoughEqual {
			t.Errorf("%s: zeros need %v values", looks, got)
		}
	}
}

// The half widths are SciPy's: t.ppf(1 − miss/2, 8)·6/√9, for 2.8% and for 0.56%.
func TestEachBudgetsEndHasASmallerShareOfTheError(t *testing.T) {
	gain := Sample{N: 9, Mean: 0.06, SD: 0.06}
	for _, c := range []struct {
		ends    []int
		half    float64
		verdict string
	}{
		{ends: []int{9}, half: 0.053566, verdict: Better},
		{ends: []int{6, 9}, half: 0.075060, verdict: Unclear},
	} {
		rule := Rule{Looks: Budgeted, Ends: c.ends}
		low, high := rule.interval(gain)
		if !floats.EqualApprox([]float64{low, high}, []float64{0.06 - c.half, 0.06 + c.half}, 1e-5) {
			t.Errorf("after the ends %v the interval is %v to %v", c.ends, low, high)
		}
		if got := verdict(gain, rule.p(gain)); got != c.verdict {
			t.Errorf("after the ends %v the verdict is %s", c.ends, got)
		}
	}
	if low, _ := (Rule{Looks: Budgeted, Ends: []int{6}}).interval(gain); low > 0.06-0.075060 {
		t.Errorf("between two ends the interval starts at %v, as if it were at one", low)
	}
}

func TestGainsAreAveragedOverTasksBeforeSeeds(t *testing.T) {
	flat := Series{{Seed: 1, Value: 0.9}, {Seed: 2, Value: 0.9}, {Seed: 3, Value: 0.9}}
	d := Rule{Looks: Fixed}.Decide(Comparison{
		{Method: Series{{Seed: 1, Value: 0.52}, {Seed: 2, Value: 0.64}, {Seed: 3, Value: 0.76}, {Seed: 4, Value: 0.1}}, Rival: Series{{Seed: 1, Value: 0.5}, {Seed: 2, Value: 0.6}, {Seed: 3, Value: 0.7}, {Seed: 4, Value: 0.8}}},
		{Method: flat, Rival: flat},
	})[0]
	// The seeds' mean gains are 1, 2 and 3 points, and the fourth lacks a task: 2 ± 4.303/√3.
	got := []float64{float64(d.Seeds), float64(d.Gain), float64(d.Low), float64(d.High)}
	if !floats.EqualApprox(got, []float64{3, 0.02, -0.00484, 0.04484}, 1e-5) || d.Verdict != Unclear {
		t.Errorf("got %+v", d)
	}
}
