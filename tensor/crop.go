package tensor

import (
	"github.com/curbench-go/curbench/internal/declare/lent"
	"github.com/curbench-go/curbench/internal/engine/device"
)

func (t lentTape) Crop(c lent.Crops) *Tensor {
	cropper, ok := t.k.(device.Cropper)
	if !ok || !cropper.Keep(c.Images) {
		return nil
	}
	y := t.tensor(len(c.Windows), c.Side, c.Side, len(c.Levels)/256)
	size := y.Len() / len(c.Windows)
	for _, w := range c.Windows {
		require(len(c.Images[w.Image]) == size, "Crop", y)
	}
	cropper.Crop(y.buffer, y.grid("Crop"), c.Levels, c.Windows)
	return y
}
