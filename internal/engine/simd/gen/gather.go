package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
)

const (
	gatherVectors = 8
	headCols      = 32
)

// gathers emits the sparse products, and returns the literal of their sparseKernels.
func (v *vectors) gathers() string {
	const signature = "(r *Rows, column, tail int)"
	gathers := v.shapes("Gather", signature, gatherVectors, func(width int, parts []*partial) {
		v.gather(parts, width, nil)
	})
	scatters := v.shapes("Scatter", signature, gatherVectors, v.scatter)
	v.routine(v.id()+"GatherHeads", "(r *Rows, column, head int)", func() {
		firstHead := func() gp { return v.stride(v.Param("head")) }
		v.gather(make([]*partial, gatherVectors), headCols/v.lanes, firstHead)
	})
	v.routine(v.id()+"GatherLines", "(r *Rows, column, apart int)", v.gatherLines)
	v.routine(v.id()+"ScatterLines", "(r *Rows, column, apart int)", v.scatterLines)
	return fmt.Sprintf(`sparseKernels{
		lanes: %d,
		gathers: sparseShapes%s,
		scatters: sparseShapes%s,
		heads: %[4]sGatherHeads,
		gatherLines: %[4]sGatherLines,
		scatterLines: %[4]sScatterLines,
	}`, v.lanes, gathers, scatters, v.id())
}

// entries walks the rows of a sparse matrix.
type entries struct {
	v                                        *vectors
	rows, start, index, entry, weight, apart gp
}

func (v *vectors) entries(field func(string) gotypes.Component) entries {
	e := entries{
		v:     v,
		rows:  v.word(field("Start").Len()),
		start: v.word(field("Start").Base()),
		index: v.word(field("Index").Base()),
		entry: v.GP64(),
		apart: v.stride(field("WeightStride")),
	}
	v.DECQ(e.rows)
	v.MOVLQSX(mem{Base: e.start}, e.entry)
	e.weight = v.copyOf(e.entry)
	v.IMULQ(e.apart, e.weight)
	v.ADDQ(v.word(field("Weight").Base()), e.weight)
	return e
}

// ofNextRow calls body for each entry, with the address of the row of a dense matrix that it names.
func (e entries) ofNextRow(matrix, stride gp, body func(row gp)) {
	v, last := e.v, e.v.GP64()
	v.ADDQ(operand.U8(4), e.start)
	v.MOVLQSX(mem{Base: e.start}, last)
	v.DECQ(last)
	v.while(e.entry, last, func() {
		row := v.GP64()
		v.MOVLQSX(mem{Base: e.index, Index: e.entry, Scale: 4}, row)
		v.IMULQ(stride, row)
		v.ADDQ(matrix, row)
		body(row)
		v.ADDQ(e.apart, e.weight)
		v.INCQ(e.entry)
	})
}

// gather sums each row's entries in registers. An entry has a weight for every headVectors vectors,
// and firstHead, unless nil, gives the offset of the first.
func (v *vectors) gather(parts []*partial, headVectors int, firstHead func() gp) {
	field := v.fieldsOf("r")
	dst, src := v.from(field("Dst"), "column"), v.from(field("Src"), "column")
	srcStride, e := v.stride(field("SrcStride")), v.entries(field)
	if firstHead != nil {
		v.ADDQ(firstHead(), e.weight)
	}
	v.repeat(e.rows, func() {
		var sums []vec
		for range parts {
			sums = append(sums, v.zero())
		}
		e.ofNextRow(src, srcStride, func(row gp) {
			var factor vec
			for j, sum := range sums {
				if j%headVectors == 0 {
					factor = v.broadcast(mem{Base: e.weight, Disp: 4 * j / headVectors})
				}
				v.VFMADD231PS(v.load(v.nth(row, j), parts[j]), factor, sum)
			}
		})
		v.unlessZero(v.word(field("Add")), func() {
			for j, sum := range sums {
				v.VADDPS(v.load(v.nth(dst, j), parts[j]), sum, sum)
			}
		})
		for j, sum := range sums {
			v.store(v.nth(dst, j), parts[j], sum)
		}
		v.ADDQ(v.stride(field("DstStride")), dst)
	})
}

// scatter keeps a row of Src in registers while it adds it to the rows of its entries.
func (v *vectors) scatter(_ int, parts []*partial) {
	field := v.fieldsOf("r")
	dst, src := v.from(field("Dst"), "column"), v.from(field("Src"), "column")
	dstStride, e := v.stride(field("DstStride")), v.entries(field)
	v.repeat(e.rows, func() {
		var values []vec
		for j, part := range parts {
			values = append(values, v.load(v.nth(src, j), part))
		}
		e.ofNextRow(dst, dstStride, func(row gp) {
			factor := v.broadcast(mem{Base: e.weight})
			for j, value := range values {
				sum := v.load(v.nth(row, j), parts[j])
				v.VFMADD231PS(value, factor, sum)
				v.store(v.nth(row, j), parts[j], sum)
			}
		})
		v.ADDQ(v.stride(field("SrcStride")), src)
	})
}
