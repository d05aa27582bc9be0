package main

import (
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/operand"
)

// A column kernel's slices of these names are special. It may add to the row vector sums, and
// counts has one value for each row.
const (
	sums   = "sum"
	counts = "counts"
)

func (v *vectors) columnwise(field, matrices, rowVectors, floats string, body func(c place[vec], k []vec)) {
	signature, scalars := v.parameters(matrices+" "+rowVectors, floats)
	v.kernel(field, signature, func() {
		k, s := scalars(), v.slices(matrices+" "+rowVectors)
		left, cols := v.length(matrices), v.length(rowVectors)
		eachRow := func(row func()) {
			v.while(cols, left, func() {
				row()
				v.advance(s, matrices, cols)
				if s[counts] != nil {
					v.ADDQ(operand.U8(4), s[counts])
				}
				v.SUBQ(cols, left)
			})
		}

		// Rows of a few whole vectors need no inner loop, and their sums stay in registers. They
		// leave no rows for the general loop.
		adds := slices.Contains(strings.Fields(rowVectors), sums)
		for _, width := range []int{1, 2, 4, 8} {
			other := v.label("other")
			v.CMPQ(cols, operand.U32(width*v.lanes))
			v.JNE(other)
			row := make([]columnCursor, width)
			for j := range row {
				row[j].cursor = cursor{v: v, slices: s, slot: j}
				if adds {
					row[j].held = row[j].cursor.get(sums)
				}
			}
			eachRow(func() {
				for _, c := range row {
					body(c, k)
				}
			})
			for _, c := range row {
				if adds {
					c.cursor.set(sums, c.held)
				}
			}
			v.Label(string(other))
		}
		eachRow(func() { v.sweep(s, cols, 4, func(c cursor) { body(columnCursor{cursor: c}, k) }) })
	})
}

// columnCursor is a cursor in a column kernel. held, unless nil, stands in for its part of sums.
type columnCursor struct {
	cursor
	held vec
}

func (c columnCursor) get(name string) vec {
	switch {
	case name == counts:
		return c.v.broadcast(mem{Base: c.slices[name]})
	case name == sums && c.held != nil:
		return c.held
	}
	return c.cursor.get(name)
}

func (c columnCursor) set(name string, x vec) {
	if name == sums && c.held != nil {
		c.v.VMOVAPS(x, c.held)
		return
	}
	c.cursor.set(name, x)
}
