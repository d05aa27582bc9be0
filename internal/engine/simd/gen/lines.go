package main

// patchLines is the number of lines for which there are kernels of their own: that of LeNet.
const patchLines = 5

// lineFloats is how many floats of each line those kernels take at once.
const lineFloats = 16

// eachOfPatch calls body with the address of each vector of a patch. It moves first along.
func (v *vectors) eachOfPatch(first, stride gp, body func(i int, at mem)) {
	width := lineFloats / v.lanes
	for line := range patchLines {
		if line > 0 && line%3 == 0 {
			v.LEAQ(mem{Base: first, Index: stride, Scale: 2}, first)
			v.ADDQ(stride, first)
		}
		for j := range width {
			at := v.nth(first, j)
			if line%3 > 0 {
				at = at.Idx(stride, uint8(line%3))
			}
			body(line*width+j, at)
		}
	}
}

// loadPatch returns the vectors of a patch.
func (v *vectors) loadPatch(first, stride gp) (patch []vec) {
	v.eachOfPatch(v.copyOf(first), stride, func(_ int, at mem) { patch = append(patch, v.load(at, nil)) })
	return patch
}

// gatherLines is gather for lineFloats of each line.
func (v *vectors) gatherLines() {
	field := v.fieldsOf("r")
	dst, src := v.from(field("Dst"), "column"), v.from(field("Src"), "column")
	srcStride, apart, e := v.stride(field("SrcStride")), v.stride(v.Param("apart")), v.entries(field)
	v.repeat(e.rows, func() {
		sums := v.loadPatch(dst, v.stride(field("Cols")))
		e.ofNextRow(src, srcStride, func(row gp) {
			factor := v.broadcast(mem{Base: e.weight})
			v.eachOfPatch(row, apart, func(i int, at mem) { v.VFMADD231PS(at, factor, sums[i]) })
		})
		v.eachOfPatch(v.copyOf(dst), v.stride(field("Cols")), func(i int, at mem) { v.store(at, nil, sums[i]) })
		v.ADDQ(v.stride(field("DstStride")), dst)
	})
}

// scatterLines is scatter for lineFloats of each line.
func (v *vectors) scatterLines() {
	field := v.fieldsOf("r")
	dst, src := v.from(field("Dst"), "column"), v.from(field("Src"), "column")
	dstStride, apart, e := v.stride(field("DstStride")), v.stride(v.Param("apart")), v.entries(field)
	v.repeat(e.rows, func() {
		values := v.loadPatch(src, v.stride(field("Cols")))
		e.ofNextRow(dst, dstStride, func(row gp) {
			factor := v.broadcast(mem{Base: e.weight})
			v.eachOfPatch(row, apart, func(i int, at mem) {
				sum := v.load(at, nil)
				v.VFMADD231PS(values[i], factor, sum)
				v.store(at, nil, sum)
			})
		})
		v.ADDQ(v.stride(field("SrcStride")), src)
	})
}
