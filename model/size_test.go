package model_test

import (
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/graph"
	"github.com/curbench-go/curbench/internal/testenv"
	"github.com/curbench-go/curbench/model"
)

func TestParameterCounts(t *testing.T) {
	shapes := map[string]struct {
		examples data.Examples
		classes  int
		counts   map[string]int
	}{
		"nci1": {graph.NewSet([]int{37}, nil), 2, map[string]int{"gcn": 10_882, "gat": 143_362, "gin": 12_162}},
		"molhiv": {
			graph.NewSet([]int{119, 5, 12, 12, 10, 6, 6, 2, 2}, []int{5, 6, 2}), 2,
			map[string]int{"gcn": 528_302, "gat": 529_802, "gin": 1_885_807},
		},
	}
	dev := testenv.Device(t, 1)
	for dataset, shape := range shapes {
		for name, want := range shape.counts {
			spec, err := model.Lookup(name)
			testenv.Must(t, err)
			plan, err := spec.Plan(t.Context(), model.Task{Dataset: &data.Dataset{Examples: shape.examples}})
			testenv.Must(t, err)
			net, err := plan.Build(dev, shape.classes, 0)
			testenv.Must(t, err)
			if net.Size() != want || spec.CountedOn == dataset && spec.Parameters != want {
				t.Errorf("%s on %s has %d parameters and lists %d, want %d", name, dataset, net.Size(), spec.Parameters, want)
			}
			net.Free()
		}
	}
}
