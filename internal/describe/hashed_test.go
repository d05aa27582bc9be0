package describe

import (
	"slices"
	"testing"

	"github.com/curbench-go/curbench/internal/maths/random"
)

func TestSorted(t *testing.T) {
	for _, n := range []int{0, 1, 300, 2048, 5000} {
		var keys []random.Key
		for i := range n {
			keys = append(keys, random.Seed(1).At(i*i%701))
		}
		if got := Sorted(keys); !slices.Equal(got, slices.Sorted(slices.Values(keys))) {
			t.Errorf("%d keys are not in order", n)
		}
	}
}

func TestHashedFeaturesAreMadeOnce(t *testing.T) {
	calls := 0
	features := Hashed("test", 4, 2, func(vector []float32, row int) {
		calls++
		vector[row], vector[3] = -1, 2
	})
	clear(features.Load([]int{1}))
	got := features.Load([]int{0, 1, 0})
	if calls != 2 || !slices.Equal(got, []float32{-1, 0, 0, 2, 0, -1, 0, 2, -1, 0, 0, 2}) {
		t.Errorf("%d calls gave %v", calls, got)
	}
}
