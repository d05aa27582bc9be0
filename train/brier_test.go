package train

import (
	"math"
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
