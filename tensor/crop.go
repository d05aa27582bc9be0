package tensor

import "github.com/curbench-go/curbench/internal/engine/device"

// Window is the part of an image that Crop takes: moved by Right and Down, and mirrored with Flip.
type Window = device.Window

// Crop returns a constant of [windows, side, side, channels], which a GPU cuts from its own copy of the
// images. It returns nil on the CPU, which needs no copy, and on a GPU that has no room for one.
//
// Each image has its bytes line by line, with the channels last. They are copied once, and so must not
// change. levels is [channels, 256]: the value of each byte. Beyond an image the bytes are 0.
func (t *Tape) Crop(images [][]byte, side int, levels []float32, windows []Window) *Tensor {
	cropper, ok := t.k.(device.Cropper)
	if !ok || !cropper.Keep(images) {
		return nil
	}
	y := t.tensor(len(windows), side, side, len(levels)/256)
	size := y.Len() / len(windows)
	for _, w := range windows {
		require(len(images[w.Image]) == size, "Crop", y)
	}
	cropper.Crop(y.buffer, y.grid("Crop"), levels, windows)
	return y
}
