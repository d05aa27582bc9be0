// Package shortcut lends the built-in nets some operations of the tape that are no part of its
// public API. Each gives what a few public operations would, but for rounding, and sooner. Only the
// CPU has them: a GPU is bound by the number of its kernels, not by their arithmetic.
package shortcut

// Tape holds the operations. T is *tensor.Tensor, which cannot be named here since package tensor
// imports this one.
type Tape[T any] interface {
	// ConvPool returns ReLU(MaxPool(Conv(x, w, b, stride, pad))).
	ConvPool(x, w, b T, stride, pad int) T
	// CountedNorm is BatchNorm with its ReLU, for an x whose row i stands for counts[i] equal rows.
	CountedNorm(x, gamma, beta, mean, variance T, counts []float32) T
	// Discard frees the values of x before its tape is released. Its gradient still flows. No rule
	// may read them: neither that of the operation that made it, nor of one that took it.
	Discard(x T)
}

// Of returns the Tape of a *tensor.Tape, or nil if its device has no shortcuts. Package tensor sets it.
var Of func(tape any) any
