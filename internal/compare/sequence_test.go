package compare

import (
	"math"
	"math/rand/v2"
	"testing"
)

// likelihood integrates the density of normal values over their deviation σ, with the weight 1/σ, for a
// mean of effect·σ.
func likelihood(values []float64, effect float64) (total float64) {
	for logSigma := -6.0; logSigma < 6; logSigma += 0.01 {
		density := 1.0
		for _, x := range values {
			z := x/math.Exp(logSigma) - effect
			density *= math.Exp(-z*z/2 - logSigma)
		}
		total += density
	}
	return total
}

func TestSequentialPIsTheMixtureByNumericalIntegration(t *testing.T) {
	values := []float64{1.2, 0.4, 2.1, 0.9, 1.7, -0.2}
	const step, deviation = 0.02, 2.0
	mixed := 0.0
	for effect := -12.0; effect < 12; effect += step {
		prior := math.Exp(-effect*effect/(2*deviation*deviation)) / (deviation * math.Sqrt(2*math.Pi))
		mixed += prior * step * likelihood(values, effect)
	}
	want := likelihood(values, 0) / mixed
	if got := Describe(values).sequentialP(); math.Abs(got-want) > 1e-6 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheSequentialIntervalEndsWhereTheTestRejects(t *testing.T) {
	sample := Describe([]float64{1.2, 0.4, 2.1, 0.9, 1.7, -0.2})
	low, high := Rule{Looks: Sequential}.interval(sample)
	for _, end := range []float64{low, high} {
		shifted := Sample{N: sample.N, Mean: sample.Mean - end, SD: sample.SD}
		if p := shifted.sequentialP(); math.Abs(p-0.05) > 1e-9 {
			t.Errorf("p is %v at %v", p, end)
		}
	}
	for _, few := range [][]float64{nil, {1}, {1, 1.1, 0.9}, {1, 1, 1, 1}} {
		if half := Describe(few).sequentialHalfWidth(0.05); !math.IsInf(half, 1) {
			t.Errorf("%v give ± %v", few, half)
		}
	}
}

func TestLookingAfterEachValueKeepsTheLevel(t *testing.T) {
	const trials, looks = 2000, 100
	draws := rand.New(rand.NewPCG(1, 2))
	sequential, plain := 0, 0
	for range trials {
		var values []float64
		leastSequential, leastPlain := 1.0, 1.0
		for range looks {
			values = append(values, draws.NormFloat64())
			if sample := Describe(values); sample.N > 1 {
				leastSequential = min(leastSequential, sample.sequentialP())
				leastPlain = min(leastPlain, sample.studentP())
			}
		}
		if leastSequential < 0.05 {
			sequential++
		}
		if leastPlain < 0.05 {
			plain++
		}
	}
	if sequential > trials/20 || plain < trials/4 {
		t.Errorf("of %d trials the sequential test rejects %d, and the plain one %d", trials, sequential, plain)
	}
}
