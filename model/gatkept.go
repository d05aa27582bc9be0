package model

import (
	"math"
	"slices"

	"github.com/curbench-go/curbench/data/graph"
	"github.com/curbench-go/curbench/tensor"
)

// keptTerms lists the terms αᵢⱼₖ·zⱼₖ of GAT's first layer that dropout left, where a node's input is one
// label. A term needs both its α and its label, so only 16% stay. On molecules, over half of the sums for
// a node i and a head k are then empty. Those give ELU(bias), which the next product needs only once.
//
// All slices are kept from batch to batch only to spare the allocations.
type keptTerms struct {
	alpha, input []float32 // after dropout: of each edge and head, and of each node

	edges, targets []int32 // the edges whose source kept its input, and the nodes that they lead to

	sums    tensor.CSR // a row for each sum that has terms, and a column for each label and head
	weights tensor.CSR // a row for each term, which takes its α times its input
	heads   []int32    // of each sum
}

// through returns ELU(Σⱼ αᵢⱼ zⱼ + bias)·nextᵀ for the layer l, given α and x after their dropout.
func (k *keptTerms) through(
	t *tensor.Tape,
	b *graph.Batch,
	l gatLayer,
	next, alpha, x *tensor.Tensor,
) *tensor.Tensor {
	heads, size := l.source.Dim(1), l.source.Dim(2)
	k.alpha, k.input = resized(k.alpha, alpha.Len()), resized(k.input, x.Dim(0))
	alpha.Read(k.alpha)
	t.SumRows(x).Read(k.input)
	labels, places := distinct(b.Nodes, x.Dim(1), nil)
	k.listEdges(b.Edges)
	blocks := k.listTerms(b.Edges, places, heads)
	blocks.Size = size
	k.sums.Cols = len(labels) * heads

	z := t.Reshape(l.linear.Forward(t, t.OneHot(labels, x.Dim(1))), len(labels)*heads, size)
	weights := t.Aggregate(t.Sparse(k.weights), t.Reshape(alpha, alpha.Len(), 1))
	byHead, bias := t.Sparse(tensor.Bags(k.heads, 1, heads)), t.Reshape(l.bias, heads, size)
	h := t.ELU(t.Add(t.Mix(t.Sparse(k.sums), weights, z), t.Aggregate(byHead, bias)))

	// The product is that of an empty sum's output, plus that of what the others have beyond it.
	empty := t.ELU(bias)
	beyond := t.Add(h, t.Aggregate(byHead, t.Affine(empty, -1, 0)))
	ofEmpty := t.Linear(t.Reshape(empty, 1, heads*size), next, nil)
	return t.Shortcuts().BlockLinear(beyond, next, ofEmpty, blocks)
}

// nonzero returns 1 unless x is +0. A branch on that could not be predicted.
func nonzero(x float32) int { return int((uint64(math.Float32bits(x)) + math.MaxUint32) >> 32) }

// listEdges always lists the first edge, and listTerms its first head, since no tensor can be empty.
func (k *keptTerms) listEdges(all tensor.CSR) {
	edges, targets := resized(k.edges, len(all.Index)), resized(k.targets, len(all.Index))
	n := 1
	edges[0], targets[0] = 0, 0
	for i := range int32(all.Cols) {
		for e := max(all.Start[i], 1); e < all.Start[i+1]; e++ {
			edges[n], targets[n] = e, i
			n += nonzero(k.input[all.Index[e]])
		}
	}
	k.edges, k.targets = edges[:n], targets[:n]
	k.alpha[0] = 1
}

// listTerms goes through the heads in turn, and returns where their sums belong. places has the number
// of each node's label.
func (k *keptTerms) listTerms(all tensor.CSR, places []int32, heads int) tensor.Blocks {
	sums, weights := &k.sums, &k.weights
	most := len(k.edges) * heads
	index, start, rows := resized(sums.Index, most), resized(sums.Start, most+1), resized(k.heads, most)
	from, input := resized(weights.Index, most), resized(weights.Weight, most)
	blocks := tensor.Blocks{Rows: all.Cols, Start: make([]int, heads+1)}
	kept := make([]int32, len(k.edges))
	terms, count := 0, 0
	for head := range heads {
		n := 0
		for i, e := range k.edges {
			kept[n] = int32(i)
			n += nonzero(k.alpha[int(e)*heads+head])
		}
		last := int32(-1)
		for _, i := range kept[:n] {
			e, node := k.edges[i], k.targets[i]
			source := all.Index[e]
			index[terms] = places[source]*int32(heads) + int32(head)
			from[terms], input[terms] = e*int32(heads)+int32(head), k.input[source]
			// The next sum is prepared either way, and counts if the node is a later one.
			start[count], rows[count] = int32(terms), node
			count += int(uint32(last-node) >> 31)
			last = node
			terms++
		}
		blocks.Start[head+1] = count
	}
	start[count] = int32(terms)
	sums.Start, sums.Index = start[:count+1], index[:terms]
	weights.Cols, weights.Index, weights.Weight = len(k.alpha), from[:terms], input[:terms]
	for len(weights.Start) <= terms {
		weights.Start = append(weights.Start, int32(len(weights.Start)))
	}
	weights.Start = weights.Start[:terms+1]
	blocks.Row = slices.Clone(rows[:count])
	k.heads = rows[:count]
	for head := range heads {
		for i := blocks.Start[head]; i < blocks.Start[head+1]; i++ {
			k.heads[i] = int32(head)
		}
	}
	return blocks
}
