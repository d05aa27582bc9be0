package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
)

const tileRows = 6

// generateProducts emits the dense products of one instruction set, and the table that names them.
func (v *vectors) generateProducts() *file {
	v.file = newFile()
	v.constants()
	v.products(v.VFMADD231PS)
	v.transforms()
	v.cells()
	return v.file
}

// products takes the instruction that adds the product of two vectors to a third.
func (v *vectors) products(multiplyAdd func(...op)) {
	const signature = "(t *Tile, b, column, panels, tail int)"
	literal := "[TileRows][][2]func" + signature + "{\n"
	for rows := 1; rows <= tileRows; rows++ {
		literal += v.shapes(fmt.Sprintf("Product%dx", rows), signature, v.panel, func(width int, parts []*partial) {
			v.product(rows, width, parts, multiplyAdd)
		}) + ",\n"
	}
	fmt.Fprintf(&v.declarations, "var products%s = %s}\n\n", v.name, literal)
}

// product keeps rows×width vectors of C in registers for the whole depth, one panel of B after another.
func (v *vectors) product(rows, width int, parts []*partial, multiplyAdd func(...op)) {
	field := v.fieldsOf("t")
	panel, column := v.from(field("B"), "b"), v.stride(v.Param("column"))
	aRow, aStep, bStep := v.stride(field("ARow")), v.stride(field("AStep")), v.stride(field("BStep"))
	eachRow := func(body func(i int, c gp)) {
		c, step := v.word(field("C").Base()), v.stride(field("CRow"))
		v.ADDQ(column, c)
		for i := range rows {
			if i > 0 {
				v.ADDQ(step, c)
			}
			body(i, c)
		}
	}
	v.repeat(v.word(v.Param("panels")), func() {
		sums := make([][]vec, rows)
		eachRow(func(i int, c gp) {
			for j := range width {
				v.PREFETCHT0(v.nth(c, j).Offset(4*v.lanes*(j%2) - 4*(j%2)))
				sums[i] = append(sums[i], v.zero())
			}
		})
		each := func(body func(j int, sum vec, c gp)) {
			eachRow(func(i int, c gp) {
				for j, sum := range sums[i] {
					body(j, sum, c)
				}
			})
		}

		// Each pointer into A serves three rows, as base, base + stride and base + 2·stride.
		a, b := []gp{v.word(field("A").Base())}, v.copyOf(panel)
		if rows > 3 {
			a = append(a, v.GP64())
			v.LEAQ(mem{Base: a[0], Index: aRow, Scale: 2}, a[1])
			v.ADDQ(aRow, a[1])
		}
		step := func() {
			var row []vec
			for j := range width {
				row = append(row, v.load(v.nth(b, j), parts[j]))
			}
			for i := range rows {
				at := mem{Base: a[i/3]}
				if i%3 > 0 {
					at = at.Idx(aRow, uint8(i%3))
				}
				factor := v.broadcast(at)
				for j := range width {
					multiplyAdd(row[j], factor, sums[i][j])
				}
			}
			for _, pointer := range a {
				v.ADDQ(aStep, pointer)
			}
			v.ADDQ(bStep, b)
		}
		depth := v.word(field("Depth"))
		if v.wide() && rows == tileRows && width == v.panel {
			v.lookingAhead(depth, a[1], aRow, step)
		} else if rows == tileRows && width == v.panel {
			v.byFours(depth, step)
		}
		v.repeat(depth, step)

		v.unlessZero(v.word(field("Add")), func() {
			each(func(j int, sum vec, c gp) { v.VADDPS(v.load(v.nth(c, j), parts[j]), sum, sum) })
		})
		v.unlessZero(v.word(field("Bias").Len()), func() {
			bias := v.word(field("Bias").Base())
			v.ADDQ(column, bias)
			for j := range width {
				value := v.load(v.nth(bias, j), parts[j])
				for i := range rows {
					v.VADDPS(value, sums[i][j], sums[i][j])
				}
			}
		})
		v.unlessZero(v.word(field("ReLU")), func() {
			zero := v.zero()
			for _, row := range sums {
				for _, sum := range row {
					v.VMAXPS(sum, zero, sum)
				}
			}
		})
		each(func(j int, sum vec, c gp) { v.store(v.nth(c, j), parts[j], sum) })
		v.ADDQ(v.stride(field("BPanel")), panel)
		v.ADDQ(operand.U32(4*v.lanes*width), column)
	})
}

// byFours does four steps in a round, so that the loop is short enough for its end to be predicted.
// It leaves the rest in depth.
func (v *vectors) byFours(depth gp, step func()) {
	rounds := v.copyOf(depth)
	v.SHRQ(operand.U8(2), rounds)
	v.ANDQ(operand.U8(3), depth)
	v.repeat(rounds, func() {
		for range 4 {
			step()
		}
	})
}

// lookingAhead does the steps in whole cache lines of A's rows, and for each asks for the next strip's,
// since the processor would not foresee the jump. It leaves the rest in depth, and all of a shallow
// product, for which that does not pay. Nor does it with AVX2. fourth points into the fourth row.
func (v *vectors) lookingAhead(depth, fourth, aRow gp, step func()) {
	const line, shallow = 16, 64
	top, end := v.label("line"), v.label("shallow")
	v.CMPQ(depth, operand.U8(shallow))
	v.JLE(end)
	v.Label(string(top))
	ahead := v.GP64()
	v.LEAQ(mem{Base: fourth, Index: aRow, Scale: 2}, ahead)
	for range tileRows / 2 {
		v.PREFETCHT1(mem{Base: ahead, Index: aRow, Scale: 1})
		v.LEAQ(mem{Base: ahead, Index: aRow, Scale: 2}, ahead)
		v.PREFETCHT1(mem{Base: ahead})
	}
	const unrolled = 4
	rounds := v.GP64()
	v.MOVQ(operand.U32(line/unrolled), rounds)
	v.repeat(rounds, func() {
		for range unrolled {
			step()
		}
	})
	v.SUBQ(operand.U8(line), depth)
	v.CMPQ(depth, operand.U8(line))
	v.JGE(top)
	v.Label(string(end))
}
