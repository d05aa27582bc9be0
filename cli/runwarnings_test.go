package cli

import (
	"fmt"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/sweep"
)

func TestASweepWarnsOnceForAllSeeds(t *testing.T) {
	var all runWarnings
	add := func(method string, seed int64, warnings ...string) {
		all.add(sweep.Outcome{
			Config: curbench.Config{Data: "d", Net: "gcn", Method: method, Seed: seed},
			Result: &curbench.Result{RunWarnings: warnings},
		})
	}
	add("spl", 1, `it starved a class: "star"`, "3 labels were wrong")
	add("spl", 2, `it starved a class: "ring"`, "14 labels were wrong")
	add("spl", 3, "it did nothing")
	add("gce", 1, "it did nothing")
	var seeds []int
	for _, w := range all {
		seeds = append(seeds, w.seeds)
	}
	if fmt.Sprint(seeds) != "[2 2 1 1]" {
		t.Errorf("the warnings stand for %v seeds", seeds)
	}
}
