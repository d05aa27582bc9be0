package compare

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
)

// guessing returns a series of nets that guess, each mostly as the others do. All copies in a group are alike.
func guessing(random *rand.Rand, m metric.Metric, labels []int, copies int) (s Series) {
	habits := make([]float64, len(labels))
	for i := range habits {
		habits[i] = random.NormFloat64()
	}
	for seed := range int64(8) {
		h := store.HeldOut{Sample: metric.Sample{Classes: 2}}
		for i, label := range labels {
			odds := habits[i] + 0.5*random.NormFloat64()
			for range copies {
				h.Rows, h.Groups = append(h.Rows, len(h.Rows)), append(h.Groups, i)
				h.Labels, h.LogOdds = append(h.Labels, label), append(h.LogOdds, odds)
				h.Predicted = append(h.Predicted, metric.Predict([]float32{0, float32(odds)}))
			}
		}
		value, _ := m.Scorer(h.Sample)(nil)
		s = append(s, Score{Seed: seed, Value: metric.Value(value), HeldOut: sumUp(m, h, 100)})
	}
	return s
}

func TestEveryMetricMissesOneTimeInTwenty(t *testing.T) {
	const tables = 200
	random := rand.New(rand.NewPCG(1, 2))
	for _, m := range metric.All() {
		missed := 0.0
		for range tables {
			labels := make([]int, 80)
			for i := range labels {
				labels[i] = random.IntN(2)
			}
			d := Rule{Looks: Fixed}.Decide(Comparison{{Method: guessing(random, m, labels, 3), Rival: guessing(random, m, labels, 3)}})[0]
			if !(d.Low < 0 && d.High > 0) {
				missed++
			}
		}
		t.Logf("%s: %.1f%%", m, 100*missed/tables)
		if missed/tables < 0.01 || missed/tables > 0.09 {
			t.Error("that is out of bounds")
		}
	}
}

func TestTheSequenceHoldsWithASharedError(t *testing.T) {
	const sweeps = 1500
	random := rand.New(rand.NewPCG(1, 2))
	for _, variance := range []float64{0.1, 1, 10} {
		missed := 0.0
		for range sweeps {
			shared := math.Sqrt(variance) * random.NormFloat64()
			var gains []float64
			for len(gains) < 40 {
				gains = append(gains, shared+random.NormFloat64())
				s := Describe(gains)
				s.shared, s.freedom = variance, 1000
				if math.Abs(s.Mean) > s.sequentialHalfWidth(alpha) {
					missed++
					break
				}
			}
		}
		t.Logf("variance %v: %.1f%%", variance, 100*missed/sweeps)
		if missed/sweeps > alpha || missed == 0 {
			t.Error("that is out of bounds")
		}
	}
}
