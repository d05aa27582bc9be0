package cpu

import "github.com/curbench-go/curbench/internal/engine/simd"

// A block of B, depth×width, stays in the second-level cache while strips of A, six rows each, pass
// through the first. An element of C is summed in the same order wherever the rows and columns are cut.
const (
	blockDepth = 256
	blockWidth = 256
	blockRows  = 32 * simd.TileRows // of a transposed A that are packed at once
	// nearStride is the widest stride at which a matrix's columns are read in place.
	nearStride = 320
)

// matrix has element (i, j) at data[i·row + j·col]. One of the strides is 1.
type matrix struct {
	data     []float32
	row, col int
}

func rowMajor(data []float32, stride int) matrix { return matrix{data, stride, 1} }

func (m matrix) t() matrix            { return matrix{m.data, m.col, m.row} }
func (m matrix) from(i, j int) matrix { return matrix{m.data[i*m.row+j*m.col:], m.row, m.col} }

// panels is a block of B as the product kernel reads it.
type panels struct {
	data          []float32
	step, between int
}

// product describes C = A·B on one thread, with C of m×n and row-major.
type product struct {
	c, a, b   matrix
	m, n, k   int
	bias      []float32
	add, relu bool
	// rounded says that a and b are rounded to bfloat16.
	rounded bool
	// packed, if not nil, is b as pack or packRounded gave it.
	packed []float32
}

func (w *worker) multiply(p product) {
	// The assembly checks no bounds.
	_, _ = p.c.data[(p.m-1)*p.c.row+p.n-1], p.a.data[(p.m-1)*p.a.row+(p.k-1)*p.a.col]
	w.multiplications += p.m * p.n * p.k
	if p.rounded {
		w.multiplyRounded(&p)
		return
	}
	t, depth := &w.tile, ceilDiv(p.k, ceilDiv(p.k, blockDepth))
	for j := 0; j < p.n; j += blockWidth {
		for k := 0; k < p.k; k += depth {
			p.prepare(t, k, j, min(depth, p.k-k))
			b := w.block(&p, k, j)
			t.B, t.BStep, t.BPanel = b.data, b.step, b.between
			w.strips(p.c.from(0, j), p.a.from(0, k), p.m)
		}
	}
}

// prepare gives a tile the size of the block of B that starts at (k, j), and what follows its sums.
func (p *product) prepare(t *simd.Tile, k, j, depth int) {
	last := k+depth == p.k
	t.Cols, t.Depth, t.CRow = min(blockWidth, p.n-j), depth, p.c.row
	t.Add, t.ReLU, t.Bias = p.add || k > 0, p.relu && last, nil
	if last && p.bias != nil {
		t.Bias = p.bias[j : j+t.Cols]
	}
}

// block returns the part of B that starts at (k, j) and has the tile's depth and columns.
func (w *worker) block(p *product, k, j int) panels {
	panel, depth, cols := w.k.Panel, w.tile.Depth, w.tile.Cols
	if p.packed != nil {
		return panels{p.packed[j*p.k+k*panel:], panel, p.k * panel}
	}
	b := p.b.from(k, j)
	if b.col == 1 && (b.row <= nearStride && b.row*depth <= 16<<10 || p.m <= simd.TileRows) {
		_ = b.data[(depth-1)*b.row+cols-1]
		return panels{b.data, b.row, panel}
	}
	packed := w.floats(slotPackedB, depth*roundUp(cols, panel))
	w.pack(packed, b, depth, cols)
	return panels{packed, panel, depth * panel}
}

// pack copies b, of depth×cols, into panels that follow one another.
func (w *worker) pack(dst []float32, b matrix, depth, cols int) {
	panel := w.k.Panel
	_, _ = dst[depth*roundUp(cols, panel)-1], b.data[(depth-1)*b.row+(cols-1)*b.col]
	if b.col != 1 {
		for j := 0; j < cols; j += panel {
			w.k.Transpose(dst[j*depth:], b.data[j*b.col:], min(panel, cols-j), depth, panel, b.col)
		}
		return
	}
	// Going down a few rows at a time reads each row from left to right, as the prefetcher likes it.
	const band = 8
	for k := 0; k < depth; k += band {
		for j := 0; j < cols; j += panel {
			w.k.CopyRows(dst[j*depth+k*panel:], b.data[k*b.row+j:], min(band, depth-k), min(panel, cols-j), panel, b.row)
		}
	}
}

// stripRows returns how many of the rows that are left go into the next strip. The last two share
// theirs, since a strip of fewer than four rows waits for its own sums and is no sooner done.
func stripRows(left int) int {
	if simd.TileRows < left && left < simd.TileRows+4 {
		return (left + 1) / 2
	}
	return min(left, simd.TileRows)
}

// strips multiplies the rows of a by the block that the tile holds.
func (w *worker) strips(c, a matrix, rows int) {
	t := &w.tile
	if a.col <= nearStride && a.col*t.Depth <= 16<<10 || t.Cols <= w.k.Panel {
		t.ARow, t.AStep = a.row, a.col
		for i := 0; i < rows; i += t.Rows {
			t.Rows = stripRows(rows - i)
			t.A = a.data[i*a.row:]
			t.C = c.data[i*c.row:]
			w.k.Product(t)
		}
		return
	}

	// A is stored transposed, so a strip would use a few bytes of many far-apart lines. It is packed
	// with 8 floats for each step in depth, one vector.
	const step, band = 8, 16
	size := step*t.Depth + line
	packed := w.floats(slotPackedA, size*blockRows/simd.TileRows)
	t.ARow, t.AStep = 1, step
	for first := 0; first < rows; first += blockRows {
		end := min(first+blockRows, rows)
		for k := 0; k < t.Depth; k += band {
			for i, strip := first, packed; i < end; i, strip = i+simd.TileRows, strip[size:] {
				w.k.CopyRows(strip[k*step:], a.data[k*a.col+i:], min(band, t.Depth-k), min(step, rows-i), step, a.col)
			}
		}
		for i, strip := first, packed; i < end; i, strip = i+simd.TileRows, strip[size:] {
			t.Rows = min(simd.TileRows, end-i)
			t.A = strip
			t.C = c.data[i*c.row:]
			w.k.Product(t)
		}
	}
}

// direct is multiply for operands that are in the cache as they lie, with a row-major b.
func (w *worker) direct(c, a, b matrix, m, n, k int, add bool) {
	_, _, _ = c.data[(m-1)*c.row+n-1], a.data[(m-1)*a.row+(k-1)*a.col], b.data[(k-1)*b.row+n-1]
	t := &w.tile
	t.B = b.data
	t.BStep = b.row
	t.BPanel = w.k.Panel
	t.ARow = a.row
	t.AStep = a.col
	t.CRow = c.row
	t.Cols, t.Depth, t.Add, t.ReLU, t.Bias = n, k, add, false, nil
	for i := 0; i < m; i += t.Rows {
		t.Rows = stripRows(m - i)
		t.A = a.data[i*a.row:]
		t.C = c.data[i*c.row:]
		w.k.Product(t)
	}
	w.multiplications += m * n * k
}
