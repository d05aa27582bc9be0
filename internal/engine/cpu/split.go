package cpu

import "github.com/curbench-go/curbench/internal/engine/simd"

// productGrain is the number of multiplications that is worth handing to another thread.
const productGrain = 1 << 17

// multiply shares a product among the threads.
func (c *CPU) multiply(p product) {
	p.rounded = c.rounds(p.n, p.k)
	const smallResult, leastDepth = 128 * 128, 160
	if p.m*p.n <= smallResult && p.k >= 2*leastDepth && p.c.row == p.n && p.bias == nil && !p.relu {
		// A narrow layer's weight gradient: each thread takes the examples that it has in its cache.
		c.sum(p.c.data[:p.m*p.n], p.add, p.k, leastDepth, func(w *worker, partial []float32, lo, hi int) {
			w.multiply(product{
				c: rowMajor(partial, p.n), a: p.a.from(0, lo), b: p.b.from(lo, 0),
				m: p.m, n: p.n, k: hi - lo, rounded: p.rounded,
			})
		})
		return
	}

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
		part := p
		part.m = min(strips*(i+1)/down*simd.TileRows, p.m) - top
		part.n = min(panels*(j+1)/across*c.k.Panel, p.n) - left
		part.c = p.c.from(top, left)
		part.a = p.a.from(top, 0)
		part.b = p.b.from(0, left)
		if p.bias != nil {
			part.bias = p.bias[left:]
		}
		w.multiply(part)
	})
}
