package method

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/imageops"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "efficient_train",
		Summary:  "EfficientTrain: low frequencies and weak augmentation first",
		Domain:   data.Vision,
		Needs:    []Need{NeedsImages},
		Revision: 1,
		New: func() any {
			return &efficientTrain{
				Epochs:    []int{120, 160, 200},
				Bands:     []int{160, 192, 224},
				Magnitude: 9,
			}
		},
	})
}

// efficientTrain shows every image from the start, but at first only what is easy in it (Wang et
// al., ICCV 2023).
type efficientTrain struct {
	Epochs    []int   `param:"epochs" range:"[1,)" scale:"epochs" help:"last epoch of each stage"`
	Bands     []int   `param:"crop_size" range:"[1,224]" help:"parts in 224 of the spectrum that each stage keeps"`
	Magnitude float64 `param:"rand_aug" range:"[0,10]" help:"RandAugment's last magnitude; 0 turns it off"`
}

func (m *efficientTrain) Check() error {
	if len(m.Epochs) != len(m.Bands) || !slices.IsSorted(m.Epochs) {
		return errors.New("epochs must rise, and list as many stages as crop_size")
	}
	return nil
}

func (m *efficientTrain) Transform(run *train.Run) (transform data.ImageTransform) {
	stage, _ := slices.BinarySearch(m.Epochs, run.Epoch())
	if stage < len(m.Bands) {
		transform.Normalized = func(pixels []float32, side int) {
			band := side * m.Bands[stage] / 224
			band -= band % 2
			imageops.LowPass(pixels, side, max(band, 2))
		}
	}
	if m.Magnitude > 0 {
		// The fifths of the run have 1, 3, 5, 7 and 9 ninths of the last magnitude.
		fifth := (5*run.Epoch() + run.Epochs() - 1) / run.Epochs()
		magnitude := m.Magnitude * float64(2*fifth-1) / 9
		transform.Raw = func(pixels []uint8, side int, stream *rand.Rand) {
			imageops.RandAugment(pixels, side, magnitude, stream)
		}
	}
	return transform
}
