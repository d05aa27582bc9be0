package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// segmentwise emits a kernel that sums up each column of each segment of rows by step, and then
// has finish write the segment's rows.
func (v *vectors) segmentwise(
	field, inputs string,
	first float64,
	step func(c cursor, total vec) vec,
	finish func(total vec) func(c cursor) vec,
) {
	names := "dst " + inputs
	list := parameterList(names, "")
	v.kernel(field, list[:len(list)-1]+", start []int32, cols int)", func() {
		s, cols := v.slices(names), v.word(v.Param("cols"))
		v.sweep(s, cols, 1, func(column cursor) {
			from, start, segments := column.pointers(names), v.word(v.Param("start").Base()), v.length("start")
			v.DECQ(segments)
			eachRow := func(body func(c cursor)) {
				at, rows := v.GP64(), v.GP64()
				v.MOVLQSX(mem{Base: start}, at)
				v.MOVLQSX(mem{Base: start, Disp: 4}, rows)
				v.SUBQ(at, rows)
				v.IMULQ(cols, at)
				v.repeat(rows, func() {
					body(cursor{v, from, at, 0, column.part})
					v.ADDQ(cols, at)
				})
			}
			v.repeat(segments, func() {
				total := v.number(first)
				eachRow(func(c cursor) { v.VMOVAPS(step(c, total), total) })
				value := finish(total)
				eachRow(func(c cursor) { c.set("dst", value(c)) })
				v.ADDQ(operand.U8(4), start)
			})
		})
	})
}

func (v *vectors) segments() {
	less := func(total vec) func(c cursor) vec {
		return func(c cursor) vec { return v.sub(c.get("x"), total) }
	}
	over := func(total vec) func(c cursor) vec {
		share := v.div(v.number(1), total)
		return func(c cursor) vec { return v.mul(c.get("x"), share) }
	}
	largest := func(c cursor, total vec) vec { return v.atLeast(c.get("x"), total) }
	dot := func(c cursor, total vec) vec { return v.fma(c.get("x"), c.get("y"), total) }
	sum := func(c cursor, total vec) vec { return v.add(total, c.get("x")) }
	v.segmentwise("LessMax", "x", math.Inf(-1), largest, less)
	v.segmentwise("LessDot", "x y", 0, dot, less)
	v.segmentwise("OverSum", "x", 0, sum, over)
}
