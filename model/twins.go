package model

import (
	"slices"

	"github.com/curbench-go/curbench/data/graph"
	"github.com/curbench-go/curbench/tensor"
)

// twins follows which nodes of a batch have the same vector, so that a layer computes it once.
// At first those are the nodes of one label, and after each sum over neighbours those whose
// neighbours were twins: the colours of Weisfeiler and Leman. Molecules have few of them.
type twins struct {
	batch  *graph.Batch
	round  int       // the number of sums so far
	row    []int32   // of each node, in the matrix of vectors
	firsts []int32   // a node of each row
	counts []float32 // of the nodes that share each row

	// order lists the nodes by their number of edges, and the rows follow it. The processor can
	// then predict where each loop over a node's edges ends, here and in the kernels.
	order []int32

	// The rest is kept from batch to batch only to spare the allocations.
	spare, colours []int32
	firstOf        []int32 // each colour
	matrix         tensor.CSR
}

// newTwins returns nil for a set whose nodes have more than a label, which leaves few twins.
func newTwins(set *graph.Set) *twins {
	if !onlyLabelled(set) {
		return nil
	}
	return &twins{}
}

// onlyLabelled reports whether a node's input is the one-hot code of a single label.
func onlyLabelled(set *graph.Set) bool {
	return len(set.NodeKinds) == 1 && set.InputWidth() == set.NodeKinds[0]
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// input starts on a batch, and returns the one-hot code of each label in it.
func (w *twins) input(t *tensor.Tape, b *graph.Batch, kinds int) *tensor.Tensor {
	w.batch, w.round = b, 0
	w.sortByDegree()
	var labels []int32
	labels, w.row = distinct(b.Nodes, kinds, w.row)
	return t.OneHot(labels, kinds)
}

// distinct lists the values that occur, which are below limit, and gives each value's place in
// that list. It reuses the memory of spare.
func distinct(values []int32, limit int, spare []int32) (list, places []int32) {
	places = resized(spare, len(values))
	seen := make([]int32, limit) // the place plus 1
	for i, value := range values {
		if seen[value] == 0 {
			list = append(list, value)
			seen[value] = int32(len(list))
		}
		places[i] = seen[value] - 1
	}
	return list, places
}

// sortByDegree sets order, by counting. It does not tell the large degrees apart.
func (w *twins) sortByDegree() {
	const most = 15
	start := w.batch.Edges.Start
	degree := func(node int) int32 { return min(start[node+1]-start[node], most) }
	w.order = resized(w.order, len(start)-1)
	var next [most + 2]int32
	for node := range w.order {
		next[degree(node)+1]++
	}
	for d := range most {
		next[d+1] += next[d]
	}
	for node := range w.order {
		w.order[next[degree(node)]] = int32(node)
		next[degree(node)]++
	}
}

// aggregate returns edges·h, with a row for each set of the new twins.
func (w *twins) aggregate(t *tensor.Tape, h *tensor.Tensor) *tensor.Tensor {
	before := w.row
	w.regroup()

	m := &w.matrix
	m.Cols = h.Dim(0)
	copyRows(m, &w.batch.Edges, w.firsts, before)
	return t.Aggregate(t.Sparse(*m), h)
}

// copyRows gives m some rows of from, with each column j moved to columns[j].
func copyRows(m, from *tensor.CSR, rows, columns []int32) {
	start, index := resized(m.Start, len(rows)+1), resized(m.Index, len(from.Index))
	weight := resized(m.Weight, len(from.Weight))
	n, starts, sources, weights := 0, from.Start, from.Index, from.Weight
	for i, row := range rows {
		start[i] = int32(n)
		for e, end := starts[row], starts[row+1]; e < end; e++ {
			index[n] = columns[sources[e]]
			if len(weights) > 0 {
				weight[n] = weights[e]
			}
			n++
		}
	}
	start[len(rows)] = int32(n)
	m.Start, m.Index, m.Weight = start, index[:n], weight[:min(n, len(weight))]
}

// pool returns m·h, for an m that has a column for each node.
func (w *twins) pool(t *tensor.Tape, m tensor.CSR, h *tensor.Tensor) *tensor.Tensor {
	w.spare = resized(w.spare, len(m.Index))
	for e, node := range m.Index {
		w.spare[e] = w.row[node]
	}
	m.Index, m.Cols = w.spare, h.Dim(0)
	return t.Aggregate(t.Sparse(m), h)
}

// regroup gives the nodes of one colour of the next round one row.
func (w *twins) regroup() {
	w.round++
	colours, count := w.batch.Colours(w.colours[:0], w.round)
	if len(w.firstOf) < count {
		w.firstOf = make([]int32, count)
	}
	nodes, firstOf := len(w.order), w.firstOf
	row, firsts, counts := resized(w.spare, nodes), resized(w.firsts, nodes), resized(w.counts, nodes)

	// Short loops, none of which reads what it has just written, are faster than one.
	for _, node := range slices.Backward(w.order) {
		firstOf[colours[node]] = node
	}
	rows := 0
	for _, node := range w.order {
		firsts[rows], row[node] = node, int32(rows)
		rows += int(uint32((firstOf[colours[node]]^node)-1) >> 31) // if they are equal, without a branch
	}
	clear(counts)
	for node, colour := range colours {
		row[node] = row[firstOf[colour]]
	}
	for _, r := range row {
		counts[r]++
	}
	w.spare, w.row, w.colours = w.row, row, colours
	w.firsts, w.counts = firsts[:rows], counts[:rows]
}
