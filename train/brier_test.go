package train

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestBrierForgivesBeingTooSure(t *testing.T) {
	// Three in four are right, so the best odds are 3:1, and the score (3·2·¼² + 2·¾²)/4.
	for _, sureness := range []float64{0.25, 1, 8} {
		row := []float32{float32(sureness * math.Log(3)), 0}
		if got := brier([][]float32{row, row, row, row}, []int{0, 0, 0, 1}); math.Abs(got-0.375) > 1e-6 {
			t.Errorf("logits that are %v times the best score %v", sureness, got)
		}
	}
}

func TestBrierIsTheLeastOverItsTemperatures(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, scale := range []float64{0.01, 1, 3, 200} {
		var logits [][]float32
		var labels []int
		for i := range 60 {
			row := make([]float32, 3)
			for class := range row {
				row[class] = float32(scale * rng.NormFloat64())
			}
			row[i%3] += float32(scale)
			logits, labels = append(logits, row), append(labels, i%3)
		}
		want := math.Inf(1)
		for power := -4.0; power <= 4; power += 0.25 {
			mean := 0.0
			for i, row := range logits {
				for class, own := range row {
					sum := 0.0
					for _, other := range row {
						sum += math.Exp(math.Exp2(power) * float64(other-own))
					}
					miss := 1 / sum
					if class == labels[i] {
						miss--
					}
					mean += miss * miss / 60
				}
			}
			want = min(want, mean)
		}
		if got := brier(logits, labels); math.Abs(got-want) > 1e-6 {
			t.Errorf("logits of the size %v score %v, not %v", scale, got, want)
		}
	}
}
