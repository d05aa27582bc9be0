package simd

import "math"

// PlaneChannels is the number of output channels that PoolPlanes computes.
const PlaneChannels = 6

// Planes describes a convolution with 2×2 pooling, for an image in which the same float of the
// patches of neighbouring windows is consecutive. Strides count floats.
type Planes struct {
	// Values and Choices get what PoolChoice gives, as [channel, window down, window across]. Up to 15
	// floats after each channel's windows are overwritten.
	Values, Choices []float32
	// Image is read up to 15 floats beyond the last window.
	Image   []float32
	Weights []float32 // [tap, channel]
	Taps    []int32   // [tap, left or right pixel]: its place in Image, for the first window

	Down, Across int // windows
	Lower        int // in Image, from a window's upper pixels to its lower ones
	Plane        int // from one channel to the next
}

// Corners holds how far each of a window's four pixels lies from the first.
type Corners = [4]int32

func plainListChosen(dy, choice, weight []float32, index, windows []int32, corners *Corners) int {
	n := 0
	for i, d := range dy {
		index[n] = windows[i] + corners[int(choice[i])&3]
		weight[n] = d
		// The count grows unless the value is ±0. A branch on that could not be predicted.
		n += int((math.Float32bits(d)&math.MaxInt32 + math.MaxInt32) >> 31)
	}
	return n
}
