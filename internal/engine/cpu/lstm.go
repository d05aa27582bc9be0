package cpu

import (
	"slices"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

// cell is one position of one sequence.
type cell struct {
	w          *worker
	row, next  int // next is 1 or −1, the way to the row of the next step
	gates      []float32
	i, f, g, o []float32 // the parts of gates
	c, before  []float32 // this position's cell, and that of the one that was read before it

	// product holds the weights' product with what the sequence's previous cell left in passed.
	product, passed []float32
	carried         []float32 // the flow of the cell's state, from the previous cell
}

// scan visits all cells in the order in which the layer reads them or, if backward, in the reverse.
// Sequences do not depend on one another, so a task takes a few of similar length through all their
// steps, and threads need not meet in between.
func (c *CPU) scan(p device.LSTM, backward bool, visit func(at *cell)) {
	n, length := p.Hidden, func(i int) int { return int(p.Start[i+1] - p.Start[i]) }
	weights, depth, cols := rowMajor(floats(p.Weights), n).t(), n, 4*n
	if backward {
		weights, depth, cols = weights.t(), cols, depth
	}
	packed, rounded := c.arena.alloc(depth*roundUp(cols, c.k.Panel)), c.rounds(cols, depth)
	defer c.arena.free(packed)
	if rounded {
		c.pool.workers[0].packRounded(packed.data, weights, depth, cols)
	} else {
		c.pool.workers[0].pack(packed.data, weights, depth, cols)
	}

	order := make([]int, len(p.Start)-1)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return length(b) - length(a) })
	gates, cells, groups := floats(p.Gates), floats(p.Cells), ceilDiv(len(order), simd.TileRows)
	c.pool.run(groups, func(w *worker, task int) {
		// Each half of the tasks gets every other group, so that both have long and short ones.
		task *= 2
		if task >= groups {
			task = (task-groups)/2*2 + 1
		}
		group := order[task*simd.TileRows : min((task+1)*simd.TileRows, len(order))]
		state := w.zeros(slotFirst, len(group)*6*n+n)
		products, passed, carried, zeros := state[:len(group)*cols], state[len(group)*cols:], state[len(group)*5*n:], state[len(group)*6*n:]
		at := &cell{w: w, next: 1}
		if p.Reverse != backward {
			at.next = -1
		}
		for step := range length(group[0]) {
			for length(group[len(group)-1]) <= step {
				group = group[:len(group)-1]
			}
			if step > 0 {
				w.multiply(product{
					c: rowMajor(products, cols), a: rowMajor(passed, depth), packed: packed.data,
					m: len(group), n: cols, k: depth, rounded: rounded,
				})
			}
			for j, sequence := range group {
				first, last := int(p.Start[sequence]), int(p.Start[sequence+1])-1
				at.row = first + step
				if p.Reverse != backward {
					at.row = last - step
				}
				before := at.row - 1
				if p.Reverse {
					before = at.row + 1
				}
				at.c, at.before = row(cells, at.row, n), zeros
				if first <= before && before <= last {
					at.before = row(cells, before, n)
				}
				at.gates = row(gates, at.row, 4*n)
				at.i, at.f, at.g, at.o = quarters(at.gates)
				at.product = row(products, j, cols)
				at.passed = row(passed, j, depth)
				at.carried = row(carried, j, n)
				visit(at)
			}
		}
	})
}

func quarters(x []float32) (i, f, g, o []float32) {
	n := len(x) / 4
	return x[:n], x[n : 2*n], x[2*n : 3*n], x[3*n:]
}

// slope multiplies d by the derivatives of the gates' activations.
func (at *cell) slope(d []float32) {
	k, n := at.w.k, len(at.c)
	k.SigmoidGrad(d[:2*n], d, at.gates)
	k.TanhGrad(d[2*n:3*n], d[2*n:], at.g)
	k.SigmoidGrad(d[3*n:], d[3*n:], at.o)
}

func (at *cell) squashed() []float32 {
	tanh := at.w.floats(slotSecond, len(at.c))
	at.w.k.Tanh(tanh, at.c)
	return tanh
}

// fusesCells reports whether one kernel does all of a cell's work.
func (c *CPU) fusesCells(p device.LSTM) bool { return c.k.Cells != nil && p.Hidden%line == 0 }

// LSTM implements device.Sequences: c = f·c′ + i·g, and h = o·tanh c.
func (c *CPU) LSTM(h, z device.Buffer, p device.LSTM) {
	k, n, out, in := c.k, p.Hidden, floats(h), floats(z)
	if c.fusesCells(p) {
		c.scan(p, false, func(at *cell) {
			h, z := row(out, at.row, n), row(in, at.row, 4*n)
			k.Cells.Forward(at.c, at.before, h, at.passed, at.gates, z, at.product, at.next)
		})
		return
	}
	c.scan(p, false, func(at *cell) {
		k.Axpby(at.gates, row(in, at.row, 4*n), at.product, 1, 1)
		k.Sigmoid(at.gates[:2*n], at.gates)
		k.Tanh(at.g, at.g)
		k.Sigmoid(at.o, at.o)
		k.Mul(at.c, at.f, at.before)
		k.MulAdd(at.c, at.i, at.g, at.c)
		k.Mul(at.passed, at.o, at.squashed())
		copy(row(out, at.row, n), at.passed)
	})
}

// LSTMGrad implements device.Sequences.
func (c *CPU) LSTMGrad(dz, dh device.Buffer, p device.LSTM) {
	k, n, out, in := c.k, p.Hidden, floats(dz), floats(dh)
	if c.fusesCells(p) {
		c.scan(p, true, func(at *cell) {
			dh, dz := row(in, at.row, n), row(out, at.row, 4*n)
			k.Cells.Backward(at.c, at.before, dh, at.product, at.carried, at.gates, dz, at.passed, at.next)
		})
		return
	}
	c.scan(p, true, func(at *cell) {
		d, dc, tanh := at.product, at.carried, at.squashed()
		di, df, dg, do := quarters(at.passed)
		k.Axpby(d, d, row(in, at.row, n), 1, 1)
		k.Mul(do, d, tanh)
		k.TanhGrad(d, d, tanh)
		k.MulAdd(dc, d, at.o, dc)
		k.Mul(di, dc, at.g)
		k.Mul(df, dc, at.before)
		k.Mul(dg, dc, at.i)
		k.Mul(dc, dc, at.f)
		at.slope(at.passed)
		copy(row(out, at.row, 4*n), at.passed)
	})
}

// LSTMTangent implements device.Sequences.
func (c *CPU) LSTMTangent(dh, dz device.Buffer, p device.LSTM) {
	k, n, out, in := c.k, p.Hidden, floats(dh), floats(dz)
	c.scan(p, false, func(at *cell) {
		k.Axpby(at.product, at.product, row(in, at.row, 4*n), 1, 1)
		at.slope(at.product)
		d, dc, tanh := at.passed, at.carried, at.squashed()
		di, df, dg, do := quarters(at.product)
		k.Mul(dc, dc, at.f)
		k.MulAdd(dc, df, at.before, dc)
		k.MulAdd(dc, di, at.g, dc)
		k.MulAdd(dc, dg, at.i, dc)
		k.TanhGrad(d, dc, tanh)
		k.Mul(d, d, at.o)
		k.MulAdd(d, do, tanh, d)
		copy(row(out, at.row, n), d)
	})
}
