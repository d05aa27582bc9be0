package vision

import (
	"math"
	"math/rand/v2"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
)

// Processor is how a pretrained model wants its images: resized until the shorter side has Shortest
// pixels, cut to the square of Side in the centre, scaled to [0, 1], and normalised.
type Processor struct {
	Shortest int               `json:"shortest"`
	Side     int               `json:"side"`
	Filter   imagefile.Filter  `json:"filter"`
	Mean     [Channels]float64 `json:"mean"`
	Std      [Channels]float64 `json:"std"`
	// RoundsToEven halves an odd margin as torchvision does. Transformers rounds down.
	RoundsToEven bool `json:"rounds_to_even"`
}

// Through returns the images as a model with this processor reads them.
func (s *Set) Through(p Processor) data.Inputs {
	inputs := *s
	inputs.Mean, inputs.Std = p.Mean, p.Std
	inputs.processor = &p
	return &inputs
}

// centre returns the processor's own cut of an image.
func (p *Processor) centre(width, height int) imagefile.Cut {
	half := func(margin int) int {
		if p.RoundsToEven {
			return int(math.RoundToEven(float64(margin) / 2))
		}
		return margin / 2
	}
	c := p.resized(width, height, p.Shortest)
	c.Left, c.Top = half(c.Width-c.Side), half(c.Height-c.Side)
	return c
}

// anywhere returns a cut for training: from the whole of the shorter side to two thirds of it, and at
// any place.
func (p *Processor) anywhere(width, height int, stream *rand.Rand) imagefile.Cut {
	c := p.resized(width, height, p.Side+stream.IntN(p.Side/2+1))
	c.Left, c.Top = stream.IntN(c.Width-c.Side+1), stream.IntN(c.Height-c.Side+1)
	return c
}

func (p *Processor) resized(width, height, shortest int) imagefile.Cut {
	shorter := min(width, height)
	return imagefile.Cut{
		Width:  shortest * width / shorter,
		Height: shortest * height / shorter,
		Filter: p.Filter,
		Side:   p.Side,
	}
}
