package main

import "strings"

// pooling emits a kernel over the 2×2 windows of two lines. In body, corner gives an address in a slice of such lines.
func (v *vectors) pooling(
	field, narrow, wide string,
	body func(c cursor, at addresses, corner func(name string, i int) mem),
) {
	v.kernel(field, "("+strings.ReplaceAll(narrow+" "+wide, " ", ", ")+" []float32, windows, channels, line int)", func() {
		s, channels := v.slices(narrow+" "+wide), v.word(v.Param("channels"))
		pixel, line := v.stride(v.Param("channels")), v.stride(v.Param("line"))
		both := v.copyOf(pixel)
		v.ADDQ(line, both)
		v.sweep(s, channels, 1, func(c cursor) {
			at := c.pointers(narrow + " " + wide)
			v.repeat(v.word(v.Param("windows")), func() {
				body(c, at, func(name string, i int) mem {
					if i == 0 {
						return mem{Base: at[name]}
					}
					return mem{Base: at[name], Index: []gp{pixel, line, both}[i-1], Scale: 1}
				})
				for name := range strings.FieldsSeq(narrow) {
					v.ADDQ(pixel, at[name])
				}
				for name := range strings.FieldsSeq(wide) {
					v.LEAQ(mem{Base: at[name], Index: pixel, Scale: 2}, at[name])
				}
			})
		})
	})
}

func (v *vectors) largestOf(x [4]vec) vec {
	return v.atLeast(v.atLeast(x[0], x[1]), v.atLeast(x[2], x[3]))
}

// firstOf returns which of x is the first of the largest, from 0 to 3.
func (v *vectors) firstOf(x [4]vec, largest vec) vec {
	first := v.number(3)
	for i := 2; i >= 0; i-- {
		v.chooseInto(first, v.greater(largest, x[i], false), first, v.number(float64(i)))
	}
	return first
}

func (v *vectors) pools() {
	v.poolPlanes()
	corners := func(c cursor, corner func(string, int) mem) (x [4]vec, largest vec) {
		for i := range x {
			x[i] = v.load(corner("x", i), c.part)
		}
		return x, v.largestOf(x)
	}
	v.pooling("Pool", "dst", "x", func(c cursor, at addresses, corner func(string, int) mem) {
		_, largest := corners(c, corner)
		v.store(mem{Base: at["dst"]}, c.part, largest)
	})
	v.pooling("PoolChoice", "dst choice", "x", func(c cursor, at addresses, corner func(string, int) mem) {
		x, largest := corners(c, corner)
		v.store(mem{Base: at["dst"]}, c.part, largest)
		v.store(mem{Base: at["choice"]}, c.part, v.firstOf(x, largest))
	})
	v.pooling("PoolGrad", "d", "dst x", func(c cursor, at addresses, corner func(string, int) mem) {
		x, largest := corners(c, corner)
		left, zero := v.load(mem{Base: at["d"]}, c.part), v.zero()
		for i := range 3 {
			later := v.greater(largest, x[i], false)
			v.store(corner("dst", i), c.part, v.choose(later, zero, left))
			left = v.choose(later, left, zero)
		}
		v.store(corner("dst", 3), c.part, left)
	})
}
