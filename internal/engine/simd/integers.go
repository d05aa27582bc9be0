package simd

import "unsafe"

// Integers holds the kernels of products in 8 bits, and rough ones for what stands between them in a
// transformer. Each gives the same bits on every instruction set. Lengths are multiples of IntegerGrain.
//
// Four values that are summed together make a quad, which is stored in the bits of one float32. Of each
// Chunk of a row, quad i has the values i, 16 + i, 32 + i and 48 + i.
//
// AVX2 multiplies bytes fastest with sums of 16 bits, so a row's step is chosen such that these are exact:
//   - The first two bytes of a quad are a pair, as are the last two. No pair is longer than 89.8 before
//     rounding, so its values add up to 128 at most, and VPMADDUBSW, which saturates above 255·128, never does.
//   - The 16 first pairs of a chunk are a group, as are the 16 last. No group is longer than 178, or 181
//     after rounding. By Cauchy and Schwarz, the product of two is then below 2¹⁵.
//
// After Rotate a row's values are about normal, and these limits cost less than a bit.
type Integers struct {
	// Panel is the number of columns of B that Product reads.
	Panel int

	// Rotate multiplies x·factors by an orthogonal matrix, times 8. That spreads an outlier over 64
	// values: it is Hadamard's transform of 8 neighbours in each eighth of the row.
	Rotate func(dst, x, factors []float32)
	// Quantize rounds x to multiples of the step that it returns, and stores them plus 128 as quads.
	Quantize func(dst, x []float32) (step float32)
	Product  func(*IntegerTile)

	// Normalize is layer norm of one row.
	Normalize func(dst, x, gamma, beta []float32, eps float32)
	// GELU is within 3e-4.
	GELU func(dst, x []float32)

	// The rest is attention in 16 bits, on blocks whose columns are rounded up to a multiple of 16. The
	// bits of a float32 hold two such values, or a sum of 32 bits.

	// Largest returns the largest magnitude.
	Largest func(x []float32, rows, cols, stride int) float32
	// Pair rounds factor·x, and pairs each value with the one that lies apart floats further.
	Pair func(dst []float32, dstStride int, x []float32, rows, cols, stride, apart int, factor float32)
	// PairProducts sets the sums C = A·B of pairs, for 16 columns, 32 and so on up to Panel. It takes
	// any number of Rows, and rounds that up to whole strips.
	PairProducts []func(*Tile)
	// Softmax replaces each column of sums with the shares of exp(scale·x) in 32,767, within 2e-4 of
	// each, and with row 2i and the next paired in row i. It needs room for one more row.
	Softmax func(x []float32, rows, cols, stride int, scale float32)
	// Widen sets floats to step times some sums.
	Widen func(dst []float32, dstStride int, x []float32, rows, cols, stride int, step float32)
}

// The sizes of products in integers.
const (
	IntegerGrain = 128
	HeadGrain    = 32 // of the size of attention's heads
	Chunk        = 64
	// ChunkRows is the height of a chunk in a panel of B: a header, and the quads.
	ChunkRows = 1 + Chunk/4
	// IntegerScratch is the length of IntegerTile.Scratch.
	IntegerScratch = 16 * TileRows
)

// IntegerTile describes C = RowSteps·(A·B)·ColumnSteps + Bias for one panel of B, and strips of TileRows rows.
type IntegerTile struct {
	// A has rows from Quantize. B has a column from Sign for each of the panel's.
	A, B, C                     []float32
	RowSteps, ColumnSteps, Bias []float32
	Scratch                     []float32

	Strips, Chunks int
	ARow, CRow     int
	Add            bool // add to what C holds
}

// Sign turns a row from Quantize into a column of B, with signed bytes. Each chunk gets a header with the
// negated sums of its two groups in 16 bits, by which Product undoes the 128 that A's values carry.
func Sign(column, quads []float32) {
	const offsets, evenBytes, groupOffset = 0x80808080, 0x00ff00ff, 128 * Chunk / 2
	to, from := asBits(column), asBits(quads)
	for ; len(from) > 0; to, from = to[ChunkRows:], from[Chunk/4:] {
		var sums uint32
		for i, quad := range from[:Chunk/4] {
			to[1+i] = quad ^ offsets
			sums += quad&evenBytes + quad>>8&evenBytes
		}
		to[0] = (groupOffset-sums)&0xffff | (groupOffset-sums>>16)<<16
	}
}

func asBits(x []float32) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(x))), len(x))
}
