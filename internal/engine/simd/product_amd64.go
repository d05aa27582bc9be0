package simd

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

// productShapes holds a kernel for each shape of the sums that it keeps in registers. The indexes are
// the rows less one, the vectors less one, and whether the last vector is partial.
type productShapes = [TileRows][][2]func(t *Tile, b, column, panels, tail int)

func nativeProducts(lanes int, kernels productShapes) Products {
	p := Products{
		Panel:      lanes * len(kernels[0]),
		Product:    productOf(lanes, kernels),
		Transpose:  transposeBlocks,
		Integers:   &setIntegers256,
		Cells:      &cellsAVX2,
		Weights:    &Weights{Transform: avx2OfWeights},
		transforms: &transformsAVX2,
	}
	if lanes == 16 {
		p.Cells = &cellsAVX512
		p.Weights = &Weights{Transform: avx512OfWeights}
		p.transforms = &transformsAVX512
		p.BF16 = nativeBF16()
		if cpu.X86.HasAVX512VNNI {
			p.Integers = &setIntegers512
		}
	}
	return p
}

func nativeBF16() *BF16 {
	if !cpu.X86.HasAVX512BF16 || !cpu.X86.HasAVX512BW {
		return nil
	}
	return &BF16{Product: productOf(16, productsBF16), PairAcross: bf16PairAcross, PairDown: bf16PairDown}
}

// productOf covers a tile with the kernels' shapes.
func productOf(lanes int, kernels productShapes) func(*Tile) {
	panel := lanes * len(kernels[0])
	panelBits, laneBits := bits.TrailingZeros(uint(panel))&7, bits.TrailingZeros(uint(lanes))&7
	return func(t *Tile) {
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
