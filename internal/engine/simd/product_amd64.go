package simd

import "math/bits"

// productShapes holds a kernel for each shape of the sums that it keeps in registers. The indexes are
// the rows less one, the vectors less one, and whether the last vector is partial.
type productShapes = [TileRows][][2]func(t *Tile, b, column, panels, tail int)

func nativeProducts(lanes int, kernels productShapes) Products {
	panel := lanes * len(kernels[0])
	panelBits, laneBits := bits.TrailingZeros(uint(panel))&7, bits.TrailingZeros(uint(lanes))&7
	product := func(t *Tile) {
		shapes := kernels[t.Rows-1]
		panels, rest := t.Cols>>panelBits, t.Cols&(panel-1)
		if panels > 0 {
			shapes[len(shapes)-1][0](t, 0, 0, panels, 0)
		}
		if rest > 0 {
			tail := rest & (lanes - 1)
			shapes[(rest-1)>>laneBits][min(tail, 1)](t, panels*t.BPanel, t.Cols-rest, 1, tail)
		}
	}
	return Products{Panel: panel, Product: product, Transpose: transposeBlocks}
}

// transposeBlocks covers the matrix with 8×8 blocks. The last in each direction overlaps its neighbour.
func transposeBlocks(dst, src []float32, rows, cols, dstStride, srcStride int) {
	if rows < 8 || cols < 8 {
		plainTranspose(dst, src, rows, cols, dstStride, srcStride)
		return
	}
	for i := 0; i < rows; i += 8 {
		row := min(i, rows-8)
		transpose8(dst[row:], src[row*srcStride:], cols/8, dstStride, srcStride)
		if last := cols - 8; cols%8 != 0 {
			transpose8(dst[last*dstStride+row:], src[row*srcStride+last:], 1, dstStride, srcStride)
		}
	}
}
