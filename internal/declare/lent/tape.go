package lent

import "github.com/curbench-go/curbench/internal/engine/device"

// TapeOf returns the Tape of a *tensor.Tape. Package tensor sets it.
var TapeOf func(tape any) any

// Tape holds the operations that only the built-in nets and batches use, on any device. T is
// *tensor.Tensor.
type Tape[T any] interface {
	// InParts returns f(x), for an f that treats each index of the first dimension apart from the others.
	// A tape that neither trains nor records keeps nothing of f but the result. On the CPU it also gives f
	// at most size indexes at a time, so that f works within the cache.
	InParts(x T, size int, f func(x T) T) T
	// ConvNorm returns BatchNorm(Conv(x)) + shortcut, and its ReLU if relu is set. shortcut may be nil.
	// A tape that neither trains nor records folds the norm into the weights, and makes one pass of it all.
	ConvNorm(x T, layer ConvNorm[T], shortcut T, relu bool) T
	// Crop returns a constant of [windows, side, side, channels], cut on the device from its own copy of
	// the images. It returns nil on the CPU, which needs no copy, and on a GPU that has no room for one.
	Crop(c Crops) T
}

// ConvNorm is a convolution without a bias, and the batch norm that follows it.
type ConvNorm[T any] struct {
	Weight                      T
	Stride, Pad                 int
	Gamma, Beta, Mean, Variance T
}

// Crops describes a batch of windows on a dataset of square images.
type Crops struct {
	// Images holds each image's bytes line by line, with the channels last. A device copies them
	// once, so they must not change.
	Images [][]byte
	Side   int
	// Levels is [channels, 256]: the value of each byte. Beyond an image the bytes are 0.
	Levels  []float32
	Windows []device.Window
}
