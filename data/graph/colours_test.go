package graph

import (
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
)

func TestColoursAndLoopsOfPaths(t *testing.T) {
	set := NewSet([]int{2}, nil)
	for _, labels := range [][]int32{{0, 0, 0, 0, 0}, {0, 0, 1}} {
		var edges []Edge
		for i := range int32(len(labels) - 1) {
			edges = append(edges, Edge{From: i, To: i + 1}, Edge{From: i + 1, To: i})
		}
		if err := set.Add(labels, edges); err != nil {
			t.Fatal(err)
		}
	}
	b := set.Inputs(true, nil).NewBatch().(*Batch)
	b.Load([]int{1, 0}, data.View{})
	for round, want := range [][]int32{
		{0, 0, 1, 0, 0, 0, 0, 0},
		{0, 2, 3, 0, 1, 1, 1, 0},
		{3, 4, 5, 0, 1, 2, 1, 0},
	} {
		got, count := b.Colours(nil, round)
		if !slices.Equal(got, want) || count != int(slices.Max(want))+1 {
			t.Errorf("round %d has %v of %d colours, want %v", round, got, count, want)
		}
	}
	b.Load([]int{1}, data.View{})
	if want := []int32{0, 1, 0, 0, 1, 0, 1}; !slices.Equal(b.EdgeTypes, want) {
		t.Errorf("the edges have the types %v, want %v", b.EdgeTypes, want)
	}
}
