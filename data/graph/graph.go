// Package graph reads the graph datasets, and joins graphs into batches.
package graph

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/tensor"
)

// Set is graphs whose nodes and edges have categorical features. The nodes may have numbers too. Nodes and
// edges are numbered through the whole set, and the edges are sorted by the node that they lead to.
type Set struct {
	// NodeKinds and EdgeKinds give the number of values of each feature.
	NodeKinds, EdgeKinds []int

	firstNode []int32 // of each graph, and the end
	firstEdge []int32 // into each node, and the end
	source    []int32 // of each edge
	nodes     []int32 // each node's features
	edges     []int32 // each edge's features, as one number

	// Of a TUDataset: the node label that counts as 0 in each column, or that degrees stand in for labels.
	firstLabels []int32
	degrees     bool

	attributes *tabular.Set // a row for each node, or nil
}

// Edge leads from one node of a graph to another. Both count from 0.
type Edge struct {
	From, To int32
	// Features holds a value for each of the set's EdgeKinds, as the digits of one number, the first
	// feature being the highest.
	Features int32
}

// NewSet returns an empty set.
func NewSet(nodeKinds, edgeKinds []int) *Set {
	return &Set{NodeKinds: nodeKinds, EdgeKinds: edgeKinds, firstNode: []int32{0}, firstEdge: []int32{0}}
}

// Domain implements data.Examples.
func (*Set) Domain() data.Domain { return data.Graph }

// Len returns the number of graphs.
func (s *Set) Len() int { return len(s.firstNode) - 1 }

// EdgeTypes returns the number of values that Edge.Features can have.
func (s *Set) EdgeTypes() int {
	types := 1
	for _, kinds := range s.EdgeKinds {
		types *= kinds
	}
	return types
}

// Add appends a graph, given the features of one node after another. It drops self-loops and repeated
// edges, and reorders the slice. An undirected edge must be listed in both directions.
func (s *Set) Add(nodes []int32, edges []Edge) error {
	width := len(s.NodeKinds)
	count, first, types := int32(len(nodes)/width), s.firstNode[s.Len()], int32(s.EdgeTypes())
	if count == 0 || len(nodes)%width != 0 {
		return fmt.Errorf("a graph needs at least one node, and %d features for each", width)
	}
	for i, value := range nodes {
		if kinds := s.NodeKinds[i%width]; value < 0 || int(value) >= kinds {
			return fmt.Errorf("feature %d of node %d is %d, not from 0 to %d", i%width, i/width, value, kinds-1)
		}
	}
	for _, e := range edges {
		if min(e.From, e.To, e.Features) < 0 || max(e.From, e.To) >= count || e.Features >= types {
			return fmt.Errorf("the edge %v does not fit a graph of %d nodes and %d edge types", e, count, types)
		}
	}
	slices.SortStableFunc(edges, func(a, b Edge) int {
		if a.To != b.To {
			return int(a.To - b.To)
		}
		return int(a.From - b.From)
	})
	edges = slices.CompactFunc(edges, func(a, b Edge) bool { return a.From == b.From && a.To == b.To })
	for node := range count {
		for ; len(edges) > 0 && edges[0].To == node; edges = edges[1:] {
			if e := edges[0]; e.From != node {
				s.source, s.edges = append(s.source, first+e.From), append(s.edges, e.Features)
			}
		}
		s.firstEdge = append(s.firstEdge, int32(len(s.source)))
	}
	s.firstNode, s.nodes = append(s.firstNode, first+count), append(s.nodes, nodes...)
	return nil
}

// DigestRow writes what a graph shares with its copies: its nodes and edges, in their order. Small
// graphs are often equal by chance, and have no copies.
func (s *Set) DigestRow(w io.Writer, row int) {
	const small = 10 // nodes
	first, end, width := s.firstNode[row], s.firstNode[row+1], int32(len(s.NodeKinds))
	if end-first < small && s.attributes == nil {
		_, _ = fmt.Fprint(w, "row ", row)
		return
	}
	numbers := append([]int32{end - first}, s.nodes[first*width:end*width]...)
	for node := first; node < end; node++ {
		for edge := s.firstEdge[node]; edge < s.firstEdge[node+1]; edge++ {
			numbers = append(numbers, node-first, s.source[edge]-first, s.edges[edge])
		}
		if s.attributes != nil {
			s.attributes.DigestRow(w, int(node))
		}
	}
	_ = binary.Write(w, binary.LittleEndian, numbers)
}

// Digest implements data.Examples.
func (s *Set) Digest(w io.Writer) {
	_, _ = fmt.Fprintln(w, s.NodeKinds, s.EdgeKinds, s.Len())
	if len(s.firstLabels) > 1 { // the same features in OGB's form go to another net
		_, _ = fmt.Fprintln(w, "one-hot", s.firstLabels)
	}
	for _, part := range [][]int32{s.firstNode, s.firstEdge, s.source, s.nodes, s.edges} {
		_ = binary.Write(w, binary.LittleEndian, part)
	}
	if s.attributes != nil {
		s.attributes.Digest(w)
	}
}

// Inputs presents the graphs to a net. With loops, each node gets an edge to itself, whose type is
// EdgeTypes. weight, if not nil, gives each edge its value from the number of edges that lead into
// each of its ends, loops included. Both are worked out once, here.
func (s *Set) Inputs(loops bool, weight func(fromDegree, toDegree int) float64) data.Inputs {
	in := &inputs{Set: *s}
	if s.attributes != nil {
		in.scaled, _ = s.attributes.Inputs()
	}
	if loops {
		in.addLoops()
	}
	if weight != nil {
		degree := func(node int32) int { return int(in.firstEdge[node+1] - in.firstEdge[node]) }
		in.weights = make([]float32, len(in.source))
		for node := range int32(len(in.firstEdge) - 1) {
			for e := in.firstEdge[node]; e < in.firstEdge[node+1]; e++ {
				in.weights[e] = float32(weight(degree(in.source[e]), degree(node)))
			}
		}
	}
	return in
}

// addLoops keeps no types for edges without features, since Load knows them.
func (in *inputs) addLoops() {
	s, loop := in.Set, int32(in.EdgeTypes())
	entries := len(s.source) + len(s.firstEdge) - 1
	in.firstEdge, in.source, in.edges = make([]int32, 1, len(s.firstEdge)), make([]int32, 0, entries), nil
	in.plainLoops = len(s.EdgeKinds) == 0
	for node := range int32(len(s.firstEdge) - 1) {
		lo, hi := s.firstEdge[node], s.firstEdge[node+1]
		in.source = append(append(in.source, s.source[lo:hi]...), node)
		in.firstEdge = append(in.firstEdge, int32(len(in.source)))
		if !in.plainLoops {
			in.edges = append(append(in.edges, s.edges[lo:hi]...), loop)
		}
	}
}

type inputs struct {
	Set
	weights []float32
	scaled  data.Inputs // the attributes, or nil

	plainLoops bool // there are loops, and the other edges all have the type 0
	colourings colourings
}

func (in *inputs) NewBatch() data.Batch {
	b := &Batch{from: in}
	if in.scaled != nil {
		b.attributes = in.scaled.NewBatch().(*tabular.Batch)
	}
	return b
}

// Batch is several graphs joined into one.
type Batch struct {
	// Nodes holds the features of one node after another.
	Nodes []int32
	// Edges has an entry (i, j) for each edge from node j to node i, and EdgeTypes its features.
	Edges     tensor.CSR
	EdgeTypes []int32

	from    *inputs
	rows    []int
	members tensor.CSR

	attributes *tabular.Batch // or nil
	setNodes   []int          // the nodes' numbers in the set, for the attributes
}

// Load implements data.Batch.
func (b *Batch) Load(rows []int, _ data.View) {
	in, e, m := b.from, &b.Edges, &b.members
	b.rows = append(b.rows[:0], rows...)
	b.Nodes, b.EdgeTypes = b.Nodes[:0], b.EdgeTypes[:0]
	e.Start, e.Index, e.Weight, e.Cols = append(e.Start[:0], 0), e.Index[:0], e.Weight[:0], 0
	m.Start = append(m.Start[:0], 0)
	for _, row := range rows {
		first, end := in.firstNode[row], in.firstNode[row+1]
		lo, hi := in.firstEdge[first], in.firstEdge[end]
		b.Nodes = append(b.Nodes, in.nodes[int(first)*len(in.NodeKinds):int(end)*len(in.NodeKinds)]...)
		if !in.plainLoops {
			b.EdgeTypes = append(b.EdgeTypes, in.edges[lo:hi]...)
		}
		e.Start = appendShifted(e.Start, in.firstEdge[first+1:end+1], int32(len(e.Index))-lo)
		e.Index = appendShifted(e.Index, in.source[lo:hi], int32(e.Cols)-first)
		if in.weights != nil {
			e.Weight = append(e.Weight, in.weights[lo:hi]...)
		}
		e.Cols += int(end - first)
		m.Start = append(m.Start, int32(e.Cols))
	}
	if in.plainLoops {
		b.EdgeTypes = append(b.EdgeTypes, make([]int32, len(e.Index))...)
		for _, end := range e.Start[1:] {
			b.EdgeTypes[end-1] = 1
		}
	}
	b.listMembers()
	if b.attributes != nil {
		b.setNodes = in.appendNodes(b.setNodes[:0], rows)
		b.attributes.Load(b.setNodes, data.View{})
	}
}

// listMembers completes the matrix of MeanPool, given its Start.
func (b *Batch) listMembers() {
	m, nodes := &b.members, b.Edges.Cols
	index, weight := slices.Grow(m.Index[:0], nodes)[:nodes], slices.Grow(m.Weight[:0], nodes)[:nodes]
	for i, end := range m.Start[1:] {
		share := 1 / float32(end-m.Start[i])
		for node := m.Start[i]; node < end; node++ {
			index[node] = node
			weight[node] = share
		}
	}
	m.Cols, m.Index, m.Weight = nodes, index, weight
}

func appendShifted(dst, src []int32, by int32) []int32 {
	dst = slices.Grow(dst, len(src))
	added := dst[len(dst):][:len(src)]
	for i, value := range src {
		added[i] = value + by
	}
	return dst[:len(dst)+len(src)]
}

// MeanPool returns the matrix that averages each graph's nodes.
func (b *Batch) MeanPool() tensor.CSR { return b.members }

// SumPool returns the matrix that sums each graph's nodes.
func (b *Batch) SumPool() tensor.CSR {
	sum := b.members
	sum.Weight = nil
	return sum
}
