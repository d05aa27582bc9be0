package tensor

import (
	"slices"

	"github.com/curbench-go/curbench/internal/engine/device"
)

// Sequences says how the rows of a tensor are cut into sequences, which are packed without padding.
// Sequence i has the rows from element i up to element i + 1, and at least one.
type Sequences []int32

// EqualSequences returns n sequences of one length.
func EqualSequences(n, length int) Sequences {
	s := make(Sequences, n+1)
	for i := range s {
		s[i] = int32(i * length)
	}
	return s
}

// Len returns the number of sequences.
func (s Sequences) Len() int { return len(s) - 1 }

// Firsts returns the first row of each sequence.
func (s Sequences) Firsts() []int32 { return slices.Clone(s[:s.Len()]) }

// Lasts returns the last row of each sequence.
func (s Sequences) Lasts() []int32 {
	lasts := slices.Clone(s[1:])
	for i := range lasts {
		lasts[i]--
	}
	return lasts
}

// cover returns a copy for a kernel, after checking that the sequences are the rows of x.
func (s Sequences) cover(x *Tensor, operation string) []int32 {
	require(len(s) > 1 && s[0] == 0 && int(s[s.Len()]) == x.rows(), operation, x)
	for i := range s.Len() {
		require(s[i] < s[i+1], operation, x)
	}
	return slices.Clone(s)
}

// Embed returns the listed rows of a table. Unlike that of Rows, its gradient has only those rows.
func (t *Tape) Embed(table *Tensor, ids []int32) *Tensor {
	if !table.leaf || t.infers() {
		return t.Rows(table, ids)
	}
	m := Bags(slices.Clone(ids), 1, table.rows())
	return t.embed(table, m, func(y *Tensor) { t.giveRows(table, m, y.flow) })
}

// Attention describes multi-head attention within each of several sequences.
type Attention struct {
	// Queries cuts the rows of q, and Keys those of k and v, into equally many sequences.
	Queries, Keys Sequences
	Heads         int
	// Causal hides the keys after each query. A sequence's queries are taken to stand at its end.
	Causal bool
	// Dropout applies to the weights.
	Dropout float64
}

// Attend returns softmax(q·kᵀ/√size)·v for each head, whose share of the columns has that size.
func (t *Tape) Attend(q, k, v *Tensor, a Attention) *Tensor {
	require(len(a.Queries) == len(a.Keys) && k.Len() == v.Len() && q.cols() == k.cols() && a.Heads > 0 && q.cols()%a.Heads == 0, "Attend", q, k, v)
	p := device.Attention{Queries: a.Queries.cover(q, "Attend"), Keys: a.Keys.cover(k, "Attend"), Heads: a.Heads, Size: q.cols() / a.Heads, Causal: a.Causal}
	p.Dropout, p.Key = t.dropout(a.Dropout)
	x, y := device.QKV{Q: q.buffer, K: k.buffer, V: v.buffer}, t.tensor(q.shape...)
	t.k.Attention(y.buffer, x, p)
	return t.record(y, func() {
		d := device.QKV{Q: t.k.Alloc(q.Len()), K: t.k.Alloc(k.Len()), V: t.k.Alloc(v.Len())}
		t.k.AttentionGrad(d, y.flow, x, p)
		t.put(q, d.Q)
		t.put(k, d.K)
		t.put(v, d.V)
	}, func() {
		d := device.QKV{Q: t.tangent(q), K: t.tangent(k), V: t.tangent(v)}
		t.give(y, func(dst device.Buffer) { t.k.AttentionTangent(dst, d, x, p) })
	}, q, k, v)
}

// LSTM runs one direction of a layer over sequences, from zero states, and returns the state at each
// row. z, of [rows, 4·hidden], is what the input and the biases add to the gates, in PyTorch's order.
// w, of [4·hidden, hidden], is the recurrent matrix.
func (t *Tape) LSTM(z, w *Tensor, s Sequences, reverse bool) *Tensor {
	rows, hidden := z.rows(), w.cols()
	require(z.cols() == 4*hidden && w.rows() == 4*hidden, "LSTM", z, w)
	p := device.LSTM{
		Start:   s.cover(z, "LSTM"),
		Hidden:  hidden,
		Reverse: reverse,
		Weights: w.buffer,
		Gates:   t.keep(z.Len()),
		Cells:   t.keep(rows * hidden),
	}
	h := t.tensor(rows, hidden)
	t.k.LSTM(h.buffer, z.buffer, p)
	// previous returns the state that each row's gates were given.
	previous := func() device.Buffer {
		shift, states := t.k.NewSparse(predecessors(p.Start, reverse)), t.scratch(h.Len())
		defer t.k.Free(shift)
		t.k.Aggregate(states, shift, h.buffer, device.Aggregate{Width: hidden})
		return states
	}
	return t.record(h, func() {
		dz := t.k.Alloc(z.Len())
		t.k.LSTMGrad(dz, h.flow, p)
		t.give(w, func(dst device.Buffer) {
			t.k.MatMul(dst, dz, previous(), device.MatMul{M: 4 * hidden, N: hidden, K: rows, TransA: true})
		})
		t.put(z, dz)
	}, func() {
		dz := t.scratch(z.Len())
		t.k.MatMul(dz, previous(), t.tangent(w), device.MatMul{M: rows, N: 4 * hidden, K: hidden, TransB: true})
		t.k.Combine(dz, dz, t.tangent(z), 1, 1)
		t.give(h, func(dst device.Buffer) { t.k.LSTMTangent(dst, dz, p) })
	}, z, w)
}

// predecessors returns the matrix that gives each row the one before it in its sequence, or after it.
func predecessors(s Sequences, reverse bool) *device.CSR {
	m := &device.CSR{Cols: int(s[s.Len()]), Start: []int32{0}}
	for i := range s.Len() {
		for row := s[i]; row < s[i+1]; row++ {
			if reverse && row+1 < s[i+1] {
				m.Index = append(m.Index, row+1)
			} else if !reverse && row > s[i] {
				m.Index = append(m.Index, row-1)
			}
			m.Start = append(m.Start, int32(len(m.Index)))
		}
	}
	return m
}
