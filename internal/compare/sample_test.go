package compare

import (
	"maps"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
)

func TestAgainstSciPy(t *testing.T) {
	cases := testenv.Fixture[struct {
		A, B                          []float64
		SD, P, Low, High, Holm, Welch metric.Value
	}](t, "inference")
	check := func(name, what string, got float64, want metric.Value) {
		if math.IsNaN(got) == want.Defined() || math.Abs(got-float64(want)) > 1e-9*math.Abs(got) {
			t.Errorf("%s: %s is %v, want %v", name, what, got, float64(want))
		}
	}
	var ps []float64
	names := slices.Sorted(maps.Keys(cases))
	for _, name := range names {
		c := cases[name]
		gain := Describe(floats.SubTo(make([]float64, len(c.A)), c.A, c.B))
		fixed := Rule{Looks: Fixed}
		low, high := fixed.interval(gain)
		ps = append(ps, fixed.p(gain))
		check(name, "the deviation", Describe(c.A).SD, c.SD)
		check(name, "p", fixed.p(gain), c.P)
		if c.Low == c.High { // SciPy's has no width
			c.Low, c.High = Undefined, Undefined
		}
		check(name, "the lower bound", low, c.Low)
		check(name, "the upper bound", high, c.High)
		check(name, "Welch's p", Welch(Describe(c.A), Describe(c.B)), c.Welch)
	}
	for i, p := range holm(ps) {
		check(names[i], "Holm's p", p, cases[names[i]].Holm)
	}
}

func TestASingleValueIsHeldAgainstTheOthersSpread(t *testing.T) {
	// With four degrees of freedom 2.7764 is Student's 5% point, and the error is 2·√1.2.
	one, five := Describe([]float64{10 + 2.7764*2*math.Sqrt(1.2)}), Sample{N: 5, Mean: 10, SD: 2}
	if p := Welch(one, five); math.Abs(p-0.05) > 1e-5 {
		t.Errorf("p is %v", p)
	}
}
