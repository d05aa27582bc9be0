package main

import "math"

// machine is what the element-wise kernels need of an instruction set. Each operation returns a new vector,
// but horner and deduct may overwrite their first.
type machine[vec any] interface {
	bits(value uint32) vec
	zero() vec
	add(a, b vec) vec
	sub(a, b vec) vec
	mul(a, b vec) vec
	div(a, b vec) vec
	and(a, b vec) vec
	addInt(a, b vec) vec
	atLeast(x, floor vec) vec
	atMost(x, ceiling vec) vec
	fma(a, b, c vec) vec      // a·b + c
	horner(sum, x, c vec) vec // sum·x + c
	deduct(x, a, b vec) vec   // x − a·b
	sqrt(x vec) vec
	round(x vec) vec // to integers
	float(x vec) vec // from integers
	shiftLeft(x vec, n int) vec
	ifPositive(x, yes, no vec) vec

	// over emits a kernel that sweeps some slices, with the floats as k.
	over(field, slices, floats string, unroll int, body func(c place[vec], k []vec))
	// columnwise emits a kernel that sweeps each row of the matrices together with the same row vectors.
	columnwise(field, matrices, rowVectors, floats string, body func(c place[vec], k []vec))
}

// place is one vector's worth of each slice in a sweep.
type place[vec any] interface {
	get(name string) vec
	set(name string, x vec)
}

// formulas describes each element-wise kernel once, for all instruction sets.
type formulas[vec any] struct{ machine[vec] }

func (v formulas[vec]) emit() {
	v.arithmetic()
	v.activations()
	v.adam()
	v.columns()
}

func (v formulas[vec]) number(value float64) vec { return v.bits(math.Float32bits(float32(value))) }

// elementwise emits a kernel that sets dst from the other slices and the floats k.
func (v formulas[vec]) elementwise(field, inputs, floats string, unroll int, value func(c place[vec], k []vec) vec) {
	v.over(field, "dst "+inputs, floats, unroll, func(c place[vec], k []vec) { c.set("dst", value(c, k)) })
}

func (v formulas[vec]) arithmetic() {
	v.elementwise("Axpby", "x y", "a b", 4, func(c place[vec], k []vec) vec {
		return v.fma(k[0], c.get("x"), v.mul(k[1], c.get("y")))
	})
	v.elementwise("Scale", "x", "a b", 4, func(c place[vec], k []vec) vec { return v.fma(k[0], c.get("x"), k[1]) })
	v.elementwise("Mul", "x y", "", 4, func(c place[vec], _ []vec) vec { return v.mul(c.get("x"), c.get("y")) })
	v.elementwise("MulAdd", "x y z", "", 4, func(c place[vec], _ []vec) vec {
		return v.fma(c.get("x"), c.get("y"), c.get("z"))
	})
	v.elementwise("AddReLU", "x y", "", 4, func(c place[vec], _ []vec) vec {
		return v.atLeast(v.add(c.get("x"), c.get("y")), v.zero())
	})
	v.elementwise("Exp", "x", "a b", 1, func(c place[vec], k []vec) vec { return v.exp(v.fma(k[0], c.get("x"), k[1])) })
}

func (v formulas[vec]) activations() {
	activation := func(field string, f func(x vec) vec) {
		v.elementwise(field, "x", "", 1, func(c place[vec], _ []vec) vec { return f(c.get("x")) })
	}
	gradient := func(field string, slope func(x vec) vec) {
		v.elementwise(field, "d x", "", 1, func(c place[vec], _ []vec) vec { return v.mul(slope(c.get("x")), c.get("d")) })
	}
	leak := func(d, y, slope vec) vec { return v.ifPositive(y, d, v.mul(d, slope)) }
	one := func() vec { return v.number(1) }

	v.elementwise("Leaky", "x", "slope", 4, func(c place[vec], k []vec) vec {
		x := c.get("x")
		return leak(x, x, k[0])
	})
	v.elementwise("LeakyGrad", "d y", "slope", 4, func(c place[vec], k []vec) vec { return leak(c.get("d"), c.get("y"), k[0]) })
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
func (v formulas[vec]) polynomial(x vec, coefficients ...float64) vec {
	sum := v.number(coefficients[0])
	for _, c := range coefficients[1:] {
		sum = v.horner(sum, x, v.number(c))
	}
	return sum
}

// reduce writes eˣ as power·(1 + rest), with power = 2ⁿ and rest from the Taylor series at x − n·ln 2.
// At the lower bound n is −127, whose bit pattern is that of zero.
func (v formulas[vec]) reduce(x vec) (power, rest vec) {
	const ln2High = 0.693359375 // few enough bits that its product with n is exact
	x = v.atMost(v.atLeast(x, v.number(-88.03)), v.number(88.37))
	whole := v.round(v.mul(x, v.number(math.Log2E)))
	n := v.float(whole)
	x = v.deduct(x, n, v.number(ln2High))
	x = v.deduct(x, n, v.number(math.Ln2-ln2High))
	rest = v.mul(x, v.polynomial(x, 1.0/5040, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 1.0/2, 1))
	return v.shiftLeft(v.addInt(whole, v.bits(127)), 23), rest
}

func (v formulas[vec]) exp(x vec) vec {
	power, rest := v.reduce(x)
	return v.fma(power, rest, power)
}

func (v formulas[vec]) expm1(x vec) vec {
	power, rest := v.reduce(x)
	return v.fma(power, rest, v.sub(power, v.number(1)))
}

func (v formulas[vec]) sigmoid(x vec) vec {
	denominator := v.add(v.exp(v.sub(v.zero(), x)), v.number(1))
	return v.div(v.number(1), denominator)
}

// normal returns Φ(x), by formula 7.1.26 of Abramowitz and Stegun, and exp(−x²/2).
func (v formulas[vec]) normal(x vec) (cdf, bell vec) {
	bell = v.exp(v.mul(v.mul(x, x), v.number(-0.5)))
	t := v.div(v.number(1), v.polynomial(v.and(x, v.bits(0x7fffffff)), 0.3275911/math.Sqrt2, 1))
	series := v.polynomial(t, 1.061405429/2, -1.453152027/2, 1.421413741/2, -0.284496736/2, 0.254829592/2)
	tail := v.mul(v.mul(t, bell), series)
	return v.ifPositive(x, v.sub(v.number(1), tail), tail), bell
}

func (v formulas[vec]) columns() {
	centred := func(c place[vec], x, mean string) vec { return v.sub(c.get(x), c.get(mean)) }
	v.columnwise("ColumnSum", "x", "sum", "", func(c place[vec], _ []vec) { c.set("sum", v.add(c.get("sum"), c.get("x"))) })
	v.columnwise("ColumnDot", "x y", "xMean yMean sum", "", func(c place[vec], _ []vec) {
		c.set("sum", v.fma(centred(c, "x", "xMean"), centred(c, "y", "yMean"), c.get("sum")))
	})
	v.columnwise("Affine", "dst x", "mean a b", "floor", func(c place[vec], k []vec) {
		c.set("dst", v.atLeast(v.fma(centred(c, "x", "mean"), c.get("a"), c.get("b")), k[0]))
	})
	v.columnwise("NormGrad", "dst d x", "mean a b c", "", func(c place[vec], _ []vec) {
		c.set("dst", v.fma(c.get("a"), c.get("d"), v.fma(c.get("b"), centred(c, "x", "mean"), c.get("c"))))
	})

	v.columnwise("CountedSum", "x", "sum counts", "", func(c place[vec], _ []vec) {
		c.set("sum", v.fma(c.get("counts"), c.get("x"), c.get("sum")))
	})
	v.columnwise("CountedSquares", "x", "mean sum counts", "", func(c place[vec], _ []vec) {
		d := centred(c, "x", "mean")
		c.set("sum", v.fma(v.mul(c.get("counts"), d), d, c.get("sum")))
	})
	v.columnwise("CountedNormGrad", "dst d x", "mean a b c counts", "", func(c place[vec], _ []vec) {
		shared := v.fma(c.get("b"), centred(c, "x", "mean"), c.get("c"))
		c.set("dst", v.fma(c.get("a"), c.get("d"), v.mul(c.get("counts"), shared)))
	})
}

func (v formulas[vec]) adam() {
	v.over("Adam", "p m v grad", "rate1 rate2 decay step unbias eps", 1, func(c place[vec], k []vec) {
		rate1, rate2, decay, step, unbias, eps := k[0], k[1], k[2], k[3], k[4], k[5]
		g, mean, square := c.get("grad"), c.get("m"), c.get("v")
		mean = v.horner(v.sub(g, mean), rate1, mean)
		square = v.horner(v.sub(v.mul(g, g), square), rate2, square)
		c.set("m", mean)
		c.set("v", square)
		c.set("p", v.sub(v.mul(decay, c.get("p")), v.div(v.mul(step, mean), v.horner(v.sqrt(square), unbias, eps))))
	})
}

// The linter sees that a method is used only through an interface that is not generic.
type (
	x86Machine  interface{ machine[vec] }
	neonMachine interface{ machine[*value] }
	x86Place    interface{ place[vec] }
	neonCursor  interface{ place[*value] }
)

var (
	_ x86Machine  = (*vectors)(nil)
	_ neonMachine = (*neon)(nil)
	_ x86Place    = cursor{}
	_ x86Place    = columnCursor{}
	_ neonCursor  = neonPlace{}
)
