package imageops

import (
	"slices"
	"testing"

	"github.com/curbench-go/curbench/internal/engine/checkvalues"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

const side = 24

func testImage() (pixels []uint8) {
	for _, level := range checkvalues.Integers("image", side*side*channels, 180) {
		pixels = append(pixels, uint8(30+level))
	}
	return pixels
}

// The fixture has every seventh value of each result.
func TestAgainstPillowAndPyTorch(t *testing.T) {
	want := testenv.Fixture[[]byte](t, "imaging")
	compare := func(name string, pixels []uint8) {
		for i := 0; i < len(pixels); i += 7 {
			if d := int(pixels[i]) - int(want[name][i/7]); d < -1 || d > 1 {
				t.Errorf("%s: value %d is %d, not %d", name, i, pixels[i], want[name][i/7])
				return
			}
		}
	}
	for _, operation := range operations {
		pixels := testImage()
		operation.apply(edit{pixels, side, 0.7, -0.7, operation.name == "rotate" || operation.name == "shear x"})
		compare(operation.name, pixels)
	}
	pixels, values := testImage(), make([]float32, side*side*channels)
	for i, level := range pixels {
		values[i] = float32(level)
	}
	LowPass(values, side, 14)
	for i, value := range values {
		pixels[i] = clip(float64(value))
	}
	compare("low pass", pixels)
}

func TestLowPassKeepsAConstantImageAndTheFullWidth(t *testing.T) {
	for band, image := range map[int][]float32{2: slices.Repeat([]float32{1, -2, 3}, side*side), side: checkvalues.Weights("image", side*side*channels)} {
		got := slices.Clone(image)
		if LowPass(got, side, band); !testenv.Near(got, image, 1e-6) {
			t.Errorf("a band of %d changed the image", band)
		}
	}
}

func TestRandAugmentLeavesAQuarterAlone(t *testing.T) {
	image, unchanged := testImage(), 0
	for i := range 1000 {
		pixels := slices.Clone(image)
		if RandAugment(pixels, side, 9, random.Seed(int64(i)).Rand()); slices.Equal(pixels, image) {
			unchanged++
		}
	}
	if unchanged < 210 || unchanged > 300 {
		t.Errorf("%d of 1000 images are unchanged", unchanged)
	}
}
