package cpu

import (
	"slices"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

// BlockProduct implements device.Shortcuts. A task takes some rows of y through all groups.
func (c *CPU) BlockProduct(y, x, weights, bias device.Buffer, b device.Blocks, add bool) {
	out, in, groups := floats(y), floats(x), len(b.Start)-1
	cols, depth, panel := len(out)/b.Rows, groups*b.Size, c.k.Panel
	packed := c.arena.alloc(depth * roundUp(cols, panel))
	defer c.arena.free(packed)
	c.each(ceilDiv(cols, panel), depth*panel, func(w *worker, lo, hi int) {
		left, byColumn := lo*panel, rowMajor(floats(weights), depth).t()
		w.pack(packed.data[left*depth:], byColumn.from(0, left), depth, min(hi*panel, cols)-left)
	})
	c.each(b.Rows, cols, func(w *worker, lo, hi int) {
		first := w.zeros(slotFirst, cols)
		copy(first, floats(bias))
		if add {
			w.k.AddRows(out[lo*cols:], first, hi-lo, cols, cols, 0)
		} else {
			w.k.CopyRows(out[lo*cols:], first, hi-lo, cols, cols, 0)
		}
		t, strip := &w.tile, w.floats(slotFirst, simd.TileRows*cols)
		for group := range groups {
			*t = simd.Tile{
				B: packed.data[group*b.Size*panel:], BStep: panel, BPanel: depth * panel,
				C: strip, CRow: cols, ARow: b.Size, AStep: 1, Cols: cols, Depth: b.Size,
			}
			at, end := firstBlock(b, group, lo), firstBlock(b, group, hi)
			w.multiplications += (end - at) * b.Size * cols
			for ; at < end; at += t.Rows {
				t.A, t.Rows = in[at*b.Size:], stripRows(end-at)
				w.k.Product(t)
				for i, to := range b.Row[at : at+t.Rows] {
					w.k.AddRows(row(out, int(to), cols), row(strip, i, cols), 1, cols, 0, 0)
				}
			}
		}
	})
}

// firstBlock returns the first of a group's blocks that does not lie above a row.
func firstBlock(b device.Blocks, group, row int) int {
	at, _ := slices.BinarySearch(b.Row[b.Start[group]:b.Start[group+1]], int32(row))
	return b.Start[group] + at
}

// BlockProductGrad implements device.Shortcuts. A task takes a group, and copies each row of dy that
// it needs once for both products.
func (c *CPU) BlockProductGrad(dx, dw, dy, x, weights device.Buffer, b device.Blocks) {
	const together = 16 * simd.TileRows // blocks
	groups, size, cols := len(b.Start)-1, b.Size, dy.Len()/b.Rows
	c.pool.run(groups, func(w *worker, group int) {
		own, sum := w.floats(slotFirst, cols*size), w.zeros(slotSecond, cols*size)
		w.k.CopyRows(own, floats(weights)[group*size:], cols, size, size, groups*size)
		// The stride is no power of two, which the caches would map to few places.
		d := rowMajor(w.floats(slotThird, together*(cols+line)), cols+line)
		for at, end := b.Start[group], b.Start[group+1]; at < end; at += together {
			rows := b.Row[at:min(at+together, end)]
			for i, from := range rows {
				copy(d.from(i, 0).data, row(floats(dy), int(from), cols))
			}
			if dx != nil {
				to := rowMajor(floats(dx)[at*size:], size)
				w.direct(to, d, rowMajor(own, size), len(rows), size, cols, false)
			}
			if dw != nil {
				blocks := rowMajor(floats(x)[at*size:], size)
				w.direct(rowMajor(sum, size), d.t(), blocks, cols, size, len(rows), true)
			}
		}
		if dw != nil {
			w.k.CopyRows(floats(dw)[group*size:], sum, cols, size, groups*size, size)
		}
	})
}
