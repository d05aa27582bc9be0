package compare

import (
	"math"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/metric"
)

// entrantOf has one seed and a rival at 0. A gain that is NaN stands for a task that has not run.
func entrantOf(gains ...float64) (e Entrant) {
	for _, gain := range gains {
		e = append(e, Pair{Method: Series{{Value: metric.Value(gain)}}, Rival: Series{{}}})
	}
	return e
}

func TestOrderGoesBySharedTasks(t *testing.T) {
	none := math.NaN()
	for name, c := range map[string]struct {
		gains [][]float64
		want  []int
	}{
		"the same tasks":    {[][]float64{{1, 1}, {9, -3}, {2, 2}}, []int{1, 2, 0}},
		"an easy task":      {[][]float64{{8, none}, {10, 1}, {7, 2}}, []int{1, 0, 2}},
		"a hard task":       {[][]float64{{10, 1}, {none, 2}}, []int{1, 0}},
		"nothing in common": {[][]float64{{1, none}, {none, 2}}, []int{1, 0}},
	} {
		var all []Entrant
		for _, gains := range c.gains {
			all = append(all, entrantOf(gains...))
		}
		order := Order(all)
		if !slices.Equal(order, c.want) {
			t.Errorf("%s: the order is %v, want %v", name, order, c.want)
		}
		for i := range order[1:] {
			if all[order[i]].Lead(all[order[i+1]]) < 0 {
				t.Errorf("%s: in %v, place %d trails the next", name, order, i)
			}
		}
	}
}

func TestTasksWithoutACommonSeedHaveAMeanAndNoInterval(t *testing.T) {
	on := func(seed int64, gain metric.Value) Pair {
		return Pair{
			Method: Series{{Seed: seed, Value: gain}, {Seed: seed + 1, Value: 3 * gain}},
			Rival:  Series{{Seed: seed}, {Seed: seed + 1}},
		}
	}
	d := Rule{Looks: Fixed}.Decide(Comparison{on(0, 0.01), on(5, 0.02)})[0]
	if Points(d.Gain) != "+3.0" || d.Low.Defined() || d.Verdict != Unclear {
		t.Errorf("the decision is %+v", d)
	}
}
