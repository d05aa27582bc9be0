package survey_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/curbench-go/curbench/internal/maths/survey"
)

func TestOneStratumHasWilsonsInterval(t *testing.T) {
	// Its ends are the shares p from which 0.2 lies 2.24 standard errors away.
	for size, left := range map[int]float64{1e9: 1, 200: 0.5} {
		e := survey.Mean(survey.Stratum{Size: size, Known: 100, Sum: 20})
		for _, p := range e.Range {
			if z := math.Abs(p-0.2) / math.Sqrt(p*(1-p)/100*left); math.Abs(z-2.24) > 1e-6 || *e.Value != 0.2 {
				t.Errorf("of %d: %v in %v", size, *e.Value, *e.Range)
			}
		}
	}
}

func TestFewValuesGiveNoEstimateUnlessTheyAreAll(t *testing.T) {
	if e := survey.Mean(survey.Stratum{Size: 10, Known: 9, Sum: 3}); e.Value != nil || e.Range != nil {
		t.Errorf("%v", *e.Range)
	}
	e := survey.Mean(survey.Stratum{Size: 3, Known: 3, Sum: 3}, survey.Stratum{}, survey.Stratum{Size: 1, Unknown: 1})
	if *e.Range != [2]float64{0.75, 1} {
		t.Errorf("%v", *e.Range)
	}
}

func TestSmallSharesAreCovered(t *testing.T) {
	for _, n := range []int{10, 30, 87, 300} {
		for p := 0.0005; p < 0.5; p *= 1.05 {
			covered := 0.0
			for count := range n + 1 {
				e := survey.Mean(survey.Stratum{Size: 1e9, Known: n, Sum: float64(count)})
				if e.Range[0] <= p && p <= e.Range[1] {
					covered += distuv.Binomial{N: float64(n), P: p}.Prob(float64(count))
				}
			}
			if covered < 0.95 {
				t.Errorf("%d draws cover %.4f with the probability %.3f", n, p, covered)
			}
		}
	}
}

func TestManyUnevenClassesAreCovered(t *testing.T) {
	const classes, samples = 77, 500
	stream := rand.New(rand.NewPCG(1, 2))
	sizes, recalls, truth := make([]float64, classes), make([]float64, classes), 0.0
	for class := range classes { // the rare ones are the hard ones
		sizes[class], recalls[class] = 1/float64(class+5), 0.95-0.01*float64(class)
		truth += recalls[class] / classes
	}
	draw := distuv.NewCategorical(sizes, stream)
	for _, n := range []int{50, 200, 2000} {
		covered := 0
		for range samples {
			drawn := make([]survey.Stratum, classes)
			for range n {
				class := int(draw.Rand())
				drawn[class].Add(distuv.Bernoulli{P: recalls[class], Src: stream}.Rand())
			}
			if e := survey.Balanced(drawn, 1); e.Range[0] <= truth && truth <= e.Range[1] {
				covered++
			}
		}
		if covered < 0.95*samples {
			t.Errorf("%d draws cover it in %d of %d samples", n, covered, samples)
		}
	}
}
