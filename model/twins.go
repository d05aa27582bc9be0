package model

import (
	"math"
	"math/bits"
	"slices"

	"github.com/curbench-go/curbench/data/graph"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/tensor"
)

// twins follows which nodes of a batch have the same vector, so that a layer computes it once.
// At first those are the nodes of one label, and after each sum over neighbours those whose
// neighbours were twins: the colours of Weisfeiler and Leman. Molecules have few of them.
type twins struct {
	edges  tensor.CSR
	row    []int32   // of each node, in the matrix of vectors
	firsts []int32   // a node of each row
	counts []float32 // of the nodes that share each row

	// order lists the nodes by their number of edges, and the rows follow it. The processor can
	// then predict where each loop over a node's edges ends, here and in the kernels.
	order []int32

	// The rest is kept from batch to batch only to spare the allocations.
	spare, slots []int32
	hashes, keys []uint64
	matrix       tensor.CSR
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
	w.edges = b.Edges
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
	start := w.edges.Start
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
	w.hash(h.Dim(0))
	before := w.row
	w.regroup()

	m := &w.matrix
	m.Cols = h.Dim(0)
	copyRows(m, &w.edges, w.firsts, before)
	return t.Aggregate(t.Sparse(*m), h)
}

// copyRows gives m some rows of from, with each column j moved to columns[j].
func copyRows(m, from *tensor.CSR, rows, columns []int32) {
	start, index := resized(m.Start, len(rows)+1), resized(m.Index, len(from.Index))
	weight := resized(m.Weight, len(from.Weight))
	n := 0
	for i, row := range rows {
		start[i] = int32(n)
		for e, end := from.Start[row], from.Start[row+1]; e < end; e++ {
			index[n] = columns[from.Index[e]]
			if len(weight) > 0 {
				weight[n] = from.Weight[e]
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

// hash gives the nodes, as order lists them, 64 bits that depend on the terms of their sums but
// not on their order. Two nodes with other terms have the same bits once in 10¹⁹ pairs.
func (w *twins) hash(rows int) {
	w.keys = resized(w.keys, rows)
	w.hashes = resized(w.hashes, len(w.order))
	codes, hashes, row, edges := w.keys, w.hashes, w.row, &w.edges
	for i := range codes {
		codes[i] = uint64(random.Seed(int64(i)))
	}
	for i, node := range w.order {
		lo, hi, sum := edges.Start[node], edges.Start[node+1], uint64(0)
		if edges.Weight == nil {
			for _, neighbour := range edges.Index[lo:hi] {
				sum += codes[row[neighbour]]
			}
		} else {
			weights := edges.Weight[lo:hi]
			for e, neighbour := range edges.Index[lo:hi] {
				sum += uint64(random.Seed(int64(row[neighbour]) | int64(math.Float32bits(weights[e]))<<32))
			}
		}
		hashes[i] = sum
	}
}

// regroup gives the nodes of one hash one row. It uses an open hash table, several times as fast
// as a map, whose slots hold a row plus 1. keys has the hash of each such number.
func (w *twins) regroup() {
	nodes := len(w.order)
	w.slots = resized(w.slots, 4<<bits.Len(uint(nodes)))
	w.keys = resized(w.keys, nodes+1)
	slots, keys, mask := w.slots, w.keys, uint64(len(w.slots)-1)
	row, firsts, counts := resized(w.spare, nodes), resized(w.firsts, nodes), resized(w.counts, nodes)
	clear(slots)
	clear(counts)
	rows := int32(0)
	for i, node := range w.order {
		hash := w.hashes[i]
		keys[0] = hash // so that the search ends at an empty slot too
		slot := hash & mask
		for keys[slots[slot]] != hash {
			slot = (slot + 1) & mask
		}
		// Whether the hash is new cannot be predicted, so the next row is prepared either way.
		keys[rows+1], firsts[rows] = hash, node
		isNew := int32(uint32(slots[slot]-1) >> 31)
		rows += isNew
		slots[slot] += isNew * rows
		row[node] = slots[slot] - 1
		counts[row[node]]++
	}
	w.spare, w.row = w.row, row
	w.firsts, w.counts = firsts[:rows], counts[:rows]
}
