package imagefile

import (
	"image"
	"image/color"
	"math"

	"github.com/curbench-go/curbench/internal/codec/tiff"
)

// Range is the lowest and the highest of some samples. Without any, Low is above High.
type Range struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// EmptyRange returns the range of no samples.
func EmptyRange() Range { return Range{math.Inf(1), math.Inf(-1)} }

// Union returns the smallest range that holds both.
func (r Range) Union(other Range) Range { return Range{min(r.Low, other.Low), max(r.High, other.High)} }

// Width returns High − Low, or 0 for an empty range.
func (r Range) Width() float64 { return max(r.High-r.Low, 0) }

// deepImage is one whose samples have more than 8 bits.
type deepImage struct {
	bounds  image.Rectangle
	is16Bit bool
	// values returns a pixel's red, green and blue, and its opacity from 0 to 1.
	values func(x, y int) (colour [3]float64, opacity float64)
}

// asDeep returns nil for an image of 8 bits.
func asDeep(decoded image.Image) *deepImage {
	var at func(x, y int) color.NRGBA64
	switch m := decoded.(type) {
	case *tiff.Numbers:
		return &deepImage{m.Bounds(), m.Is16Bit(), m.Values}
	case *image.Gray16:
		at = func(x, y int) color.NRGBA64 { return color.NRGBA64(m.RGBA64At(x, y)) }
	case *image.NRGBA64:
		at = m.NRGBA64At
	case *image.RGBA64:
		at = func(x, y int) color.NRGBA64 {
			c := m.RGBA64At(x, y)
			if c.A == math.MaxUint16 {
				return color.NRGBA64(c)
			}
			return color.NRGBA64Model.Convert(c).(color.NRGBA64)
		}
	default:
		return nil
	}
	return &deepImage{decoded.Bounds(), true, func(x, y int) ([3]float64, float64) {
		c := at(x, y)
		return [3]float64{float64(c.R), float64(c.G), float64(c.B)}, float64(c.A) / math.MaxUint16
	}}
}

// span leaves out what is transparent, infinite or NaN.
func (d *deepImage) span() Range {
	span := EmptyRange()
	for y := d.bounds.Min.Y; y < d.bounds.Max.Y; y++ {
		for x := d.bounds.Min.X; x < d.bounds.Max.X; x++ {
			colour, opacity := d.values(x, y)
			for _, value := range colour {
				outside := value < span.Low || value > span.High
				if outside && opacity > 0 && !math.IsInf(value, 0) {
					span = span.Union(Range{value, value})
				}
			}
		}
	}
	return span
}

// scaled makes the range's ends black and white. NaN becomes black.
func (d *deepImage) scaled(scale Range) image.Image {
	level := func(share float64) byte {
		if math.IsNaN(share) {
			return 0
		}
		return byte(math.Round(255 * min(max(share, 0), 1)))
	}
	out, width := image.NewNRGBA(d.bounds), scale.Width()
	for y := d.bounds.Min.Y; y < d.bounds.Max.Y; y++ {
		for x := d.bounds.Min.X; x < d.bounds.Max.X; x++ {
			colour, opacity := d.values(x, y)
			out.SetNRGBA(x, y, color.NRGBA{
				R: level((colour[0] - scale.Low) / width),
				G: level((colour[1] - scale.Low) / width),
				B: level((colour[2] - scale.Low) / width),
				A: level(opacity),
			})
		}
	}
	return out
}
