package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// roughKernels emits what stands between the products in integers.
func (v *vectors) roughKernels() {
	v.kernel("Normalize", "(dst, x, gamma, beta []float32, eps float32)", v.normalize)
	v.kernel("GELU", "(dst, x []float32)", v.roughGELU)
	v.kernel("Softmax", "(x []float32, rows, cols, stride int, scale float32)", v.roughSoftmax)
}

// held returns a polynomial whose coefficients, from the highest power down, stay in registers.
func (v *vectors) held(coefficients ...float64) func(x vec) vec {
	var all []vec
	for _, c := range coefficients {
		all = append(all, v.number(c))
	}
	return func(x vec) vec {
		sum := v.fma(all[0], x, all[1])
		for _, c := range all[2:] {
			sum = v.horner(sum, x, c)
		}
		return sum
	}
}

// mean keeps a sum for each place in a chunk, so that its order is the same for any width of vectors.
func (v *vectors) mean(add func(x, sum vec)) vec {
	var sums []vec
	for range chunk / v.lanes {
		sums = append(sums, v.zero())
	}
	v.eachChunk(func(x gp) {
		for j, sum := range sums {
			add(v.load(v.nth(x, j), nil), sum)
		}
	})
	count := v.XMM()
	v.VMOVQ(v.length("x"), count)
	return v.div(v.everywhere(v.add, sums), v.float(v.broadcast(count)))
}

func (v *vectors) normalize() {
	mean := v.mean(func(x, sum vec) { v.VADDPS(x, sum, sum) })
	variance := v.mean(func(x, sum vec) {
		d := v.sub(x, mean)
		v.VFMADD231PS(d, d, sum)
	})
	factor := v.div(v.number(1), v.sqrt(v.add(variance, v.scalar("eps"))))
	v.sweep(v.slices("dst x gamma beta"), v.length("x"), 4, func(c cursor) {
		c.set("dst", v.horner(v.mul(v.sub(c.get("x"), mean), factor), c.get("gamma"), c.get("beta")))
	})
}

// roughGELU takes Φ(x) − ½ for an odd polynomial up to ±4, where that reaches ±½.
func (v *vectors) roughGELU() {
	series := v.held(2.25882184e-08, -1.58882767e-06, 4.77638977e-05, -0.000812187583,
		0.00876369152, -0.0645544134, 0.397870267)
	low, high, half := v.number(-4), v.number(4), v.number(0.5)
	v.sweep(v.slices("dst x"), v.length("x"), 4, func(c cursor) {
		x := c.get("x")
		x = v.atLeast(x, low)
		within := v.atMost(x, high)
		c.set("dst", v.mul(x, v.horner(series(v.mul(within, within)), within, half)))
	})
}

// roughSoftmax writes eˣ as 2ⁿ times a cubic. Adding 1.5·2²³ rounds to n, and leaves it in the lowest bits.
func (v *vectors) roughSoftmax() {
	power := v.held(0.0551717675, 0.242611579, 0.693261009, 0.999928047)
	scale := v.mul(v.scalar("scale"), v.number(math.Log2E))
	floor, rounder := v.number(-60), v.number(3<<22)
	top, stride := v.word(v.Param("x").Base()), v.stride(v.Param("stride"))
	down := func(body func(at mem)) {
		at := v.copyOf(top)
		v.repeat(v.word(v.Param("rows")), func() {
			body(mem{Base: at})
			v.ADDQ(stride, at)
		})
	}
	column, cols := v.GP64(), v.word(v.Param("cols"))
	v.MOVQ(operand.U32(1), column)
	v.while(column, cols, func() {
		most, sum := v.number(math.Inf(-1)), v.zero()
		down(func(at mem) { v.VMAXPS(at, most, most) })
		shift := v.sub(sum, v.mul(most, scale))
		down(func(at mem) {
			x := v.atLeast(v.horner(v.load(at, nil), scale, shift), floor)
			n := v.add(x, rounder)
			e := v.addInt(power(v.sub(x, v.sub(n, rounder))), v.shiftLeft(n, 23))
			v.VADDPS(e, sum, sum)
			v.store(at, nil, e)
		})
		share := v.div(v.number(1), sum)
		down(func(at mem) { v.store(at, nil, v.mul(v.load(at, nil), share)) })
		v.ADDQ(operand.U8(4*v.lanes), top)
		v.ADDQ(operand.U8(v.lanes), column)
	})
}
