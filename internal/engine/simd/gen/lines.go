package main

// patchLines is the number of lines for which there are kernels of their own: that of LeNet.
const patchLines = 5

// eachLine calls body with the address of each line of a patch. It moves first along.
func (v *vectors) eachLine(first, stride gp, body func(line int, at mem)) {
	for line := range patchLines {
		if line > 0 {
			v.ADDQ(stride, first)
		}
		body(line, mem{Base: first})
	}
}

// gatherLines is gather for one vector of each line.
func (v *vectors) gatherLines() {
	field := v.fieldsOf("r")
	dst, src := v.from(field("Dst"), "column"), v.from(field("Src"), "column")
	srcStride, apart, e := v.stride(field("SrcStride")), v.stride(v.Param("apart")), v.entries(field)
	v.repeat(e.rows, func() {
		var sums [patchLines]vec
		v.eachLine(v.copyOf(dst), v.stride(field("Cols")), func(line int, at mem) {
			sums[line] = v.load(at, nil)
		})
		e.ofNextRow(src, srcStride, func(row gp) {
			factor := v.broadcast(mem{Base: e.weight})
			v.eachLine(row, apart, func(line int, at mem) { v.VFMADD231PS(at, factor, sums[line]) })
		})
		v.eachLine(v.copyOf(dst), v.stride(field("Cols")), func(line int, at mem) {
			v.store(at, nil, sums[line])
		})
		v.ADDQ(v.stride(field("DstStride")), dst)
	})
}

// scatterLines is scatter for one vector of each line.
func (v *vectors) scatterLines() {
	field := v.fieldsOf("r")
	dst, src := v.from(field("Dst"), "column"), v.from(field("Src"), "column")
	dstStride, apart, e := v.stride(field("DstStride")), v.stride(v.Param("apart")), v.entries(field)
	v.repeat(e.rows, func() {
		var values [patchLines]vec
		v.eachLine(v.copyOf(src), v.stride(field("Cols")), func(line int, at mem) {
			values[line] = v.load(at, nil)
		})
		e.ofNextRow(dst, dstStride, func(row gp) {
			factor := v.broadcast(mem{Base: e.weight})
			v.eachLine(row, apart, func(line int, at mem) {
				sum := v.load(at, nil)
				v.VFMADD231PS(values[line], factor, sum)
				v.store(at, nil, sum)
			})
		})
		v.ADDQ(v.stride(field("SrcStride")), src)
	})
}
