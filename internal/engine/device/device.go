// Package device declares the kernels that the tape is built on. Its implementations own all tensor
// memory: nothing above this interface touches a tensor's values but through Read and Write.
//
// Matrices are row-major. A kernel's results come first among its buffers and are allocated by the
// caller. One that works element by element may be given a source as its destination. A device serves
// one goroutine at a time, and only Read has to wait for the kernels before it.
package device

// Buffer is a flat array of float32 in a device's memory.
type Buffer interface{ Len() int }

// Indices is a flat array of int32 in a device's memory.
type Indices interface{ Len() int }

// Device is a place to compute.
type Device interface {
	Memory
	Elementwise
	Products
	Images
	Sequences
	Norms
	Losses
	Updates

	// Name is the device's name on the command line, and Describe the hardware behind it.
	Name() string
	Describe() string
	// SetPrecision reports whether the device has that precision. It affects no other device.
	SetPrecision(p Precision) bool
	Close()
}

// Memory allocates buffers and moves their values.
type Memory interface {
	// Alloc returns a buffer with undefined contents.
	Alloc(n int) Buffer
	NewIndices(values []int32) Indices
	NewSparse(matrix *CSR) Sparse
	// Free releases a Buffer, Indices or Sparse.
	Free(allocation any)
	// Usage returns the bytes in use, and the most that have been since ResetPeak.
	Usage() (live, peak int64)
	ResetPeak()

	Read(dst []float32, src Buffer)
	Write(dst Buffer, src []float32)
	Fill(dst Buffer, value float32)
	Copy(dst, src Block, rows, cols int, add bool)
}

// Block is a matrix within a buffer.
type Block struct {
	Buffer
	Offset, Stride int
}

// Activation names an element-wise function.
type Activation int

// The activations. Those before GELU take their derivative from their output, the rest from their input.
const (
	ReLU      Activation = iota
	LeakyReLU            // with slope 0.2
	ELU
	Tanh
	Sigmoid
	Exp
	GELU
	GELUTanh
	LogSigmoid
	Log
)

// Spread says how the second operand of Add or Mul covers a matrix.
type Spread struct {
	Over       Axis
	Rows, Cols int
}

// Axis is what an operand has one value for.
type Axis int

// The axes.
const (
	Elements Axis = iota
	Columns
	Rows
)

// Elementwise holds the kernels that work on one element at a time, and their adjoints.
type Elementwise interface {
	// Scale sets dst = a·x + b.
	Scale(dst, x Buffer, a, b float32)
	// Combine sets dst = a·x + b·y.
	Combine(dst, x, y Buffer, a, b float32)
	Add(dst, x, y Buffer, s Spread, relu bool)
	Mul(dst, x, y Buffer, s Spread)
	// Reduce sums x·y, or x where y is nil, into the shape of a spread operand.
	Reduce(dst, x, y Buffer, s Spread)
	// Power sets dst = xᵖ.
	Power(dst, x Buffer, p float64)
	Activate(dst, x Buffer, f Activation)
	// ActivateGrad multiplies d by the derivative of f, given f's output or input.
	ActivateGrad(dst, d, at Buffer, f Activation)
	// Dropout zeroes each value with probability p and divides the rest by 1 − p. The key fixes the mask.
	Dropout(dst, x Buffer, p float64, key uint64)
}

// MatMul describes C = A·B + Bias, with C of M×N and a depth of K.
type MatMul struct {
	M, N, K        int
	TransA, TransB bool // the operand is stored transposed
	Bias           Buffer
	Add            bool // add to what C holds
	ReLU           bool // applied last
}

// Sparse is a CSR in a device's memory.
type Sparse interface {
	Size() (rows, cols, entries int)
}

// Aggregate describes S·X for a sparse S and an X of Width columns.
type Aggregate struct {
	Width     int
	Transpose bool // use Sᵀ
	Add       bool // add to what dst holds
	// Singly lets Sᵀ·X be added an entry at a time, which rounds otherwise, and visits no other row of dst.
	Singly bool
	// Weights, if not nil, replaces S's values with Heads values for each entry. Each head serves its
	// share of the columns.
	Weights Buffer
	Heads   int
}

// Products holds the dense and sparse matrix products.
type Products interface {
	MatMul(c, a, b Buffer, p MatMul)
	Aggregate(dst Buffer, s Sparse, x Buffer, p Aggregate)
	// EntryDots sets, for each entry (i, j) of s and each head, the product of that head's columns in
	// row i of x and row j of y.
	EntryDots(dst Buffer, s Sparse, x, y Buffer, heads int)
	// EntrySoftmax normalises x, which has a row for each entry of s, over the entries of each row of s.
	EntrySoftmax(dst Buffer, s Sparse, x Buffer)
	EntrySoftmaxGrad(dst Buffer, s Sparse, d, y Buffer)
	// AddRows adds a·(row i of x) to row rows[i] of dst. No row is listed twice.
	AddRows(dst Buffer, rows Indices, x Buffer, a float32)
}

// Norm describes y = γ·(x − Mean)·InvStd + β, with γ and β for each of Cols columns. The statistics
// are those of the columns (batch norm) or of the rows (layer norm).
type Norm struct {
	Over         Axis
	Cols         int
	Eps          float32
	Mean, InvStd Buffer
	// Fixed says that the statistics are given, not taken from x. It is for columns only.
	Fixed bool
}

// Running holds batch norm's moving averages.
type Running struct {
	Mean, Variance Buffer
	Momentum       float32
}

// Norms holds batch and layer normalisation.
type Norms interface {
	// Normalize sets y and, unless they are fixed, the statistics, which also move running if not nil.
	Normalize(y, x, gamma, beta Buffer, n Norm, running *Running, relu bool)
	NormalizeGrad(dx, dGamma, dBeta, dy, x, gamma Buffer, n Norm)
	// InvStd sets dst = 1/√(variance + eps).
	InvStd(dst, variance Buffer, eps float32)
}

// Losses holds the loss functions.
type Losses interface {
	// CrossEntropy sets each row's loss −Σ target·log softmax(logits), and its slope by the logits.
	// Each row of targets sums to 1.
	CrossEntropy(losses, slope, logits, targets Buffer)
	// LogSoftmax sets each row of dst to x − log Σ exp(x).
	LogSoftmax(dst, x Buffer, cols int)
	// OneHot sets dst to a row for each label.
	OneHot(dst Buffer, labels Indices)
}

// AdamSlot is one parameter's part in an Adam step.
type AdamSlot struct {
	Value, Gradient, Mean, Square Buffer
	Step                          int // counts from 1
}

// Adam holds the constants of an Adam step. Decay multiplies the parameters first, as in AdamW.
type Adam struct{ Rate, Beta1, Beta2, Eps, Decay float64 }

// Updates holds the optimisers' kernels.
type Updates interface {
	// Clip scales the gradients so that their joint norm is at most limit.
	Clip(gradients []Buffer, limit float64)
	Adam(slots []AdamSlot, p Adam)
}
