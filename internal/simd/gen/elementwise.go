package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

func (v *vectors) arithmetic() {
	v.elementwise("Axpby", "x y", "a b", 4, func(c cursor, k []vec) vec {
		return v.fma(k[0], c.get("x"), v.mul(k[1], c.get("y")))
	})
	v.elementwise("Scale", "x", "a b", 4, func(c cursor, k []vec) vec { return v.fma(k[0], c.get("x"), k[1]) })
	v.elementwise("Mul", "x y", "", 4, func(c cursor, _ []vec) vec { return v.mul(c.get("x"), c.get("y")) })
	v.elementwise("MulAdd", "x y z", "", 4, func(c cursor, _ []vec) vec {
		return v.fma(c.get("x"), c.get("y"), c.get("z"))
	})
	v.elementwise("AddReLU", "x y", "", 4, func(c cursor, _ []vec) vec {
		return v.atLeast(v.add(c.get("x"), c.get("y")), v.zero())
	})
	v.elementwise("Exp", "x", "a b", 1, func(c cursor, k []vec) vec { return v.exp(v.fma(k[0], c.get("x"), k[1])) })
}

func (v *vectors) activations() {
	activation := func(field string, f func(x vec) vec) {
		v.elementwise(field, "x", "", 1, func(c cursor, _ []vec) vec { return f(c.get("x")) })
	}
	gradient := func(field string, slope func(x vec) vec) {
		v.elementwise(field, "d x", "", 1, func(c cursor, _ []vec) vec { return v.mul(slope(c.get("x")), c.get("d")) })
	}
	leak := func(d, y, slope vec) vec { return v.choose(v.greater(y, v.zero(), false), d, v.mul(d, slope)) }
	one := func() vec { return v.number(1) }

	v.elementwise("Leaky", "x", "slope", 4, func(c cursor, k []vec) vec {
		x := c.get("x")
		return leak(x, x, k[0])
	})
	v.elementwise("LeakyGrad", "d y", "slope", 4, func(c cursor, k []vec) vec { return leak(c.get("d"), c.get("y"), k[0]) })
	activation("ELU", func(x vec) vec { return v.add(v.expm1(v.atMost(x, v.zero())), v.atLeast(x, v.zero())) })
	gradient("ELUGrad", func(y vec) vec { return v.add(v.atMost(y, v.zero()), one()) })
	activation("Tanh", func(x vec) vec {
		e := v.expm1(v.atMost(v.add(x, x), v.number(40)))
		return v.div(e, v.add(e, v.number(2)))
	})
	gradient("TanhGrad", func(y vec) vec { return v.sub(one(), v.mul(y, y)) })
	activation("Sigmoid", v.sigmoid)
	gradient("SigmoidGrad", func(y vec) vec { return v.mul(y, v.sub(one(), y)) })
	activation("GELU", func(x vec) vec {
		cdf, _ := v.normal(x)
		return v.mul(x, cdf)
	})
	gradient("GELUGrad", func(x vec) vec {
		cdf, bell := v.normal(x)
		return v.fma(v.mul(x, v.number(1/math.Sqrt(2*math.Pi))), bell, cdf)
	})

	// ½(1 + tanh u) is the sigmoid of 2u, and 2u = x(a + bx²).
	a := 2 * math.Sqrt(2/math.Pi)
	b := a * 0.044715
	gate := func(x vec) vec { return v.sigmoid(v.mul(x, v.polynomial(v.mul(x, x), b, a))) }
	activation("GELUTanh", func(x vec) vec { return v.mul(x, gate(x)) })
	gradient("GELUTanhGrad", func(x vec) vec {
		s := gate(x)
		return v.fma(v.mul(s, v.sub(one(), s)), v.mul(x, v.polynomial(v.mul(x, x), 3*b, a)), s)
	})
}

// polynomial takes its coefficients from the highest power down.
func (v *vectors) polynomial(x vec, coefficients ...float64) vec {
	sum := v.number(coefficients[0])
	for _, c := range coefficients[1:] {
		v.VFMADD213PS(v.number(c), x, sum)
	}
	return sum
}

// reduce writes eˣ as power·(1 + rest), with power = 2ⁿ and rest from the Taylor series at x − n·ln 2.
// At the lower bound n is −127, whose bit pattern is that of zero.
func (v *vectors) reduce(x vec) (power, rest vec) {
	const ln2High = 0.693359375 // few enough bits that its product with n is exact
	x = v.atMost(v.atLeast(x, v.number(-88.03)), v.number(88.37))
	whole := v.unary(v.VCVTPS2DQ, v.mul(x, v.number(math.Log2E)))
	n := v.unary(v.VCVTDQ2PS, whole)
	v.VFNMADD231PS(n, v.number(ln2High), x)
	v.VFNMADD231PS(n, v.number(math.Ln2-ln2High), x)
	rest = v.mul(x, v.polynomial(x, 1.0/5040, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 1.0/2, 1))
	return v.unary(v.VPSLLD, v.addInt(whole, v.bits(127)), operand.U8(23)), rest
}

func (v *vectors) exp(x vec) vec {
	power, rest := v.reduce(x)
	return v.fma(power, rest, power)
}

func (v *vectors) expm1(x vec) vec {
	power, rest := v.reduce(x)
	return v.fma(power, rest, v.sub(power, v.number(1)))
}

func (v *vectors) sigmoid(x vec) vec {
	denominator := v.add(v.exp(v.sub(v.zero(), x)), v.number(1))
	return v.div(v.number(1), denominator)
}

// normal returns Φ(x), by formula 7.1.26 of Abramowitz and Stegun, and exp(−x²/2).
func (v *vectors) normal(x vec) (cdf, bell vec) {
	bell = v.exp(v.mul(v.mul(x, x), v.number(-0.5)))
	t := v.div(v.number(1), v.polynomial(v.and(x, v.bits(0x7fffffff)), 0.3275911/math.Sqrt2, 1))
	series := v.polynomial(t, 1.061405429/2, -1.453152027/2, 1.421413741/2, -0.284496736/2, 0.254829592/2)
	tail := v.mul(v.mul(t, bell), series)
	return v.choose(v.greater(x, v.zero(), false), v.sub(v.number(1), tail), tail), bell
}

func (v *vectors) dropout() {
	v.kernel("Dropout", "(dst, x []float32, first, key, cut uint32, scale float32)", func() {
		index := v.addInt(v.scalar("first"), v.load(v.ramp, nil))
		key, cut, scale, step := v.scalar("key"), v.scalar("cut"), v.scalar("scale"), v.bits(uint32(v.lanes))
		factor1, factor2 := v.bits(0x7feb352d), v.bits(0x846ca68b)
		v.sweep(v.slices("dst x"), v.length("dst"), 1, func(c cursor) {
			h := v.xor(v.mulInt(v.xor(index, v.shiftRight(index, 16)), factor1), key)
			h = v.mulInt(v.xor(h, v.shiftRight(h, 15)), factor2)
			c.set("dst", v.choose(v.greater(cut, v.shiftRight(h, 8), true), v.zero(), v.mul(c.get("x"), scale)))
			v.VPADDD(step, index, index)
		})
	})
}

func (v *vectors) adam() {
	signature, scalars := v.parameters("p m v grad", "rate1 rate2 decay step unbias eps")
	v.kernel("Adam", signature, func() {
		k := scalars()
		rate1, rate2, decay, step, unbias, eps := k[0], k[1], k[2], k[3], k[4], k[5]
		v.sweep(v.slices("p m v grad"), v.length("p"), 1, func(c cursor) {
			g, mean, square := c.get("grad"), c.get("m"), c.get("v")
			v.VFMADD231PS(rate1, v.sub(g, mean), mean)
			v.VFMADD231PS(rate2, v.sub(v.mul(g, g), square), square)
			c.set("m", mean)
			c.set("v", square)
			change := v.div(v.mul(step, mean), v.fma(v.unary(v.VSQRTPS, square), unbias, eps))
			c.set("p", v.sub(v.mul(decay, c.get("p")), change))
		})
	})
}
