package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// pairKernels emits the parts of attention in 16 bits.
func (v *vectors) pairKernels() {
	const block = "x []float32, rows, cols, stride int"
	v.kernel("Largest", "("+block+") float32", v.largest)
	v.kernel("Pair", "(dst []float32, dstStride int, "+block+", apart int, factor float32)", v.pair)
	v.kernel("Widen", "(dst []float32, dstStride int, "+block+", step float32)", v.widen)
	v.kernel("Softmax", "("+block+", scale float32)", v.softmax)
	names := ""
	for width := 16 / v.lanes; width <= v.panel; width += 16 / v.lanes {
		name := fmt.Sprint(v.id(), "PairProduct", width)
		v.routine(name, "(t *Tile)", func() { v.pairProduct(width) })
		names += name + ","
	}
	fmt.Fprintf(&v.fields, "PairProducts: []func(*Tile){%s},\n", names)
}

// eachColumn calls body for each vector across x. Its argument calls another for each row down from there.
func (v *vectors) eachColumn(body func(offset gp, down func(body func(at mem)))) {
	offset, last, stride := v.GP64(), v.stride(v.Param("cols")), v.stride(v.Param("stride"))
	v.XORQ(offset, offset)
	v.DECQ(last)
	v.while(offset, last, func() {
		body(offset, func(body func(at mem)) {
			at := v.word(v.Param("x").Base())
			v.ADDQ(offset, at)
			v.repeat(v.word(v.Param("rows")), func() {
				body(mem{Base: at})
				v.ADDQ(stride, at)
			})
		})
		v.ADDQ(operand.U8(4*v.lanes), offset)
	})
}

// mapBlock sets dst from each vector of x.
func (v *vectors) mapBlock(value func(at mem) vec) {
	stride := v.stride(v.Param("dstStride"))
	v.eachColumn(func(offset gp, down func(func(mem))) {
		to := v.word(v.Param("dst").Base())
		v.ADDQ(offset, to)
		down(func(at mem) {
			v.store(mem{Base: to}, nil, value(at))
			v.ADDQ(stride, to)
		})
	})
}

// largest compares the bits, whose order is that of the magnitudes, in half the time.
func (v *vectors) largest() {
	most, magnitude := v.zero(), v.bits(0x7fffffff)
	v.eachColumn(func(_ gp, down func(func(mem))) {
		column := v.zero()
		down(func(at mem) { v.VPMAXSD(v.and(v.load(at, nil), magnitude), column, column) })
		v.VPMAXSD(column, most, most)
	})
	v.VMOVSS(v.fold(v.VPMAXSD, most), must(v.ReturnIndex(0).Resolve()).Addr)
}

// paired rounds two vectors times a factor to 16 bits. low holds 0xffff.
func (v *vectors) paired(first, second mem, factor, low vec) vec {
	whole := func(at mem) vec { return v.round(v.mul(v.load(at, nil), factor)) }
	return v.addInt(v.and(whole(first), low), v.shiftLeft(whole(second), 16))
}

func (v *vectors) pair() {
	factor, low, apart := v.scalar("factor"), v.bits(0xffff), v.word(v.Param("apart"))
	v.mapBlock(func(at mem) vec { return v.paired(at, at.Idx(apart, 4), factor, low) })
}

func (v *vectors) widen() {
	step := v.scalar("step")
	v.mapBlock(func(at mem) vec { return v.mul(v.float(v.load(at, nil)), step) })
}

// softmax writes eˣ as 2ⁿ times a cubic. Adding 1.5·2²³ rounds to n, and leaves it in the lowest bits.
func (v *vectors) softmax() {
	power := v.held(0.0551717675, 0.242611579, 0.693261009, 0.999928047)
	scale := v.mul(v.scalar("scale"), v.number(math.Log2E))
	floor, rounder := v.number(-60), v.number(3<<22)
	v.eachColumn(func(offset gp, down func(func(mem))) {
		most, sum := v.bits(1<<31), v.zero()
		down(func(at mem) { v.VPMAXSD(at, most, most) })
		shift := v.sub(sum, v.mul(v.float(most), scale))
		var end gp
		down(func(at mem) {
			x := v.atLeast(v.horner(v.float(v.load(at, nil)), scale, shift), floor)
			n := v.add(x, rounder)
			e := v.addInt(power(v.sub(x, v.sub(n, rounder))), v.shiftLeft(n, 23))
			v.VADDPS(e, sum, sum)
			v.store(at, nil, e)
			end = at.Base
		})
		v.store(mem{Base: end}, nil, v.zero()) // the partner of an odd last row

		factor, low := v.div(v.number(math.MaxInt16), sum), v.bits(0xffff)
		to, stride, pairs := v.word(v.Param("x").Base()), v.stride(v.Param("stride")), v.word(v.Param("rows"))
		v.ADDQ(offset, to)
		from := mem{Base: v.copyOf(to)}
		v.INCQ(pairs)
		v.SHRQ(operand.U8(1), pairs)
		v.repeat(pairs, func() {
			v.store(mem{Base: to}, nil, v.paired(from, from.Idx(stride, 1), factor, low))
			v.ADDQ(stride, to)
			v.LEAQ(from.Idx(stride, 2), from.Base)
		})
	})
}

func (v *vectors) pairProduct(width int) {
	field := v.fieldsOf("t")
	top, c, rows := v.word(field("A").Base()), v.word(field("C").Base()), v.word(field("Rows"))
	aRow, aStep, bStep := v.stride(field("ARow")), v.stride(field("AStep")), v.stride(field("BStep"))
	one := v.GP64()
	v.MOVQ(operand.U32(1), one)
	v.while(one, rows, func() {
		var zeros []vec
		for range width {
			zeros = append(zeros, v.zero())
		}
		sums, a, b := v.copies(zeros), v.nextStrip(top, aRow), v.word(field("B").Base())
		v.repeat(v.word(field("Depth")), func() {
			v.outerProduct(sums, a, 0, v.nth(b, 0), func(x, y, sum vec) {
				if v.wide() {
					v.VPDPWSSD(x, y, sum)
				} else {
					v.VPADDD(v.binary(v.VPMADDWD, x, y), sum, sum)
				}
			})
			a.advance(v, aStep)
			v.ADDQ(bStep, b)
		})
		cRow := v.stride(field("CRow"))
		for _, row := range sums {
			for j, sum := range row {
				v.store(v.nth(c, j), nil, sum)
			}
			v.ADDQ(cRow, c)
		}
		v.SUBQ(operand.U8(tileRows), rows)
	})
}
