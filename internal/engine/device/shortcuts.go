package device

// Counts says how many equal rows each row of a matrix stands for.
type Counts struct {
	Each  Buffer
	Total int
}

// Blocks says where a matrix is not zero. Its columns are cut into groups of Size, and a block is one
// row of one group. The blocks from Start[k] to Start[k+1] − 1 are in group k, in ascending rows.
type Blocks struct {
	Rows, Size int
	Start      []int
	Row        []int32 // of each block
}

// Shortcuts is a device with the kernels behind tensor.Shortcuts and Tape.ConvPool.
type Shortcuts interface {
	// NormalizeCounted and NormalizeCountedGrad are batch norm over the rows that x stands for. A
	// row of dy, and of dx, is the sum over those rows.
	NormalizeCounted(y, x, gamma, beta Buffer, n Norm, counts Counts, running *Running, relu bool)
	NormalizeCountedGrad(dx, dGamma, dBeta, dy, x, gamma Buffer, n Norm, counts Counts)

	// BlockProduct sets y = X·wᵀ + bias, or adds that, where x has the blocks of X as its rows.
	BlockProduct(y, x, w, bias Buffer, b Blocks, add bool)
	// BlockProductGrad sets the gradients by x and w, either of which may be nil.
	BlockProductGrad(dx, dw, dy, x, w Buffer, b Blocks)

	// CanConvPool reports whether ConvPool takes such a convolution.
	CanConvPool(p Conv) bool
	// ConvPool sets y = ReLU(MaxPool(Conv(x))). choice has the shape of y, and notes which pixel
	// each value came from.
	ConvPool(y, choice, x, w, bias Buffer, p Conv)
	// ConvPoolGrad is ConvGrad, given the gradient by the chosen pixels.
	ConvPoolGrad(dx, dw, dy, choice, x, w Buffer, p Conv)
	// Choose takes from x the pixels that ConvPool chose.
	Choose(y, choice, x Buffer, in Grid)
}
