package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
)

// Winograd's points are 0, ±near, ±far and ∞.
const near, far = 0.75, 1.5

// transforms emits the kernels of productwinograd.go, in the order of its constants.
func (v *vectors) transforms() {
	const signature = "(w *Window)"
	v.routine(v.id()+"OfInput", signature, func() { v.toPoints(6, v.ofInput) })
	v.routine(v.id()+"OfGradient", signature, func() { v.toPoints(4, v.ofGradient) })
	v.routine(v.id()+"ToOutput", signature, v.toPixels)
	const ofWeights = "(dst, taps []float32, count, dstStride, tapStride int, a, b, c float32)"
	v.routine(v.id()+"OfWeights", ofWeights, v.ofWeights)
	fmt.Fprintf(&v.declarations, "var transforms%s = [3]func%s{%[3]sOfInput, %[3]sOfGradient, %[3]sToOutput}\n",
		v.name, signature, v.id())
}

// plus returns x + factor·y.
func (v *vectors) plus(x vec, factor float64, y vec) vec { return v.horner(v.number(factor), y, x) }

// ofInput returns Bᵀd. The rows of two opposite points share their even and their odd part.
func (v *vectors) ofInput(d []vec) []vec {
	end := func(d []vec) vec { return v.plus(v.plus(d[4], -near*near-far*far, d[2]), near*near*far*far, d[0]) }
	points := []vec{end(d)}
	for _, at := range [][2]float64{{near, far}, {far, near}} {
		point, other := at[0], at[1]
		even, odd := v.plus(d[4], -other*other, d[2]), v.plus(d[3], -other*other, d[1])
		points = append(points, v.plus(even, point, odd), v.plus(even, -point, odd))
	}
	return append(points, end(d[1:]))
}

// ofGradient returns Ad, the values of a cubic at the points.
func (v *vectors) ofGradient(d []vec) []vec {
	points := []vec{d[0]}
	for _, point := range []float64{near, far} {
		even, odd := v.plus(d[0], point*point, d[2]), v.plus(d[1], point*point, d[3])
		points = append(points, v.plus(even, point, odd), v.plus(even, -point, odd))
	}
	return append(points, d[3])
}

// toOutput returns Aᵀm.
func (v *vectors) toOutput(m []vec) []vec {
	nearEven, nearOdd := v.add(m[1], m[2]), v.sub(m[1], m[2])
	farEven, farOdd := v.add(m[3], m[4]), v.sub(m[3], m[4])
	return []vec{
		v.add(v.add(m[0], nearEven), farEven),
		v.plus(v.mul(v.number(near), nearOdd), far, farOdd),
		v.plus(v.mul(v.number(near*near), nearEven), far*far, farEven),
		v.plus(v.plus(m[5], near*near*near, nearOdd), far*far*far, farOdd),
	}
}

// ofWeights mixes each kernel's three lines into a quadratic, and takes its values at the points.
func (v *vectors) ofWeights() {
	s, lines := v.slices("dst taps"), []vec{v.scalar("a"), v.scalar("b"), v.scalar("c")}
	dstStride, tapStride := v.stride(v.Param("dstStride")), v.stride(v.Param("tapStride"))
	v.repeat(v.word(v.Param("count")), func() {
		for j := range v.panel {
			from, to := v.copyOf(s["taps"]), v.copyOf(s["dst"])
			d := []vec{v.zero(), v.zero(), v.zero()}
			for tap := range 9 {
				v.VFMADD231PS(v.nth(from, j), lines[tap/3], d[tap%3])
				v.ADDQ(tapStride, from)
			}
			put := func(x vec) {
				v.store(v.nth(to, j), nil, x)
				v.ADDQ(dstStride, to)
			}
			// Each value is divided by the product of its point's distances to the others.
			put(v.mul(d[0], v.number(1/(near*near*far*far))))
			for _, at := range [][2]float64{{near, far}, {far, near}} {
				point, other := at[0], at[1]
				scale := 1 / (2 * point * point * (point*point - other*other))
				even := v.plus(v.mul(d[0], v.number(scale)), scale*point*point, d[2])
				put(v.plus(even, scale*point, d[1]))
				put(v.plus(even, -scale*point, d[1]))
			}
			put(d[2])
		}
		v.ADDQ(operand.U32(4*v.lanes*v.panel), s["dst"])
		v.ADDQ(operand.U32(9*4*v.lanes*v.panel), s["taps"])
	})
}

// window is a Window in registers, at one vector of its channels.
type window struct {
	*vectors
	offset               gp // of those channels, in bytes
	pixel, line, point   gp // strides
	scratch, description gp
	next                 gp // from a point to the next tile's
}

// eachVector calls body for each vector of the channels.
func (v *vectors) eachVector(body func(w window)) {
	w := window{vectors: v, offset: v.GP64(), description: v.word(v.Param("w"))}
	w.pixel = v.stride(w.field("Channels"))
	w.line = v.stride(w.field("Line"))
	w.point = v.stride(w.field("Point"))
	w.next = v.stride(w.field("Next"))
	w.scratch = v.word(w.field("Scratch").Base())
	v.XORQ(w.offset, w.offset)
	top := v.label("channels")
	v.Label(string(top))
	body(w)
	v.ADDQ(operand.U8(4*v.lanes), w.offset)
	v.CMPQ(w.offset, w.pixel)
	v.JL(top)
}

func (w window) field(name string) gotypes.Component {
	return w.Param("w").Dereference(w.description).Field(name)
}

// start returns the address of these channels in one of the window's slices.
func (w window) start(slice string) gp {
	address := w.word(w.field(slice).Base())
	w.ADDQ(w.offset, address)
	return address
}

// prefetchPixel and prefetchPoint ask for the same place in the next tile. A tile has more streams than
// the processor follows by itself.
func (w window) prefetchPixel(at gp) { w.PREFETCHT1(mem{Base: at, Index: w.pixel, Scale: 4}) }
func (w window) prefetchPoint(at gp) { w.PREFETCHT1(mem{Base: at, Index: w.next, Scale: 1}) }

// kept is where a value waits between the two passes.
func (w window) kept(i, j int) mem { return w.nth(w.scratch, 6*i+j) }

// within does body only if i lies from one field of the window up to another.
func (w window) within(i int, first, end string, body func()) {
	skip := w.label("outside")
	w.CMPQ(must(w.field(first).Resolve()).Addr, operand.U8(i))
	w.JG(skip)
	w.CMPQ(must(w.field(end).Resolve()).Addr, operand.U8(i))
	w.JLE(skip)
	body()
	w.Label(string(skip))
}

// toPoints transforms side×side pixels down, and then across.
func (v *vectors) toPoints(side int, transform func([]vec) []vec) {
	v.eachVector(func(w window) {
		column := w.start("Pixels")
		for j := range side {
			pixels := make([]vec, side)
			for i := range pixels {
				pixels[i] = v.zero()
			}
			w.within(j, "Left", "Right", func() {
				at := v.copyOf(column)
				for i, pixel := range pixels {
					w.within(i, "Top", "Bottom", func() {
						v.VMOVUPS(mem{Base: at}, pixel)
						w.prefetchPixel(at)
						v.ADDQ(w.line, at)
					})
				}
				v.ADDQ(w.pixel, column)
			})
			for i, x := range transform(pixels) {
				v.store(w.kept(i, j), nil, x)
			}
		}
		at := w.start("Points")
		for i := range 6 {
			var line []vec
			for j := range side {
				line = append(line, v.load(w.kept(i, j), nil))
			}
			for _, x := range transform(line) {
				v.store(mem{Base: at}, nil, x)
				w.prefetchPoint(at)
				v.ADDQ(w.point, at)
			}
		}
	})
}

// toPixels transforms the points across, and then down.
func (v *vectors) toPixels() {
	v.eachVector(func(w window) {
		at := w.start("Points")
		for i := range 6 {
			var line []vec
			for range 6 {
				line = append(line, v.load(mem{Base: at}, nil))
				w.prefetchPoint(at)
				v.ADDQ(w.point, at)
			}
			for j, x := range v.toOutput(line) {
				v.store(w.kept(i, j), nil, x)
			}
		}
		column, finish := w.start("Pixels"), w.ending()
		for j := range 4 {
			w.within(j, "Left", "Right", func() {
				var points []vec
				for i := range 6 {
					points = append(points, v.load(w.kept(i, j), nil))
				}
				at := v.copyOf(column)
				for i, y := range v.toOutput(points) {
					w.within(i, "Top", "Bottom", func() {
						finish(mem{Base: at}, y)
						w.prefetchPixel(at)
						v.ADDQ(w.line, at)
					})
				}
				v.ADDQ(w.pixel, column)
			})
		}
	})
}

// ending returns what stores a pixel, after the window's Add, Bias and ReLU.
func (w window) ending() func(to mem, y vec) {
	add, relu, bias := w.word(w.field("Add")), w.word(w.field("ReLU")), w.zero()
	w.unlessZero(w.word(w.field("Bias").Len()), func() { w.VMOVUPS(mem{Base: w.start("Bias")}, bias) })
	return func(to mem, y vec) {
		w.unlessZero(add, func() { w.VADDPS(to, y, y) })
		w.VADDPS(bias, y, y)
		w.unlessZero(relu, func() { w.VMAXPS(y, w.zero(), y) })
		w.store(to, nil, y)
	}
}
