package main

import "github.com/mmcloughlin/avo/operand"

const gatherVectors = 8

func (v *vectors) gathers() string {
	const signature = "(r *Rows, column, tail int)"
	return "[][2]func" + signature + v.shapes("Gather", signature, gatherVectors, v.gather)
}

// gather sums each row's entries in registers.
func (v *vectors) gather(width int, parts []*partial) {
	field := v.fieldsOf("r")
	dst, src := v.from(field("Dst"), "column"), v.from(field("Src"), "column")
	start, index := v.word(field("Start").Base()), v.word(field("Index").Base())
	srcStride, weightStride := v.stride(field("SrcStride")), v.stride(field("WeightStride"))
	rows, entry, last := v.word(field("Start").Len()), v.GP64(), v.GP64()
	v.DECQ(rows)
	v.MOVLQSX(mem{Base: start}, entry)
	weight := v.copyOf(entry)
	v.IMULQ(weightStride, weight)
	v.ADDQ(v.word(field("Weight").Base()), weight)
	v.repeat(rows, func() {
		var sums []vec
		for range width {
			sums = append(sums, v.zero())
		}
		v.ADDQ(operand.U8(4), start)
		v.MOVLQSX(mem{Base: start}, last)
		v.DECQ(last)
		v.while(entry, last, func() {
			row := v.GP64()
			v.MOVLQSX(mem{Base: index, Index: entry, Scale: 4}, row)
			v.IMULQ(srcStride, row)
			v.ADDQ(src, row)
			factor := v.broadcast(mem{Base: weight})
			for j, sum := range sums {
				v.VFMADD231PS(v.load(v.nth(row, j), parts[j]), factor, sum)
			}
			v.ADDQ(weightStride, weight)
			v.INCQ(entry)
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
