package cpu

import (
	"math"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

var _ device.Integers = (*CPU)(nil)

// HasIntegers implements device.Integers.
func (c *CPU) HasIntegers() bool { return c.k.Integers != nil }

// packedBlock is the parts of a buffer from PackBlock.
type packedBlock struct {
	norm1, norm2        packedNorm
	qkv, proj, up, down integerLayer
}

type packedNorm struct{ gamma, beta []float32 }

func (c *carver) block(p device.Transformer) packedBlock {
	return packedBlock{
		norm1: packedNorm{c.take(p.Width), c.take(p.Width)},
		norm2: packedNorm{c.take(p.Width), c.take(p.Width)},
		qkv:   c.layer(p.Width, 3*p.Width),
		proj:  c.layer(p.Width, p.Width),
		up:    c.layer(p.Width, p.Inner),
		down:  c.layer(p.Inner, p.Width),
	}
}

func (n packedNorm) set(l device.Layer) {
	copy(n.gamma, floats(l.Weight))
	copy(n.beta, floats(l.Bias))
}

// PackBlock implements device.Integers.
func (c *CPU) PackBlock(b device.TransformerBlock, p device.Transformer) device.Buffer {
	var counter carver
	counter.block(p)
	memory := c.arena.alloc(counter.used)
	packed := (&carver{data: memory.data}).block(p)
	packed.norm1.set(b.Norm1)
	packed.norm2.set(b.Norm2)
	c.packLayer(packed.qkv, b.Norm1, b.Query, b.Key, b.Value)
	c.packLayer(packed.proj, device.Layer{}, b.Proj)
	c.packLayer(packed.up, b.Norm2, b.Up)
	c.packLayer(packed.down, device.Layer{}, b.Down)
	return memory
}

// EvaluateBlocks implements device.Integers. Only the states and attention's inputs are kept for all rows.
// The rest stays in the cache of the thread that has some rows, or one head.
func (c *CPU) EvaluateBlocks(y, x device.Buffer, blocks []device.Buffer, start []int32, p device.Transformer) {
	rows, stride := roundUp(x.Len()/p.Width, simd.TileRows), 3*p.Width+line
	states, inputs := c.arena.alloc(rows*p.Width), c.arena.alloc((rows+1)*stride)
	defer c.arena.free(states, inputs)
	c.Write(states, floats(x))
	clear(states.data[x.Len():])
	h, qkv := rowMajor(states.data, p.Width), rowMajor(inputs.data, stride)

	for _, packed := range blocks {
		b := (&carver{data: floats(packed)}).block(p)
		c.eachBand(rows, func(w *worker, top, rows int) {
			w.apply(b.qkv, qkv.from(top, 0), rows, false, w.normalized(h.from(top, 0), b.norm1, p))
		})
		size := p.Width / p.Heads
		c.pool.run((len(start)-1)*p.Heads, func(w *worker, task int) {
			i := task / p.Heads
			q := qkv.from(int(start[i]), task%p.Heads*size)
			w.attendInPlace(q, q.from(0, p.Width), q.from(0, 2*p.Width), int(start[i+1]-start[i]), size)
		})
		c.eachBand(rows, func(w *worker, top, rows int) {
			w.finishBlock(h.from(top, 0), qkv.from(top, 0), rows, &b, p)
		})
	}
	c.Write(y, states.data)
}

// eachBand shares whole strips among the threads, so many at a time that reading the weights pays.
func (c *CPU) eachBand(rows int, body func(w *worker, top, rows int)) {
	const mostStrips = 10
	strips := rows / simd.TileRows
	bands := min(roundUp(ceilDiv(strips, mostStrips), c.threads()), strips)
	c.pool.run(bands, func(w *worker, band int) {
		first, end := strips*band/bands, strips*(band+1)/bands
		body(w, first*simd.TileRows, (end-first)*simd.TileRows)
	})
}

// normalized returns the input of a layer that follows a norm of h.
func (w *worker) normalized(h matrix, n packedNorm, p device.Transformer) func(i int) []float32 {
	to := w.floats(slotSecond, p.Width)
	return func(i int) []float32 {
		from := row(h.data, i, p.Width)
		if p.NormsReplace {
			to = from
		}
		w.k.Integers.Normalize(to, from, n.gamma, n.beta, p.Eps)
		return to
	}
}

// finishBlock does all that comes after the attention.
func (w *worker) finishBlock(h, attended matrix, rows int, b *packedBlock, p device.Transformer) {
	w.apply(b.proj, h, rows, true, func(i int) []float32 { return attended.from(i, 0).data[:p.Width] })
	inner := rowMajor(w.floats(slotFirst, rows*(p.Inner+line)), p.Inner+line)
	w.apply(b.up, inner, rows, false, w.normalized(h, b.norm2, p))
	active := w.floats(slotSecond, p.Inner)
	w.apply(b.down, h, rows, true, func(i int) []float32 {
		w.k.Integers.GELU(active, inner.from(i, 0).data[:p.Inner])
		return active
	})
}

// attendInPlace replaces one head's queries with their results, by products in 16 bits. The weights have a
// column for each query, so that the softmax needs no sum across a vector. An odd last value is paired with
// the row after it, which has the weight 0.
func (w *worker) attendInPlace(q, k, v matrix, tokens, size int) {
	const together = 64 // queries
	kernels, half, rows := w.k.Integers, size/2, tokens+simd.TileRows
	scratch := func(slot, rows, cols int) matrix { return rowMajor(w.floats(slot, rows*(cols+line)), cols+line) }
	queries, keys := scratch(slotFirst, rows, half), scratch(slotSecond, rows, half)
	values, columns := scratch(slotThird, pairs(tokens), size), scratch(slotFourth, half, together)
	weights, sums := scratch(slotPackedA, rows, together), scratch(slotPackedB, together+simd.TileRows, size)

	// The levels are as many as keep each sum within 32 bits.
	levels := float32(math.Floor(math.Sqrt(math.MaxInt32 / float64(size))))
	step := func(x matrix, levels float32) float32 {
		return max(kernels.Largest(x.data, tokens, size, x.row), 1e-12) / levels
	}
	qStep, kStep, vStep := step(q, levels), step(k, levels), step(v, math.MaxInt16)
	kernels.Pair(queries.data, queries.row, q.data, tokens, half, q.row, half, 1/qStep)
	kernels.Pair(keys.data, keys.row, k.data, tokens, half, k.row, half, 1/kStep)
	kernels.Pair(values.data, values.row, v.data, pairs(tokens), size, 2*v.row, v.row, 1/vStep)

	scale := qStep * kStep / float32(math.Sqrt(float64(size)))
	for first := 0; first < tokens; first += together {
		count := min(together, tokens-first)
		w.k.Transpose(columns.data, queries.from(first, 0).data, count, half, columns.row, queries.row)
		w.multiplyPairs(weights, keys, columns, tokens, count, half)
		kernels.Softmax(weights.data, tokens, count, weights.row, scale)
		w.multiplyPairs(sums, weights.t(), values, count, size, pairs(tokens))
		kernels.Widen(q.from(first, 0).data, q.row, sums.data, count, size, sums.row, vStep/math.MaxInt16)
	}
}

// multiplyPairs sets c = a·b, in whole strips and lines.
func (w *worker) multiplyPairs(c, a, b matrix, m, n, k int) {
	kernels, t := w.k.Integers, &w.tile
	t.A, t.ARow, t.AStep = a.data, a.row, a.col
	t.BStep, t.CRow, t.Rows, t.Depth = b.row, c.row, m, k
	for j := 0; j < n; j += kernels.Panel {
		t.B, t.C = b.data[j:], c.data[j:]
		kernels.PairProducts[(min(kernels.Panel, n-j)-1)/line](t)
	}
	w.multiplications += 2 * m * n * k
}
