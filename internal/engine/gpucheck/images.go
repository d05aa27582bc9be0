package gpucheck

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/tensor"
)

// randomImages returns more than the device copies at once.
func randomImages(side int) *vision.Set {
	set := &vision.Set{
		Side: side,
		Mean: [...]float64{0.4, 0.5, 0.6},
		Std:  [...]float64{0.2, 0.3, 0.25},
		Crop: true,
		Flip: true,
	}
	stream := rand.NewChaCha8([32]byte{})
	for range 601 {
		image := make([]byte, side*side*vision.Channels)
		_, _ = stream.Read(image)
		set.Images = append(set.Images, image)
	}
	return set
}

// crops checks that the device crops and flips as the host does, on one dataset after another, and
// that a run's peak memory includes neither the images nor the libraries' workspaces.
func crops(dev, _ *tensor.Device) (string, error) {
	rows := []int{600, 0, 255, 256, 7, 7, 7, 513}
	views := []data.View{
		{},
		{Augment: true, Key: 1},
		{Augment: true, Key: 2, Repeats: []int{0, 0, 0, 0, 0, 1, 2, 0}},
	}
	for _, side := range []int{32, 17} {
		set := randomImages(side)
		host := set.NewBatch().(*vision.Batch)
		lazy := set.NewBatch().(*vision.Batch)
		lazy.SetLazy(true)
		for _, view := range views {
			host.Load(rows, view)
			lazy.Load(rows, view)
			t := dev.NewTape(tensor.Mode{})
			pixels := lazy.Tensor(t).Values()
			t.Release()
			if len(lazy.Pixels) > 0 && dev.Name() != "cpu" {
				return "", errors.New("the device did not keep the images")
			}
			if !slices.Equal(pixels, host.Pixels) {
				return "", fmt.Errorf("images of %d pixels differ from the host's", side)
			}
		}
	}
	batch := int64(4 * len(rows) * 32 * 32 * vision.Channels)
	_, peak := dev.Memory()
	if peak < batch || peak > 2*batch {
		return "", fmt.Errorf("the peak memory is %d bytes for a batch of %d", peak, batch)
	}
	return fmt.Sprintf("the host's pixels, with a peak of %d bytes for %d", peak, batch), nil
}
