package simd

// Products holds the kernels of dense matrix products.
type Products struct {
	// Panel is the number of columns of B that Product reads at once.
	Panel int

	Product func(*Tile)
	// Transpose writes the transpose of the rows×cols block src to dst.
	Transpose func(dst, src []float32, rows, cols, dstStride, srcStride int)

	// BF16 is nil unless the processor has instructions for it.
	BF16 *BF16
	// Integers is nil where they would be slower than float32.
	Integers *Integers
	// Cells is nil where the element-wise kernels do their work.
	Cells *Cells
	// Weights is nil where Product does its work.
	Weights *Weights
	// transforms is nil where Product does their work.
	transforms *[3]func(*Window)
}

// TileRows is the largest number of rows in a Tile.
const TileRows = 6

// Tile describes C = A·B for a strip of a few rows. Strides count floats.
type Tile struct {
	A, B, C []float32
	Bias    []float32 // added to each row, unless empty

	Rows, Cols, Depth int
	ARow, AStep       int // A(i, k) is A[i·ARow + k·AStep]
	BStep, BPanel     int // B(k, j) is B[k·BStep + ⌊j/Panel⌋·BPanel + j mod Panel]
	CRow              int
	Add               bool // add to what C holds
	ReLU              bool // applied last
}

const plainPanel = 16

var plainProducts = Products{Panel: plainPanel, Product: plainProduct, Transpose: plainTranspose}

func plainTranspose(dst, src []float32, rows, cols, dstStride, srcStride int) {
	for i := range rows {
		for j := range cols {
			dst[j*dstStride+i] = src[i*srcStride+j]
		}
	}
}

func plainProduct(t *Tile) {
	for first := 0; first < t.Cols; first += plainPanel {
		cols, b := min(plainPanel, t.Cols-first), t.B[first/plainPanel*t.BPanel:]
		for i := range t.Rows {
			var sums [plainPanel]float32
			for k := range t.Depth {
				a := t.A[i*t.ARow+k*t.AStep]
				for j, v := range b[k*t.BStep:][:cols] {
					sums[j] += a * v
				}
			}
			c := t.C[i*t.CRow+first:]
			for j, sum := range sums[:cols] {
				if t.Add {
					sum += c[j]
				}
				if len(t.Bias) > 0 {
					sum += t.Bias[first+j]
				}
				if t.ReLU {
					sum = max(sum, 0)
				}
				c[j] = sum
			}
		}
	}
}
