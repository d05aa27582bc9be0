package main

// roughKernels emits what stands between the products in integers.
func (v *vectors) roughKernels() {
	v.kernel("Normalize", "(dst, x, gamma, beta []float32, eps float32)", v.normalize)
	v.kernel("GELU", "(dst, x []float32)", v.roughGELU)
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
