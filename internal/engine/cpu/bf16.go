package cpu

import "github.com/curbench-go/curbench/internal/engine/simd"

// rounds reports whether a product of n columns and depth k takes its inputs in bfloat16. A narrow one
// would spend on rounding what it saves. It is asked of a whole product, never of one thread's part.
func (c *CPU) rounds(n, k int) bool {
	const least = 64
	return c.bf16 && min(n, k) >= least
}

// pairs is the number of floats that hold n values in bfloat16.
func pairs(n int) int { return ceilDiv(n, 2) }

// multiplyRounded is multiply in bfloat16. A block has twice the depth in the same bytes.
func (w *worker) multiplyRounded(p *product) {
	panel, t := w.k.Panel, &w.tile
	depth := 2 * ceilDiv(pairs(p.k), ceilDiv(pairs(p.k), blockDepth))
	for j := 0; j < p.n; j += blockWidth {
		for k := 0; k < p.k; k += depth {
			values := min(depth, p.k-k)
			p.prepare(t, k, j, values)
			t.Depth, t.BStep = pairs(values), panel
			if p.packed != nil {
				t.BPanel = pairs(p.k) * panel
				t.B = p.packed[j*pairs(p.k)+pairs(k)*panel:]
			} else {
				t.BPanel = t.Depth * panel
				t.B = w.floats(slotPackedB, t.Depth*roundUp(t.Cols, panel))
				w.packRounded(t.B, p.b.from(k, j), values, t.Cols)
			}
			w.roundedStrips(p.c.from(0, j), p.a.from(0, k), p.m, values)
		}
	}
}

// packRounded is pack into panels of pairs.
func (w *worker) packRounded(dst []float32, b matrix, depth, cols int) {
	panel, deep := w.k.Panel, pairs(depth)
	_, _ = dst[deep*roundUp(cols, panel)-1], b.data[(depth-1)*b.row+(cols-1)*b.col]
	const band = 16
	if b.col != 1 {
		paired := w.floats(slotPackedA, band*deep)
		for j := 0; j < cols; j += band {
			count := min(band, cols-j)
			w.k.BF16.PairAcross(paired, b.data[j*b.col:], count, depth, deep, b.col)
			w.k.Transpose(dst[j/panel*panel*deep+j%panel:], paired, count, deep, panel, deep)
		}
		return
	}
	for k := 0; k < depth; k += band {
		for j := 0; j < cols; j += panel {
			to, from := dst[j*deep+pairs(k)*panel:], b.data[k*b.row+j:]
			w.k.BF16.PairDown(to, from, min(band, depth-k), min(panel, cols-j), panel, b.row)
		}
	}
}

// roundedStrips rounds some rows of a at a time, and multiplies them by the block that the tile holds.
func (w *worker) roundedStrips(c, a matrix, rows, depth int) {
	t, together := &w.tile, simd.TileRows
	if a.col != 1 {
		together = blockRows
	}
	for first := 0; first < rows; first += together {
		count := min(together, rows-first)
		paired := w.roundRows(a.from(first, 0), count, depth)
		t.ARow, t.AStep = paired.row, paired.col
		for i := 0; i < count; i += simd.TileRows {
			t.Rows = min(simd.TileRows, count-i)
			t.A = paired.data[i*paired.row:]
			t.C = c.data[(first+i)*c.row:]
			w.k.BF16.Product(t)
		}
	}
}

// roundRows returns a as pairs, transposed if a is.
func (w *worker) roundRows(a matrix, rows, depth int) matrix {
	if a.col == 1 {
		stride := roundUp(pairs(depth), line)
		paired := w.floats(slotPackedA, rows*stride)
		w.k.BF16.PairAcross(paired, a.data, rows, depth, stride, a.row)
		return rowMajor(paired, stride)
	}
	stride := roundUp(rows, line) | line // no power of two, which the cache would map to few places
	paired := w.floats(slotPackedA, pairs(depth)*stride)
	w.k.BF16.PairDown(paired, a.data, depth, rows, stride, a.col)
	return rowMajor(paired, stride).t()
}
