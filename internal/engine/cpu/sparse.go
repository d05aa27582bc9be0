package cpu

import (
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

type sparse struct {
	cols                 int
	start, index, weight *buffer // weight may be nil
	// transposed is built when first needed. Its origin holds each entry's place in this matrix.
	transposed *sparse
	origin     *buffer
}

func (s *sparse) Size() (rows, cols, entries int) { return s.start.Len() - 1, s.cols, s.index.Len() }

// NewSparse implements device.Memory.
func (c *CPU) NewSparse(m *device.CSR) device.Sparse {
	s := &sparse{cols: m.Cols, start: c.indices(m.Start), index: c.indices(m.Index)}
	if m.Weight != nil {
		s.weight = c.arena.alloc(len(m.Weight))
		copy(s.weight.data, m.Weight)
	}
	return s
}

func (c *CPU) freeSparse(s *sparse) {
	for _, b := range []*buffer{s.start, s.index, s.weight, s.origin} {
		if b != nil {
			c.arena.free(b)
		}
	}
	if s.transposed != nil {
		c.freeSparse(s.transposed)
	}
}

func (s *sparse) csr() *device.CSR {
	m := &device.CSR{Cols: s.cols, Start: s.start.ints(), Index: s.index.ints()}
	if s.weight != nil {
		m.Weight = s.weight.data
	}
	return m
}

func (c *CPU) transpose(s *sparse) *sparse {
	if s.transposed != nil {
		return s.transposed
	}
	rows, cols, entries := s.Size()
	t := &sparse{
		cols:   rows,
		start:  c.arena.alloc(cols + 1),
		index:  c.arena.alloc(entries),
		origin: c.arena.alloc(entries),
	}
	if s.weight != nil {
		t.weight = c.arena.alloc(entries)
	}
	s.csr().TransposeTo(t.csr(), t.origin.ints())
	s.transposed = t
	return t
}

var one = []float32{1}

// Aggregate implements device.Products.
func (c *CPU) Aggregate(dst device.Buffer, matrix device.Sparse, x device.Buffer, p device.Aggregate) {
	s := matrix.(*sparse)
	small := s.index.Len()*p.Width <= mostScattered
	if p.Transpose && p.Weights == nil && (p.Singly || small && !p.Add) {
		c.scatter(floats(dst), s, floats(x), p.Width, p.Add)
		return
	}
	if p.Transpose {
		s = c.transpose(s)
	}
	rows, cols, entries := s.Size()
	weights, stride, heads := one, 0, 1
	switch {
	case p.Weights != nil && p.Transpose:
		moved := c.arena.alloc(entries * p.Heads)
		defer c.arena.free(moved)
		from, origin := floats(p.Weights), s.origin.ints()
		c.each(entries, p.Heads, func(_ *worker, lo, hi int) {
			for at := lo; at < hi; at++ {
				copy(row(moved.data, at, p.Heads), row(from, int(origin[at]), p.Heads))
			}
		})
		weights, stride, heads = moved.data, p.Heads, p.Heads
	case p.Weights != nil:
		weights, stride, heads = floats(p.Weights), p.Heads, p.Heads
	case s.weight != nil:
		weights, stride = s.weight.data, 1
	}

	out, in, start := floats(dst)[:rows*p.Width], floats(x)[:cols*p.Width], s.start.ints()
	c.each(rows, p.Width*(1+entries/rows)/2, func(w *worker, lo, hi int) {
		// Wide rows take several passes. Over few rows, these find the cache and the branch predictor warm.
		const block = 64
		for i := lo; i < hi; i += block {
			w.rows = simd.Rows{
				Dst: out[i*p.Width:], Src: in, Weight: weights,
				Start: start[i : min(i+block, hi)+1], Index: s.index.ints(),
				Cols: p.Width, DstStride: p.Width, SrcStride: p.Width, WeightStride: stride, Add: p.Add,
			}
			c.k.GatherHeads(&w.rows, heads)
		}
	})
}

// mostScattered is the number of multiplications up to which one thread is done with Sᵀ·X sooner
// than S could be transposed and the work shared. Both ways add in the same order.
const mostScattered = 1 << 18

func (c *CPU) scatter(dst []float32, s *sparse, x []float32, width int, add bool) {
	rows, cols, _ := s.Size()
	weights, stride := one, 0
	if s.weight != nil {
		weights, stride = s.weight.data, 1
	}
	c.pool.run(1, func(w *worker, _ int) {
		w.rows = simd.Rows{
			Dst: dst[:cols*width], Src: x[:rows*width], Weight: weights,
			Start: s.start.ints(), Index: s.index.ints(),
			Cols: width, DstStride: width, SrcStride: width, WeightStride: stride,
		}
		if !add {
			clear(w.rows.Dst)
		}
		c.k.Scatter(&w.rows)
	})
}

// EntryDots implements device.Products.
func (c *CPU) EntryDots(dst device.Buffer, matrix device.Sparse, x, y device.Buffer, heads int) {
	s := matrix.(*sparse)
	rows, _, entries := s.Size()
	out, left, right, start, index := floats(dst), floats(x), floats(y), s.start.ints(), s.index.ints()
	width := len(left) / rows
	c.each(rows, width*(1+entries/rows), func(_ *worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			for e := int(start[i]); e < int(start[i+1]); e++ {
				c.k.Dots(row(out, e, heads), row(left, i, width), row(right, int(index[e]), width), width/heads)
			}
		}
	})
}

// segments calls body with ranges of rows of s, as the offsets of their entries in a buffer of n floats.
func (c *CPU) segments(matrix device.Sparse, n int, body func(start []int32, heads int)) {
	rows, _, entries := matrix.Size()
	if entries == 0 {
		return
	}
	start := matrix.(*sparse).start.ints()
	c.each(rows, 8*n/rows, func(_ *worker, lo, hi int) { body(start[lo:hi+1], n/entries) })
}

// EntrySoftmax implements device.Products.
func (c *CPU) EntrySoftmax(dst device.Buffer, s device.Sparse, x device.Buffer) {
	out, in := floats(dst), floats(x)
	c.segments(s, len(out), func(start []int32, heads int) {
		all := out[int(start[0])*heads : int(start[len(start)-1])*heads]
		c.k.LessMax(out, in[:len(out)], start, heads)
		c.k.Exp(all, all, 1, 0)
		c.k.OverSum(out, out, start, heads)
	})
}

// EntrySoftmaxGrad implements device.Products: y·(d − Σ d·y).
func (c *CPU) EntrySoftmaxGrad(dst device.Buffer, s device.Sparse, d, y device.Buffer) {
	out, grad, soft := floats(dst), floats(d), floats(y)
	c.segments(s, len(out), func(start []int32, heads int) {
		lo, hi := int(start[0])*heads, int(start[len(start)-1])*heads
		c.k.LessDot(out, grad[:len(out)], soft[:len(out)], start, heads)
		c.k.Mul(out[lo:hi], out[lo:hi], soft[lo:hi])
	})
}

// AddRows implements device.Products.
func (c *CPU) AddRows(dst device.Buffer, rows device.Indices, x device.Buffer, a float32) {
	out, in, index := floats(dst), floats(x), ints(rows)
	width := len(in) / len(index)
	c.each(len(index), width, func(_ *worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			to := row(out, int(index[i]), width)
			if width >= 8 {
				c.k.Axpby(to, row(in, i, width), to, a, 1)
				continue
			}
			for j, value := range row(in, i, width) { // a kernel's call would take longer
				to[j] += a * value
			}
		}
	})
}
