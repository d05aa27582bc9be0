package graph

import (
	"encoding/binary"
	"io"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/maths/random"
)

// FixedFeatures counts each graph's Weisfeiler-Lehman subtrees (Shervashidze et al., JMLR 2011). They are
// not scaled to one length, since a graph's size often tells of its class.
func (s *Set) FixedFeatures([]int) describe.Features {
	const width, depth = 2048, 3
	inputs := s.Inputs(false, nil)
	kinds := len(s.NodeKinds)
	features := describe.Hashed("Weisfeiler-Lehman subtrees", width, s.Len(), func(vector []float32, row int) {
		batch := inputs.NewBatch().(*Batch)
		batch.Load([]int{row}, data.View{})
		colours := make([]random.Key, batch.Edges.Cols)
		for node := range colours {
			for _, value := range batch.Nodes[node*kinds:][:kinds] {
				colours[node] = colours[node].At(int(value))
			}
		}
		all := colours
		for range depth {
			colours = refine(batch, colours)
			all = append(all, colours...)
		}
		describe.AddHashed(vector, describe.Sorted(all), func(random.Key) float64 { return 1 })
	})
	if s.attributes != nil {
		features.Warnings = []string{"the judge does not read node attributes"}
	}
	return features
}

// refine hashes each node's colour with those of its neighbours and their edges, in any order.
func refine(b *Batch, colours []random.Key) []random.Key {
	next := make([]random.Key, len(colours))
	for node, colour := range colours {
		var around random.Key
		for e := b.Edges.Start[node]; e < b.Edges.Start[node+1]; e++ {
			around += colours[b.Edges.Index[e]].At(int(b.EdgeTypes[e]))
		}
		next[node] = colour.At(int(around))
	}
	return next
}

// Surface takes two graphs for copies if they have the same subtrees, however their nodes are numbered.
func (s *Set) Surface(rows []int) describe.Surface {
	if s.attributes != nil {
		return describe.Surface{Untold: "no copies are looked for among graphs with node attributes"}
	}
	subtrees := s.FixedFeatures(rows)
	return describe.SurfaceOf(subtrees, func(w io.Writer, row int) {
		_ = binary.Write(w, binary.LittleEndian, subtrees.Load([]int{row}))
	})
}

// Previews gives each graph's first nodes.
func (s *Set) Previews(rows []int, _ describe.Each) ([]describe.Preview, error) {
	batch := s.Inputs(false, nil).NewBatch().(*Batch)
	previews := make([]describe.Preview, len(rows))
	for i, row := range rows {
		batch.Load([]int{row}, data.View{})
		previews[i].Graph = drawingOf(batch)
	}
	return previews, nil
}

// drawingOf takes a batch of one graph.
func drawingOf(b *Batch) *describe.Drawing {
	const mostNodes, mostEdges = 120, 600
	d := &describe.Drawing{Nodes: b.Edges.Cols, Edges: [][2]int32{}}
	features := len(b.Nodes) / d.Nodes
	seen := map[[2]int32]bool{}
	for node := range int32(min(d.Nodes, mostNodes)) {
		d.Kinds = append(d.Kinds, b.Nodes[int(node)*features])
		for _, other := range b.Edges.Index[b.Edges.Start[node]:b.Edges.Start[node+1]] {
			edge := [2]int32{min(node, other), max(node, other)}
			if other < mostNodes && !seen[edge] && len(d.Edges) < mostEdges {
				seen[edge] = true
				d.Edges = append(d.Edges, edge)
			}
		}
	}
	return d
}
