package simd

// Cells holds kernels that do, in one pass, all of an LSTM's step that follows its product. The length
// of c is the number of units, a multiple of 16. gates, z and dz hold i, f, g and o, each that long.
// next is 1 or −1: the row of the same matrices that the next step takes, which is prefetched.
type Cells struct {
	// Forward sets gates to the activations of z + product, c to f·before + i·g, and both h and passed
	// to o·tanh c.
	Forward func(c, before, h, passed, gates, z, product []float32, next int)
	// Backward takes dh + product for the gradient of h, and dc for what later steps give to that of c.
	// It sets both dz and passed to the gradient of z, and dc to that of before.
	Backward func(c, before, dh, product, dc, gates, dz, passed []float32, next int)
}
