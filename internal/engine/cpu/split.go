package cpu

import "github.com/curbench-go/curbench/internal/engine/simd"

// productGrain is the number of multiplications that is worth handing to another thread.
const productGrain = 1 << 17

// tallRows is the number of rows in a task of multiplyTall.
const tallRows = 24 * simd.TileRows

// multiply shares a product among the threads.
func (c *CPU) multiply(p product) {
	p.rounded = c.rounds(p.n, p.k)
	const smallResult, leastDepth = 128 * 128, 160
	if p.m*p.n <= smallResult && p.k >= 2*leastDepth && p.c.row == p.n && p.bias == nil && !p.relu {
		c.multiplyDeep(p, leastDepth)
		return
	}

	const fewestWeights, mostWeights = 1 << 17, 1 << 20
	if size := p.n * p.k; p.a.col == 1 && p.m >= 2*blockRows && fewestWeights <= size && size <= mostWeights {
		c.multiplyTall(p)
		return
	}

	if p.m*p.n*p.k < 2*productGrain || c.threads() == 1 && p.m <= tallRows {
		c.pool.alone(func(w *worker) { w.multiply(p) })
		return
	}
	c.multiplyParts(p)
}

// multiplyDeep is for a narrow layer's weight gradient: each thread takes the examples that it has in its cache.
func (c *CPU) multiplyDeep(p product, leastDepth int) {
	c.sum(p.c.data[:p.m*p.n], p.add, p.k, leastDepth, func(w *worker, partial []float32, lo, hi int) {
		w.multiply(product{
			c: rowMajor(partial, p.n), a: p.a.from(0, lo), b: p.b.from(lo, 0),
			m: p.m, n: p.n, k: hi - lo, rounded: p.rounded,
		})
	})
}

func (c *CPU) multiplyParts(p product) {
	// Each cut through the rows packs B again, and each cut through the columns reads A again.
	strips, panels := ceilDiv(p.m, simd.TileRows), ceilDiv(p.n, c.k.Panel)
	across, down := ceilDiv(p.n, blockWidth), 1
	wanted := min(2*c.threads(), p.m*p.n*p.k/productGrain)
	for across*down < wanted || wanted > 1 && across*down%c.threads() != 0 && across*down < 8*c.threads() {
		if down < strips && (p.m/down >= 2*p.n/across || across == panels) {
			down++
		} else if across < panels {
			across++
		} else {
			break
		}
	}
	c.pool.run(across*down, func(w *worker, task int) {
		i, j := task/across, task%across
		top, left := strips*i/down*simd.TileRows, panels*j/across*c.k.Panel
		bottom := min(strips*(i+1)/down*simd.TileRows, p.m)
		right := min(panels*(j+1)/across*c.k.Panel, p.n)
		w.multiply(p.part(top, left, bottom-top, right-left))
	})
}

// multiplyTall packs B once for all threads. Tasks can then be small, so that no thread waits long for
// the last, and their part of C stays in the cache from one block's depth to the next.
func (c *CPU) multiplyTall(p product) {
	pack, depth := (*worker).pack, p.k
	if p.rounded {
		pack, depth = (*worker).packRounded, pairs(p.k)
	}
	packed := c.arena.alloc(depth * roundUp(p.n, c.k.Panel))
	defer c.arena.free(packed)
	const together = 64 // columns, a multiple of every panel
	c.pool.run(ceilDiv(p.n, together), func(w *worker, task int) {
		left := task * together
		pack(w, packed.data[left*depth:], p.b.from(0, left), p.k, min(together, p.n-left))
	})

	across, down := ceilDiv(p.n, blockWidth), ceilDiv(p.m, tallRows)
	width := roundUp(ceilDiv(p.n, across), together)
	c.pool.run(across*down, func(w *worker, task int) {
		top, left := task%down*tallRows, task/down*width
		part := p.part(top, left, min(tallRows, p.m-top), min(width, p.n-left))
		part.packed = packed.data[left*depth:]
		w.multiply(part)
	})
}

// part returns the product that gives m×n elements of C, from (top, left) on.
func (p product) part(top, left, m, n int) product {
	p.m, p.n = m, n
	p.c = p.c.from(top, left)
	p.a = p.a.from(top, 0)
	p.b = p.b.from(0, left)
	if p.bias != nil {
		p.bias = p.bias[left:]
	}
	return p
}
