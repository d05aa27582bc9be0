package simd

import "math"

// BF16 holds the kernels of products whose inputs are rounded to bfloat16, and whose sums are float32.
//
// Two values that are neighbours in depth make a pair, which is stored in the bits of one float32, the
// first in the lower half. So pairs can be copied, transposed and laid out in panels as floats are.
type BF16 struct {
	// Product takes pairs in A and B. Its Depth and their strides count pairs.
	Product func(*Tile)
	// PairAcross rounds a rows×cols block to rows×⌈cols/2⌉ pairs, and PairDown to ⌈rows/2⌉×cols.
	// An odd last value is paired with zero.
	PairAcross func(dst, src []float32, rows, cols, dstStride, srcStride int)
	PairDown   func(dst, src []float32, rows, cols, dstStride, srcStride int)
}

// plainBF16 is only a reference: it would be slower than float32.
func plainBF16(panel int) *BF16 {
	return &BF16{
		Product:    func(t *Tile) { plainPairProduct(t, panel) },
		PairAcross: plainPairAcross,
		PairDown:   plainPairDown,
	}
}

// toBF16 rounds to the nearest, and a tie to even. A denormal becomes zero.
func toBF16(x float32) uint32 {
	const sign, exponent, quiet = 1 << 31, 0xff << 23, 1 << 22
	bits := math.Float32bits(x)
	switch {
	case math.IsNaN(float64(x)):
		bits |= quiet
	case bits&exponent == 0:
		bits &= sign
	default:
		bits += 0x7fff + bits>>16&1
	}
	return bits >> 16
}

func pair(first, second float32) float32 {
	return math.Float32frombits(toBF16(first) | toBF16(second)<<16)
}

func unpair(p float32) (first, second float32) {
	bits := math.Float32bits(p)
	return math.Float32frombits(bits << 16), math.Float32frombits(bits &^ 0xffff)
}

func plainPairAcross(dst, src []float32, rows, cols, dstStride, srcStride int) {
	for i := range rows {
		for j := 0; j < cols; j += 2 {
			var second float32
			if j+1 < cols {
				second = src[i*srcStride+j+1]
			}
			dst[i*dstStride+j/2] = pair(src[i*srcStride+j], second)
		}
	}
}

func plainPairDown(dst, src []float32, rows, cols, dstStride, srcStride int) {
	for i := 0; i < rows; i += 2 {
		for j := range cols {
			var second float32
			if i+1 < rows {
				second = src[(i+1)*srcStride+j]
			}
			dst[i/2*dstStride+j] = pair(src[i*srcStride+j], second)
		}
	}
}

func plainPairProduct(t *Tile, panel int) {
	for i := range t.Rows {
		for j := range t.Cols {
			var sum float32
			for k := range t.Depth {
				a0, a1 := unpair(t.A[i*t.ARow+k*t.AStep])
				b0, b1 := unpair(t.B[k*t.BStep+j/panel*t.BPanel+j%panel])
				sum += a1 * b1
				sum += a0 * b0
			}
			if t.Add {
				sum += t.C[i*t.CRow+j]
			}
			if len(t.Bias) > 0 {
				sum += t.Bias[j]
			}
			if t.ReLU {
				sum = max(sum, 0)
			}
			t.C[i*t.CRow+j] = sum
		}
	}
}
