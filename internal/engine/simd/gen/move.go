package main

import "github.com/mmcloughlin/avo/operand"

func (v *vectors) copyRows() {
	v.kernel("CopyRows", "(dst, src []float32, rows, cols, dstStride, srcStride int)", func() {
		s, rows, cols := v.slices("dst src"), v.word(v.Param("rows")), v.word(v.Param("cols"))
		dstStride, srcStride := v.word(v.Param("dstStride")), v.word(v.Param("srcStride"))
		eachRow := func(body func()) {
			v.repeat(rows, func() {
				body()
				v.advance(s, "dst", dstStride)
				v.advance(s, "src", srcStride)
			})
		}
		// Packing for a product copies rows of 8 floats, or of one panel. These need no inner loop,
		// and leave no rows for the general one. They ask for as many rows further down, which are
		// packed next.
		ahead := v.copyOf(rows)
		v.IMULQ(srcStride, ahead)
		for _, width := range []int{8, v.panel * v.lanes} {
			other := v.label("other")
			v.CMPQ(cols, operand.U8(width))
			v.JNE(other)
			eachRow(func() {
				for j := range max(width/v.lanes, 1) {
					if j*v.lanes%16 == 0 {
						v.PREFETCHT0(v.nth(s["src"], j).Idx(ahead, 4))
					}
					x := v.YMM()
					if width >= v.lanes {
						x = v.fresh()
					}
					v.VMOVUPS(v.nth(s["src"], j), x)
					v.VMOVUPS(x, v.nth(s["dst"], j))
				}
			})
			v.Label(string(other))
		}
		// Going down narrow rows, the mask is made once.
		wide := v.label("wide")
		v.CMPQ(cols, operand.U8(2*v.lanes))
		v.JGE(wide)
		v.sweep(s, cols, 1, func(c cursor) {
			at := c.pointers("dst src")
			v.repeat(v.copyOf(rows), func() {
				v.store(mem{Base: at["dst"]}, c.part, v.load(mem{Base: at["src"]}, c.part))
				v.advance(at, "dst", dstStride)
				v.advance(at, "src", srcStride)
			})
		})
		v.XORQ(rows, rows)
		v.Label(string(wide))
		eachRow(func() { v.sweep(s, cols, 4, func(c cursor) { c.set("dst", c.get("src")) }) })
	})
}

func (v *vectors) addRows() {
	v.kernel("AddRows", "(dst, src []float32, rows, cols, dstStride, srcStride int)", func() {
		s, cols := v.slices("dst src"), v.word(v.Param("cols"))
		dstStride, srcStride := v.word(v.Param("dstStride")), v.word(v.Param("srcStride"))
		v.repeat(v.word(v.Param("rows")), func() {
			v.sweep(s, cols, 4, func(c cursor) { c.set("dst", v.add(c.get("dst"), c.get("src"))) })
			v.advance(s, "dst", dstStride)
			v.advance(s, "src", srcStride)
		})
	})
}

// common emits what both instruction sets share.
func common() *file {
	v := &vectors{file: newFile(), lanes: 8}
	v.routine("transpose8", "(dst, src []float32, blocks, dstStride, srcStride int)", v.transpose)
	v.listChosen()

	v.function("floatMode", "() uint32")
	v.STMXCSR(must(v.ReturnIndex(0).Resolve()).Addr)
	v.RET()
	v.function("setFloatMode", "(mode uint32)")
	v.LDMXCSR(must(v.Param("mode").Resolve()).Addr)
	v.RET()
	v.function("pause", "()")
	v.PAUSE()
	v.RET()
	return v.file
}

// transpose turns a strip of 8 rows, one 8×8 block at a time. Each register is loaded with four
// columns of rows i and i + 4, which leaves a 4×4 transpose within each half.
func (v *vectors) transpose() {
	s := v.slices("dst src")
	dstStride, srcStride := v.stride(v.Param("dstStride")), v.stride(v.Param("srcStride"))
	v.repeat(v.word(v.Param("blocks")), func() {
		for range 2 {
			var in [4]vec
			row := v.copyOf(s["src"])
			for i := range in {
				in[i] = v.YMM()
				v.VMOVUPS(mem{Base: row}, in[i].AsX())
				v.VINSERTF128(operand.U8(1), mem{Base: row, Index: srcStride, Scale: 4}, in[i], in[i])
				v.ADDQ(srcStride, row)
			}
			for _, interleave := range []func(...op){v.VUNPCKLPS, v.VUNPCKHPS} {
				upper, lower := v.binary(interleave, in[0], in[1]), v.binary(interleave, in[2], in[3])
				for _, pair := range []func(...op){v.VUNPCKLPD, v.VUNPCKHPD} {
					v.VMOVUPS(v.binary(pair, upper, lower), mem{Base: s["dst"]})
					v.ADDQ(dstStride, s["dst"])
				}
			}
			v.ADDQ(operand.U8(16), s["src"])
		}
	})
}
