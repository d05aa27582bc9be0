package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// These are as in integers.go of the simd package.
const (
	chunk       = 64
	chunkSteps  = 16
	groupLength = 178
	pairLength  = 89.8
)

// generateIntegers emits the kernels of simd.Integers, and the table that names them.
func generateIntegers(name string, lanes, panel int) *file {
	v := &vectors{file: newFile(), name: name, lanes: lanes, panel: panel}
	v.constants()
	v.kernel("Rotate", "(dst, x, factors []float32)", v.rotate)
	v.kernel("Quantize", "(dst, x []float32) float32", v.quantize)
	v.kernel("Product", "(t *IntegerTile)", v.integerProduct)
	v.roughKernels()
	v.pairKernels()
	fmt.Fprintf(&v.declarations, "var set%s = Integers{\nPanel: %d,\n%s}\n",
		name, lanes*panel, v.fields.String())
	return v.file
}

// swap exchanges the lanes that lie a power of two apart.
func (v *vectors) swap(x vec, apart int) vec {
	if apart < 4 {
		return v.unary(v.VPERMILPS, x, operand.U8(map[int]int{1: 0xb1, 2: 0x4e}[apart]))
	}
	r := v.fresh()
	if v.wide() {
		v.VSHUFF32X4(operand.U8(map[int]int{4: 0xb1, 8: 0x4e}[apart]), x, x, r)
	} else {
		v.VPERM2F128(operand.U8(1), x, x, r)
	}
	return r
}

// everywhere combines the lanes of some vectors into each lane of one. It always joins the two
// halves of what is left, so the order is the same for any width of vectors.
func (v *vectors) everywhere(combine func(a, b vec) vec, all []vec) vec {
	for half := len(all) / 2; half > 0; half /= 2 {
		for i := range half {
			all[i] = combine(all[i], all[half+i])
		}
	}
	x := all[0]
	for apart := v.lanes / 2; apart > 0; apart /= 2 {
		x = combine(x, v.swap(x, apart))
	}
	return x
}

// eachChunk calls body for every 64 floats of x, with their address.
func (v *vectors) eachChunk(body func(x gp)) {
	x, chunks := v.word(v.Param("x").Base()), v.length("x")
	v.SHRQ(operand.U8(6), chunks)
	v.repeat(chunks, func() {
		body(x)
		v.ADDQ(operand.U32(4*chunk), x)
	})
}

func (v *vectors) rotate() {
	signs := map[int]vec{}
	for _, apart := range []int{1, 2, 4} {
		ramp := v.load(v.ramp, nil)
		upper := v.greater(v.and(ramp, v.bits(uint32(apart))), v.zero(), true)
		signs[apart] = v.choose(upper, v.number(-1), v.number(1))
	}
	s, eighth := v.slices("dst x factors"), v.length("x")
	v.SHRQ(operand.U8(3), eighth)
	rounds := v.copyOf(eighth)
	v.SHRQ(operand.U8(int(math.Log2(float64(v.lanes)))), rounds)
	v.repeat(rounds, func() {
		var parts [8]vec
		at := addresses{"dst": v.copyOf(s["dst"]), "x": v.copyOf(s["x"]), "factors": v.copyOf(s["factors"])}
		for i := range parts {
			x := v.mul(v.load(v.nth(at["x"], 0), nil), v.load(v.nth(at["factors"], 0), nil))
			for _, apart := range []int{1, 2, 4} {
				x = v.horner(x, signs[apart], v.swap(x, apart))
			}
			parts[i] = x
			v.advance(at, "x factors", eighth)
		}
		for _, apart := range []int{1, 2, 4} {
			for i, low := range parts {
				if i&apart == 0 {
					high := parts[i+apart]
					parts[i], parts[i+apart] = v.add(low, high), v.sub(low, high)
				}
			}
		}
		for _, x := range parts {
			v.store(v.nth(at["dst"], 0), nil, x)
			v.advance(at, "dst", eighth)
		}
		for _, name := range []string{"dst", "x", "factors"} {
			v.ADDQ(operand.U8(4*v.lanes), s[name])
		}
	})
}

func (v *vectors) quantize() {
	across := chunkSteps / v.lanes // vectors in 16 floats
	pair, group, poison, zero := v.zero(), v.number(1e-30), v.zero(), v.zero()
	v.eachChunk(func(x gp) {
		for half := range 2 {
			var squares []vec
			for j := range across {
				first := v.load(v.nth(x, 2*half*across+j), nil)
				second := v.load(v.nth(x, (2*half+1)*across+j), nil)
				square := v.horner(second, second, v.mul(first, first))
				v.VMAXPS(square, pair, pair)
				squares = append(squares, square)
			}
			sum := v.everywhere(v.add, squares)
			v.VMAXPS(sum, group, group)
			v.VFMADD231PS(sum, zero, poison)
		}
	})
	const ratio = groupLength / pairLength
	widest := v.mul(v.everywhere(v.atLeast, []vec{pair}), v.number(ratio*ratio))
	length := v.add(v.sqrt(v.atLeast(group, widest)), poison)
	v.VMOVSS(v.div(length, v.number(groupLength)).AsX(), must(v.ReturnIndex(0).Resolve()).Addr)

	factor, offset := v.div(v.number(groupLength), length), v.bits(0x80808080)
	dst := v.word(v.Param("dst").Base())
	v.eachChunk(func(x gp) {
		for j := range across {
			quad := offset
			for i := range 4 {
				whole := v.round(v.mul(v.load(v.nth(x, i*across+j), nil), factor))
				if i > 0 {
					whole = v.shiftLeft(whole, 8*i)
				}
				quad = v.addInt(quad, whole)
			}
			v.store(v.nth(dst, j), nil, quad)
		}
		v.ADDQ(operand.U8(4*chunkSteps), dst)
	})
}

// integerSums has a vector of sums for each row of a strip, and each vector of a panel.
type integerSums [tileRows][]vec

// copies returns sums whose every row starts as first.
func (v *vectors) copies(first []vec) (sums integerSums) {
	sums[0] = first
	for i := 1; i < tileRows; i++ {
		for _, start := range first {
			sums[i] = append(sums[i], v.unary(v.VMOVAPS, start))
		}
	}
	return sums
}

// stripRows points into the rows of a strip. Each pointer serves three.
type stripRows struct {
	pointers [2]gp
	stride   gp
}

// nextStrip returns the strip at top, and moves that past it.
func (v *vectors) nextStrip(top, stride gp) stripRows {
	a := stripRows{stride: stride}
	for i := range a.pointers {
		a.pointers[i] = v.copyOf(top)
		v.LEAQ(mem{Base: top, Index: stride, Scale: 2}, top)
		v.ADDQ(stride, top)
	}
	return a
}

func (a stripRows) advance(v *vectors, bytes op) {
	for _, pointer := range a.pointers {
		v.ADDQ(bytes, pointer)
	}
}

// outerProduct adds to the sums a column of a times the row at b.
func (v *vectors) outerProduct(sums integerSums, a stripRows, column int, b mem, multiplyAdd func(a, b, sum vec)) {
	var row []vec
	for j := range sums[0] {
		row = append(row, v.load(b.Offset(4*v.lanes*j), nil))
	}
	for i := range tileRows {
		at := mem{Base: a.pointers[i/3], Disp: 4 * column}
		if i%3 > 0 {
			at = at.Idx(a.stride, uint8(i%3))
		}
		factor := v.broadcast(at)
		for j, sum := range sums[i] {
			multiplyAdd(factor, row[j], sum)
		}
	}
}

// strip is where a product in 8 bits reads.
type strip struct {
	a           stripRows
	b, ahead    gp
	chunks      gp
	multiplyAdd func(unsigned, signed, sum vec)
}

func (v *vectors) chunkBytes() op { return operand.U32((1 + chunkSteps) * 4 * v.lanes * v.panel) }

// addChunk adds a chunk's products to the sums, and moves on. Meanwhile it asks for an eighth of a
// chunk of the next panel, which eight strips thus bring from the last cache.
func (v *vectors) addChunk(s strip, sums integerSums) {
	const line = 64
	lines := ((1+chunkSteps)*4*v.lanes*v.panel/line + 7) / 8
	for step := range chunkSteps {
		if step < lines {
			v.PREFETCHT1(mem{Base: s.ahead, Disp: line * step})
		}
		v.outerProduct(sums, s.a, step, v.nth(s.b, (1+step)*v.panel), s.multiplyAdd)
	}
	s.a.advance(v, operand.U8(4*chunkSteps))
	v.ADDQ(v.chunkBytes(), s.b)
	v.ADDQ(operand.U32(line*lines), s.ahead)
}

// sumWide keeps sums of 32 bits in registers. They start from all the chunks' headers.
func (v *vectors) sumWide(s strip) func(i, j int) vec {
	s.multiplyAdd = func(unsigned, signed, sum vec) { v.VPDPBUSD(signed, unsigned, sum) }
	var first []vec
	for range v.panel {
		first = append(first, v.zero())
	}
	header, offset := v.copyOf(s.b), v.bits(128<<16|128)
	v.repeat(v.copyOf(s.chunks), func() {
		for j, sum := range first {
			v.VPDPWSSD(v.nth(header, j), offset, sum)
		}
		v.ADDQ(v.chunkBytes(), header)
	})
	sums := v.copies(first)
	v.repeat(s.chunks, func() { v.addChunk(s, sums) })
	return func(i, j int) vec { return sums[i][j] }
}

// sumNarrow keeps a chunk's sums in 16 bits, which halves the multiplications that AVX2 needs. They
// may wrap around on the way, but end within their range. Then they are added to totals in memory.
func (v *vectors) sumNarrow(s strip, totals gp) func(i, j int) vec {
	s.multiplyAdd = func(unsigned, signed, sum vec) {
		v.VPADDW(v.binary(v.VPMADDUBSW, unsigned, signed), sum, sum)
	}
	zero := v.zero()
	for n := range tileRows * v.panel {
		v.store(v.nth(totals, n), nil, zero)
	}
	v.repeat(s.chunks, func() {
		var first []vec
		for j := range v.panel {
			first = append(first, v.unary(v.VPSLLW, v.load(v.nth(s.b, j), nil), operand.U8(7)))
		}
		sums := v.copies(first)
		v.addChunk(s, sums)
		ones := v.bits(1<<16 | 1)
		for i, row := range sums {
			for j, sum := range row {
				total := v.nth(totals, i*v.panel+j)
				v.VPMADDWD(ones, sum, sum)
				v.VPADDD(total, sum, sum)
				v.store(total, nil, sum)
			}
		}
	})
	return func(i, j int) vec { return v.load(v.nth(totals, i*v.panel+j), nil) }
}

func (v *vectors) integerProduct() {
	field := v.fieldsOf("t")
	a, c, steps := v.word(field("A").Base()), v.word(field("C").Base()), v.word(field("RowSteps").Base())
	aRow, ahead := v.stride(field("ARow")), v.word(field("Chunks"))
	v.IMUL3Q(v.chunkBytes(), ahead, ahead)
	v.ADDQ(v.word(field("B").Base()), ahead)
	v.repeat(v.word(field("Strips")), func() {
		row, cRow := v.copyOf(c), v.stride(field("CRow"))
		for range tileRows {
			for j := 0; j < v.panel; j += 16 / v.lanes {
				v.PREFETCHT0(v.nth(row, j))
			}
			v.ADDQ(cRow, row)
		}
		s := strip{a: v.nextStrip(a, aRow), ahead: ahead}
		s.b, s.chunks = v.word(field("B").Base()), v.word(field("Chunks"))
		var sum func(i, j int) vec
		if v.wide() {
			sum = v.sumWide(s)
		} else {
			sum = v.sumNarrow(s, v.word(field("Scratch").Base()))
		}

		columns, bias := v.word(field("ColumnSteps").Base()), v.word(field("Bias").Base())
		cRow = v.stride(field("CRow"))
		for i := range tileRows {
			step := v.broadcast(mem{Base: steps, Disp: 4 * i})
			var values []vec
			for j := range v.panel {
				value := v.mul(v.float(sum(i, j)), step)
				values = append(values, v.horner(value, v.load(v.nth(columns, j), nil), v.load(v.nth(bias, j), nil)))
			}
			v.unlessZero(v.word(field("Add")), func() {
				for j, value := range values {
					v.VADDPS(v.nth(c, j), value, value)
				}
			})
			for j, value := range values {
				v.store(v.nth(c, j), nil, value)
			}
			v.ADDQ(cRow, c)
		}
		v.ADDQ(operand.U8(4*tileRows), steps)
	})
}
