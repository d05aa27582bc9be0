package cpu

import "github.com/curbench-go/curbench/internal/engine/simd"

// Matrix is for linear algebra that needs no tape. Its parts share its memory.
type Matrix struct {
	Rows, Cols int
	matrix
	buffer *buffer // nil unless it is from NewMatrix
}

// MatrixOf takes one row after another, and copies nothing.
func MatrixOf(values []float32, cols int) Matrix {
	return Matrix{Rows: len(values) / cols, Cols: cols, matrix: rowMajor(values, cols)}
}

// NewMatrix returns one with undefined contents, which must be released.
func (c *CPU) NewMatrix(rows, cols int) Matrix {
	stride := strideOf(cols)
	if cols <= blockCols {
		stride = cols
	}
	b := c.arena.alloc(rows * stride)
	return Matrix{rows, cols, rowMajor(b.data, stride), b}
}

// strideOf is an odd number of lines, so that the rows fall into different sets of the caches.
func strideOf(cols int) int { return (ceilDiv(cols, line) | 1) * line }

// Release ignores those that are not from NewMatrix.
func (c *CPU) Release(matrices ...Matrix) {
	for _, m := range matrices {
		if m.buffer != nil {
			c.arena.free(m.buffer)
		}
	}
}

// Kernels returns the loops that the device uses.
func (c *CPU) Kernels() *simd.Set { return c.k }

// T returns the transpose, which can be a factor, but has no Row.
func (m Matrix) T() Matrix { return Matrix{Rows: m.Cols, Cols: m.Rows, matrix: m.t()} }

// Row returns the row itself.
func (m Matrix) Row(i int) []float32 { return m.data[i*m.row:][:m.Cols:m.Cols] }

// SetRow also works on a transpose.
func (m Matrix) SetRow(i int, values []float32) {
	for j, value := range values[:m.Cols] {
		m.data[i*m.row+j*m.col] = value
	}
}

// Strided returns the memory from the first element on, and how far apart the rows lie.
func (m Matrix) Strided() (values []float32, stride int) { return m.data, m.row }

// Part returns rows×cols elements, from (top, left) on.
func (m Matrix) Part(top, left, rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, matrix: m.from(top, left)}
}

// EachRow shares the rows among the threads.
func (c *CPU) EachRow(m Matrix, visit func(i int, row []float32)) {
	c.each(m.Rows, m.Cols, func(_ *worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			visit(i, m.Row(i))
		}
	})
}

// fewElements is the size of a result up to which the threads may share a product's depth.
const fewElements = 128 * 128

// Multiply sets dst to a·b, and adds the bias, unless it is nil, to each row.
func (c *CPU) Multiply(dst, a, b Matrix, bias []float32) {
	if dst.Rows*dst.Cols <= fewElements && dst.row != dst.Cols { // or the stride would change the sums' order
		compact := c.Product(a, b, bias)
		c.EachRow(dst, func(i int, row []float32) { copy(row, compact.Row(i)) })
		return
	}
	c.multiply(product{c: dst.matrix, a: a.matrix, b: b.matrix, m: a.Rows, n: b.Cols, k: a.Cols, bias: bias})
}

// Product is Multiply into a matrix that need not be released.
func (c *CPU) Product(a, b Matrix, bias []float32) Matrix {
	dst := MatrixOf(make([]float32, a.Rows*b.Cols), b.Cols)
	c.Multiply(dst, a, b, bias)
	return dst
}

// Half says which half of a product's work can be left out.
type Half int

// The first two need the zeros in their place.
const (
	UpperFactor Half = iota // b is 0 below its diagonal
	LowerFactor             // b is 0 above it
	LowerResult             // the result is undefined above its diagonal
)

const (
	bandRows  = 16 * simd.TileRows
	blockCols = 64 // a multiple of every panel
)

// halfBlock is a part of a product's second factor, packed at an offset.
type halfBlock struct{ top, left, rows, cols, offset int }

// blocksOf covers what is not 0 of a factor. It cuts the depth where multiply does.
func (h Half) blocksOf(b Matrix) (blocks []halfBlock, size int) {
	depth := ceilDiv(b.Rows, ceilDiv(b.Rows, blockDepth))
	for first := 0; first < b.Cols; first += blockWidth {
		for k := 0; k < b.Rows; k += depth {
			for left := first; left < min(first+blockWidth, b.Cols); left += blockCols {
				top, bottom := k, min(k+depth, b.Rows)
				if h == UpperFactor {
					bottom = min(bottom, left+blockCols)
				}
				if h == LowerFactor {
					top = max(top, left)
				}
				if top < bottom {
					blocks = append(blocks, halfBlock{top, left, bottom - top, min(blockCols, b.Cols-left), size})
					size += (bottom - top) * blockCols
				}
			}
		}
	}
	return blocks, size
}

// MultiplyHalf gives each row of a·b to visit, on several threads, with the bits of Multiply. Row i of a has been
// read by then, so visit may change it.
func (c *CPU) MultiplyHalf(h Half, a, b Matrix, visit func(i int, row []float32)) {
	if a.Rows*b.Cols <= fewElements {
		c.EachRow(c.Product(a, b, nil), visit)
		return
	}
	blocks, size := h.blocksOf(b)
	packed := c.arena.alloc(size)
	defer c.arena.free(packed)
	c.pool.run(len(blocks), func(w *worker, task int) {
		block := blocks[task]
		w.pack(packed.data[block.offset:], b.from(block.top, block.left), block.rows, block.cols)
	})

	bands := ceilDiv(a.Rows, bandRows)
	c.pool.run(bands, func(w *worker, task int) {
		top := (bands - 1 - task) * bandRows // those of a LowerResult then get shorter
		rows := min(bandRows, a.Rows-top)
		x := a.from(top, 0)
		if x.col != 1 {
			turned := rowMajor(w.floats(slotFirst, rows*strideOf(a.Cols)), strideOf(a.Cols))
			w.k.Transpose(turned.data, x.data, a.Cols, rows, turned.row, x.col)
			x = turned
		}
		band := rowMajor(w.floats(slotSecond, rows*strideOf(b.Cols)), strideOf(b.Cols))
		for _, block := range blocks {
			skipped, cols := 0, block.cols
			if h == LowerResult {
				skipped = max(block.left-top, 0) / simd.TileRows * simd.TileRows
				cols = min(cols, top+rows-block.left)
			}
			if cols <= 0 {
				continue
			}
			w.multiply(product{
				c: band.from(skipped, block.left), a: x.from(skipped, block.top), packed: packed.data[block.offset:],
				m: rows - skipped, n: cols, k: block.rows,
				add: block.top > 0 && (h != LowerFactor || block.top > block.left),
			})
		}
		for i := range rows {
			visit(top+i, band.data[i*band.row:][:b.Cols])
		}
	})
}

// AddSparse adds to dst the product of sparse rows, as in simd.Rows, and b. It works on the caller's thread.
func (c *CPU) AddSparse(dst Matrix, start, index []int32, weight []float32, b Matrix) {
	c.k.Gather(&simd.Rows{
		Dst: dst.data, Src: b.data, Weight: weight, Start: start, Index: index,
		Cols: dst.Cols, DstStride: dst.row, SrcStride: b.row, WeightStride: 1, Add: true,
	})
}

// Transpose sets dst to that of x, on the caller's thread.
func (c *CPU) Transpose(dst, x Matrix) {
	c.k.Transpose(dst.data, x.data, x.Rows, x.Cols, dst.row, x.row)
}
