package tiff

import (
	"errors"
	"image"
	"image/color"
	"math"
)

func (p *Page) decodeOther() (image.Image, error) {
	if p.isDeep() {
		return p.decodeDeep()
	}
	colour, err := p.colourFunction()
	if err != nil {
		return nil, err
	}
	samples, err := readSamples(p, func(bits uint64) byte { return byte(bits) })
	if err != nil {
		return nil, err
	}
	bounds, hasAlpha := image.Rect(0, 0, p.Width, p.Height), p.hasAlpha()
	pixels := make([]byte, 0, 4*p.Width*p.Height)
	for ; len(samples) > 0; samples = samples[p.samples:] {
		r, g, b := colour(samples)
		alpha := byte(255)
		if hasAlpha {
			alpha = p.level(samples[p.samples-1])
		}
		pixels = append(pixels, r, g, b, alpha)
	}
	if p.extra == multipliedAlpha {
		return &image.RGBA{Pix: pixels, Stride: 4 * p.Width, Rect: bounds}, nil
	}
	return &image.NRGBA{Pix: pixels, Stride: 4 * p.Width, Rect: bounds}, nil
}

// level brings a sample of up to 8 bits to the range from 0 to 255.
func (p *Page) level(sample byte) byte { return sample * byte(255/(1<<p.bits-1)) }

// colourFunction returns what turns a pixel's samples of up to 8 bits into its colour.
func (p *Page) colourFunction() (func(s []byte) (r, g, b byte), error) {
	switch p.photometric {
	case whiteIsZero:
		return func(s []byte) (r, g, b byte) { return ^p.level(s[0]), ^p.level(s[0]), ^p.level(s[0]) }, nil
	case blackIsZero:
		return func(s []byte) (r, g, b byte) { return p.level(s[0]), p.level(s[0]), p.level(s[0]) }, nil
	case rgb:
		return func(s []byte) (r, g, b byte) { return p.level(s[0]), p.level(s[1]), p.level(s[2]) }, nil
	case yCbCr:
		return func(s []byte) (r, g, b byte) {
			return color.YCbCrToRGB(p.level(s[0]), p.level(s[1]), p.level(s[2]))
		}, nil
	case cmyk:
		return func(s []byte) (r, g, b byte) {
			return color.CMYKToRGB(p.level(s[0]), p.level(s[1]), p.level(s[2]), p.level(s[3]))
		}, nil
	}
	// A palette has all its reds, then its greens, then its blues, in 16 bits each.
	size := 1 << p.bits
	table := p.tags.values(tagColourMap, 3*size)
	if len(table) < 3*size {
		return nil, errors.New("the TIFF's palette is missing or too short")
	}
	return func(s []byte) (r, g, b byte) {
		i := int(s[0])
		return byte(table[i] >> 8), byte(table[size+i] >> 8), byte(table[2*size+i] >> 8)
	}, nil
}

// Numbers is an image whose samples are signed, fractional or of more than 8 bits.
type Numbers struct {
	page    *Page
	samples []float32
	full    float64 // the value of an opaque pixel's alpha
}

func (p *Page) decodeDeep() (image.Image, error) {
	samples, err := readSamples(p, p.number)
	if err != nil {
		return nil, err
	}
	n := &Numbers{page: p, samples: samples, full: 1}
	switch p.format {
	case unsignedSamples:
		n.full = math.Exp2(float64(p.bits)) - 1
	case signedSamples:
		n.full = math.Exp2(float64(p.bits-1)) - 1
	}
	return n, nil
}

// Is16Bit reports whether the samples run from 0 to 65,535. The others have no agreed white.
func (n *Numbers) Is16Bit() bool { return n.full == math.MaxUint16 }

// Values returns a pixel's red, green and blue, and its opacity from 0 to 1.
func (n *Numbers) Values(x, y int) (colour [3]float64, opacity float64) {
	p := n.page
	pixel := n.samples[(y*p.Width+x)*p.samples:][:p.samples]
	opacity = 1
	if p.hasAlpha() {
		opacity = float64(pixel[p.samples-1]) / n.full
	}
	for c := range colour {
		if p.photometric == rgb {
			colour[c] = float64(pixel[c])
		} else {
			colour[c] = float64(pixel[0])
		}
		if p.extra == multipliedAlpha && opacity > 0 {
			colour[c] /= opacity
		}
		if p.photometric == whiteIsZero {
			colour[c] = n.full - colour[c]
		}
	}
	return colour, opacity
}

// Bounds implements image.Image.
func (n *Numbers) Bounds() image.Rectangle { return image.Rect(0, 0, n.page.Width, n.page.Height) }

// ColorModel implements image.Image.
func (n *Numbers) ColorModel() color.Model { return color.NRGBA64Model }

// At implements image.Image. White is the largest value of an integer type, and 1 in floating point.
func (n *Numbers) At(x, y int) color.Color {
	if !image.Pt(x, y).In(n.Bounds()) {
		return color.NRGBA64{}
	}
	colour, opacity := n.Values(x, y)
	level := func(share float64) uint16 { return uint16(math.Round(min(max(share, 0), 1) * math.MaxUint16)) }
	return color.NRGBA64{
		R: level(colour[0] / n.full),
		G: level(colour[1] / n.full),
		B: level(colour[2] / n.full),
		A: level(opacity),
	}
}
