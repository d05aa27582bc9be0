package report

import (
	"testing"

	"github.com/curbench-go/curbench/internal/compare"
)

// predicting gives a run the summary of some predictions, which depends on its method.
func predicting(r *run) {
	shift := 1000 * len(r.Method)
	r.heldOut = &compare.HeldOut{Set: "a", Size: 400, Trained: 100, Largest: 0.4, Step: 0.0025, Shifts: []int{shift, 0, -shift}}
}

func TestOwnDataIsBetterOnlyOnNewExamplesAndAboveTheLargestClass(t *testing.T) {
	for want, change := range map[string]func(*run){
		"up is better than base":                               predicting,
		"Always naming the largest class scores 40":            predicting,
		"(seeds only) <0.001 unclear better on these examples": func(r *run) { r.heldOut = &compare.HeldOut{} },
		"unclear not above the largest class": func(r *run) {
			predicting(r)
			r.heldOut.Largest = 0.65
		},
		"test labels would, where a run has 400": func(r *run) {
			predicting(r)
			r.heldOut.Shifts[0] *= 1000
		},
	} {
		base, up := seeds("d", "base", 0.5, 0.51, 0.5, 0.52, 0.5), seeds("d", "up", 0.6, 0.62, 0.61, 0.6, 0.6)
		r := reportOf(each(append(base, up...), change))
		wantParts(t, written(t, r, "text"), want)
		if r.Undecided() != nil {
			t.Errorf("%s: it asks for seeds", want)
		}
	}
}
