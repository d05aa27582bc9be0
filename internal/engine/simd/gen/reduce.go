package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// total sweeps n floats into four partial results, to hide the latency, and combines them.
func (v *vectors) total(s addresses, n gp, start float64, combine func(...op), step func(c cursor, partial vec)) reg.Register {
	var partial [4]vec
	for i := range partial {
		partial[i] = v.number(start)
	}
	v.sweep(s, n, len(partial), func(c cursor) { step(c, partial[c.slot]) })
	return v.fold(combine, v.binary(combine, v.binary(combine, partial[0], partial[1]), v.binary(combine, partial[2], partial[3])))
}

func (v *vectors) reductions() {
	reduction := func(field, inputs, floats string, start float64, combine func(...op), step func(c cursor, k []vec, partial vec)) {
		signature, scalars := v.parameters(inputs, floats)
		v.kernel(field, signature+" float32", func() {
			k := scalars()
			result := v.total(v.slices(inputs), v.length(inputs), start, combine, func(c cursor, partial vec) { step(c, k, partial) })
			v.VMOVSS(result, must(v.ReturnIndex(0).Resolve()).Addr)
		})
	}
	product := func(c cursor, sum vec) { v.VFMADD231PS(c.get("x"), c.get("y"), sum) }

	reduction("Sum", "x", "", 0, v.VADDPS, func(c cursor, _ []vec, sum vec) { v.VADDPS(c.get("x"), sum, sum) })
	reduction("Max", "x", "", math.Inf(-1), v.VMAXPS, func(c cursor, _ []vec, most vec) {
		v.VMAXPS(c.or(c.get("x"), most), most, most)
	})
	reduction("Dot", "x y", "", 0, v.VADDPS, func(c cursor, _ []vec, sum vec) { product(c, sum) })
	reduction("Deviation", "x", "mean", 0, v.VADDPS, func(c cursor, k []vec, sum vec) {
		d := v.sub(c.or(c.get("x"), k[0]), k[0])
		v.VFMADD231PS(d, d, sum)
	})
	v.kernel("Dots", "(dst, x, y []float32, cols int)", func() {
		s, cols := v.slices("dst x y"), v.word(v.Param("cols"))
		rows := v.length("dst")
		v.eightDots(s, rows, cols)
		v.repeat(rows, func() {
			v.VMOVSS(v.total(s, cols, 0, v.VADDPS, product), mem{Base: s["dst"]})
			v.ADDQ(operand.U8(4), s["dst"])
			v.advance(s, "x y", cols)
		})
	})
	v.segments()
}

// eightDots takes eight rows at a time if they have headCols columns, as folding one sum takes
// longer than forming it. It leaves the other rows.
func (v *vectors) eightDots(s addresses, rows, cols gp) {
	other, eight := v.label("other"), v.GP64()
	v.CMPQ(cols, operand.U8(headCols))
	v.JNE(other)
	v.MOVQ(operand.U32(8), eight)
	v.while(eight, rows, func() {
		var sums []vec
		for i := range 8 {
			sum := v.YMM()
			v.VXORPS(sum, sum, sum)
			for j := 0; j < headCols; j += 8 {
				x, at := v.YMM(), 4*(i*headCols+j)
				v.VMOVUPS(mem{Base: s["x"], Disp: at}, x)
				v.VFMADD231PS(mem{Base: s["y"], Disp: at}, x, sum)
			}
			sums = append(sums, sum)
		}
		// Two rounds of adding neighbours leave four rows in a vector, with half a sum in each half.
		for _, apart := range []int{1, 2} {
			for i := 0; i < 8; i += 2 * apart {
				v.VHADDPS(sums[i+apart], sums[i], sums[i])
			}
		}
		lower, upper := v.YMM(), v.YMM()
		v.VPERM2F128(operand.U8(0x20), sums[4], sums[0], lower)
		v.VPERM2F128(operand.U8(0x31), sums[4], sums[0], upper)
		v.VADDPS(lower, upper, lower)
		v.VMOVUPS(lower, mem{Base: s["dst"]})
		v.ADDQ(operand.U8(4*8), s["dst"])
		v.ADDQ(operand.U32(4*8*headCols), s["x"])
		v.ADDQ(operand.U32(4*8*headCols), s["y"])
		v.SUBQ(eight, rows)
	})
	v.Label(string(other))
}
