package simd

// native gives NEON, which every arm64 processor has, the kernels that take most of the time. Copying, pooling,
// dropout, segments and the sums of single rows stay plain.
func native() []*Set {
	set := plain
	set.Name = "neon"
	setNEON(&set)
	set.Product = func(t *Tile) {
		for column := 0; column < t.Cols; {
			vectors := min((t.Cols-column)/4, plainPanel/4)
			neonProducts[t.Rows-1][4-vectors](t, column/plainPanel*t.BPanel+column%plainPanel, column)
			column += max(4*vectors, 1)
		}
	}
	set.Gather = func(r *Rows) {
		column := 0
		for ; column+32 <= r.Cols; column += 32 {
			neonGather32(r, column)
		}
		for ; column+4 <= r.Cols; column += 4 {
			neonGather4(r, column)
		}
		for ; column < r.Cols; column++ {
			neonGather1(r, column)
		}
	}
	set.GatherHeads = func(r *Rows, heads int) { byHeads(set.Gather, r, heads) }
	set.Scatter = func(r *Rows) {
		for i := range len(r.Start) - 1 {
			for e := int(r.Start[i]); e < int(r.Start[i+1]); e++ {
				dst := r.Dst[int(r.Index[e])*r.DstStride:][:r.Cols]
				neonAxpby(dst, r.Src[i*r.SrcStride:], dst, r.Weight[e*r.WeightStride], 1)
			}
		}
	}
	set.GatherLines = gatherByLines(set.Gather)
	set.ScatterLines = scatterByLines(set.Scatter)
	set.Dots = func(dst, x, y []float32, cols int) {
		for i := range dst {
			dst[i] = neonDot(x[i*cols:][:cols], y[i*cols:])
		}
	}
	set.AddRows = func(dst, src []float32, rows, cols, dstStride, srcStride int) {
		for i := range rows {
			neonColumnSum(src[i*srcStride:][:cols], dst[i*dstStride:][:cols])
		}
	}
	return []*Set{&set}
}
