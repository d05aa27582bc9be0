package vision_test

import (
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/tensor"
)

func TestLazyBatchGivesTheSamePixels(t *testing.T) {
	dev, err := tensor.Open("cpu", 1)
	testenv.Must(t, err)
	defer dev.Close()

	set := &vision.Set{Side: 16, Std: [...]float64{1, 2, 3}, Crop: true, Flip: true}
	for row := range 3 {
		image := make([]byte, 16*16*vision.Channels)
		for i := range image {
			image[i] = byte(i*7 + row)
		}
		set.Images = append(set.Images, image)
	}
	plain := set.NewBatch().(*vision.Batch)
	lazy := set.NewBatch().(*vision.Batch)

	for key := range uint64(4) {
		rows := []int{2, 0, 2}
		view := data.View{Augment: true, Key: key, Repeats: []int{0, 0, 1}}
		plain.Load(rows, view)
		lazy.SetLazy(true)
		lazy.Load(rows, view)
		if len(lazy.Pixels) > 0 {
			t.Fatal("a lazy batch filled its pixels")
		}
		// The caller may use its slices again.
		clear(rows)
		clear(view.Repeats)

		var got []float32
		if key%2 == 0 {
			got = lazy.Tensor(dev.NewTape(tensor.Mode{})).Values()
		} else {
			lazy.SetLazy(false)
			got = lazy.Pixels
		}
		if !slices.Equal(got, plain.Pixels) {
			t.Errorf("key %d gives other pixels", key)
		}
	}
}

func TestABatchTransformGetsTheAugmentedImages(t *testing.T) {
	set := &vision.Set{Side: 8, Std: [...]float64{1, 1, 1}, Crop: true, Flip: true}
	for row := range 2 {
		set.Images = append(set.Images, slices.Repeat([]byte{1, 2, byte(100 + row)}, 8*8))
	}
	plain := set.NewBatch().(*vision.Batch)
	plain.Load([]int{1, 0}, data.View{Augment: true, Key: 3})

	swap := func(images [][]float32) {
		first := slices.Clone(images[0])
		copy(images[0], images[1])
		copy(images[1], first)
	}
	swapped := set.NewBatch().(*vision.Batch)
	swapped.SetLazy(true)
	swapped.Load([]int{0, 1}, data.View{Augment: true, Key: 3, Images: data.ImageTransform{Batch: swap}})
	if !slices.Equal(swapped.Pixels, plain.Pixels) {
		t.Error("swapping two images is not the same as loading them in the other order")
	}
}

func TestABatchTransformGetsEachProcessedImage(t *testing.T) {
	set := &vision.Set{Side: 8, Crop: true}
	for _, level := range []byte{0, 255} {
		set.Images = append(set.Images, slices.Repeat([]byte{level}, 8*8*3))
	}
	batch := set.Through(vision.Processor{Side: 4, Std: [3]float64{1, 1, 1}}).NewBatch().(*vision.Batch)
	overwrite := func(images [][]float32) { copy(images[0], images[1]) }
	batch.Load([]int{0, 1}, data.View{Augment: true, Images: data.ImageTransform{Batch: overwrite}})
	if want := slices.Repeat([]float32{1}, 2*4*4*3); !slices.Equal(batch.Pixels, want) {
		t.Errorf("the pixels are %v, and not those of two white images", batch.Pixels)
	}
}
