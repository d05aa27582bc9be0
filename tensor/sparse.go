package tensor

import (
	"math/bits"
	"slices"

	"github.com/curbench-go/curbench/internal/engine/device"
)

// CSR is a sparse matrix on the host. Row i has the entries Start[i] to Start[i+1] − 1, each with a
// column in Index and a value in Weight. A nil Weight stands for ones.
type CSR struct {
	Cols   int
	Start  []int32
	Index  []int32
	Weight []float32
}

// Sparse is a constant sparse matrix of a tape.
type Sparse struct {
	matrix              device.Sparse
	rows, cols, entries int
}

// Sparse copies a matrix to the device. It panics if the matrix is malformed.
func (t *Tape) Sparse(m CSR) *Sparse {
	rows := len(m.Start) - 1
	if rows < 1 || m.Start[0] != 0 || int(m.Start[rows]) != len(m.Index) || !slices.IsSorted(m.Start) ||
		m.Weight != nil && len(m.Weight) != len(m.Index) {
		panic("tensor: a malformed sparse matrix")
	}
	requireBelow(m.Index, m.Cols)
	s := &Sparse{t.k.NewSparse((*device.CSR)(&m)), rows, m.Cols, len(m.Index)}
	t.owned = append(t.owned, s.matrix)
	return s
}

// Bags returns the matrix of ones whose row i has the columns index[i·size:(i+1)·size].
func Bags(index []int32, size, cols int) CSR {
	start := make([]int32, len(index)/size+1)
	for i := range start {
		start[i] = int32(i * size)
	}
	return CSR{Cols: cols, Start: start, Index: index}
}

// Aggregate returns s·x. With the right s that is a graph's neighbour sum, a pooling, or a choice of rows.
func (t *Tape) Aggregate(s *Sparse, x *Tensor) *Tensor {
	require(x.rows() == s.cols, "Aggregate", x)
	y := t.tensor(s.rows, x.cols())
	apply := func(to, from *Tensor, transpose bool) {
		flow, add := t.into(to)
		t.k.Aggregate(flow, s.matrix, from.flow, device.Aggregate{Width: x.cols(), Transpose: transpose, Add: add})
	}
	t.k.Aggregate(y.buffer, s.matrix, x.buffer, device.Aggregate{Width: x.cols()})
	return t.record(y, func() { apply(x, y, true) }, func() { apply(y, x, false) }, x)
}

// EmbedBags returns m·table for a parameter. Its gradient, mᵀ·dy, stays as those two factors, so
// that a plain step adds it straight to the rows that m reads.
// m must have an entry, and stay as it is while the tape lives.
func (t *Tape) EmbedBags(table *Tensor, m CSR) *Tensor {
	return t.embed(table, m, func(y *Tensor) {
		bags := t.k.NewSparse((*device.CSR)(&m))
		if table.flow == nil {
			table.flow, table.flowBags = t.take(y), bags
			return
		}
		t.k.Aggregate(t.zeroed(table), bags, y.flow, ontoRows(table.cols()))
		t.k.Free(bags)
	})
}

// embed returns y = m·table, whose backward rule it is given.
func (t *Tape) embed(table *Tensor, m CSR, backward func(y *Tensor)) *Tensor {
	require(table.leaf && table.rows() == m.Cols && len(m.Index) > 0, "an embedding", table)
	s, width := t.Sparse(m), device.Aggregate{Width: table.cols()}
	y := t.tensor(s.rows, table.cols())
	t.k.Aggregate(y.buffer, s.matrix, table.buffer, width)
	return t.record(y, func() { backward(y) }, func() {
		t.give(y, func(dst device.Buffer) { t.k.Aggregate(dst, s.matrix, table.flow, width) })
	}, table)
}

// ontoRows describes the adding of Sᵀ·X to a table.
func ontoRows(width int) device.Aggregate {
	return device.Aggregate{Width: width, Transpose: true, Add: true, Singly: true}
}

// giveRows adds mᵀ·dy to a parameter's flow, in the rows where that is not zero.
func (t *Tape) giveRows(table *Tensor, m CSR, dy device.Buffer) {
	var used []int32
	used, m.Index = renumber(m.Index, m.Cols)
	m.Cols = len(used)
	sums, rows := t.k.Alloc(len(used)*table.cols()), t.k.NewIndices(used)
	compact := t.k.NewSparse((*device.CSR)(&m))
	t.k.Aggregate(sums, compact, dy, device.Aggregate{Width: table.cols(), Transpose: true})
	t.k.Free(compact)
	if table.flow == nil {
		table.flow, table.flowRows = sums, rows
		return
	}
	t.k.AddRows(t.zeroed(table), rows, sums, 1)
	t.k.Free(sums)
	t.k.Free(rows)
}

// renumber returns the distinct ids in ascending order, and the place of each id among them. A set of
// bits does that several times as fast as sorting.
func renumber(ids []int32, limit int) (used, places []int32) {
	present := make([]uint64, limit/64+1)
	for _, id := range ids {
		present[id>>6] |= 1 << (id & 63)
	}
	before := make([]int32, len(present))
	used = make([]int32, 0, len(ids))
	for i, word := range present {
		before[i] = int32(len(used))
		for ; word != 0; word &= word - 1 {
			used = append(used, int32(i<<6+bits.TrailingZeros64(word)))
		}
	}
	places = make([]int32, len(ids))
	for i, id := range ids {
		places[i] = before[id>>6] + int32(bits.OnesCount64(present[id>>6]&(1<<(id&63)-1)))
	}
	return used, places
}

// Rows returns the listed rows of x.
func (t *Tape) Rows(x *Tensor, index []int32) *Tensor {
	return t.Aggregate(t.Sparse(Bags(index, 1, x.rows())), x)
}

// Mix is Aggregate with learned values in place of those of s. weights is [entries, heads], and each
// head weighs its share of the columns of x.
func (t *Tape) Mix(s *Sparse, weights, x *Tensor) *Tensor {
	heads := weights.cols()
	require(x.rows() == s.cols && weights.rows() == s.entries && x.cols()%heads == 0, "Mix", weights, x)
	forward := func(y, x, weights, _ device.Buffer, add bool) {
		t.k.Aggregate(y, s.matrix, x, device.Aggregate{Width: x.Len() / s.cols, Weights: weights, Heads: heads, Add: add})
	}
	y := t.tensor(s.rows, x.cols())
	forward(y.buffer, x.buffer, weights.buffer, nil, false)
	return t.record(y, func() {
		t.give(weights, func(dst device.Buffer) { t.k.EntryDots(dst, s.matrix, y.flow, x.buffer, heads) })
		if x.learns {
			dx, add := t.into(x)
			t.k.Aggregate(dx, s.matrix, y.flow, device.Aggregate{Width: x.cols(), Weights: weights.buffer, Heads: heads, Add: add, Transpose: true})
		}
	}, func() { t.bilinearTangent(y, x, weights, nil, forward) }, weights, x)
}

// EntrySoftmax normalises each column of x, which is [entries, heads], over the entries of each row of s.
func (t *Tape) EntrySoftmax(s *Sparse, x *Tensor) *Tensor {
	require(x.rows() == s.entries, "EntrySoftmax", x)
	y := t.tensor(x.shape...)
	t.k.EntrySoftmax(y.buffer, s.matrix, x.buffer)
	return t.symmetric(y, x, func(dst, d device.Buffer) { t.k.EntrySoftmaxGrad(dst, s.matrix, d, y.buffer) })
}
