package imagefile

import (
	"context"
	"errors"
	"image"
	"io"
	"math"

	"github.com/curbench-go/curbench/internal/maths/imageops"
)

// Filter is a way to interpolate.
type Filter int

// The filters, by their numbers in Pillow.
const (
	Bilinear Filter = 2
	Bicubic  Filter = 3
)

// Cut is a square of an image that has been resized to Width×Height. It must lie within that.
type Cut struct {
	Width, Height   int
	Filter          Filter
	Left, Top, Side int
}

// ReadCut decodes an image, turns it upright, and makes the cut that choose gives for its size. scale is
// as for Read.
func ReadCut(
	ctx context.Context,
	file *io.SectionReader,
	scale *Range,
	choose func(width, height int) Cut,
) ([]byte, error) {
	p, err := read(ctx, file, scale, func(decoded image.Image, turn turner) []byte {
		source := linesOf(decoded, turn)
		return choose(source.width, source.height).make(source)
	})
	if err == nil && p.Pixels == nil {
		err = errors.New("the image's samples have no agreed white")
	}
	return p.Pixels, err
}

// Of returns the cut of a square RGB image.
func (c Cut) Of(pixels []byte, side int) []byte {
	return c.make(lines{side, side, func(y int) []byte { return pixels[y*side*3:][:side*3] }})
}

// precision is the number of bits after the point in Pillow's weights.
const precision = 22

// make gives the bytes of Pillow's Image.resize: it filters across, rounds to bytes, and filters down.
func (c Cut) make(source lines) []byte {
	across := c.Filter.taps(source.width, c.Width, c.Left, c.Side)
	down := c.Filter.taps(source.height, c.Height, c.Top, c.Side)
	length := c.Side * 3

	top, last := down[0].first, down[c.Side-1]
	height := last.first + len(last.weights) - top
	narrow := make([]byte, (height+3)*length)
	for y := range height {
		filterAcross(narrow[y*length:][:length], source.at(top+y), across)
	}

	out, sums := make([]byte, c.Side*length), make([]int32, length)
	for y, t := range down {
		filterDown(out[y*length:][:length], narrow[(t.first-top)*length:], t.weights, sums)
	}
	return out
}

func filterAcross(out, line []byte, across []taps) {
	for x, t := range across {
		var r, g, b int32
		from := line[3*t.first:]
		for i, weight := range t.weights {
			pixel := from[3*i : 3*i+3]
			r += weight * int32(pixel[0])
			g += weight * int32(pixel[1])
			b += weight * int32(pixel[2])
		}
		to := out[3*x : 3*x+3]
		to[0], to[1], to[2] = toByte(r), toByte(g), toByte(b)
	}
}

// filterDown mixes the lines that follow one another in from, four at a time. There must be three
// more than it has weights for. sums is zero before and after.
func filterDown(out, from []byte, weights, sums []int32) {
	n := len(out)
	sums = sums[:n]
	for first := 0; first < len(weights); first += 4 {
		var w [4]int32
		copy(w[:], weights[first:])
		a, b, c, d := from[first*n:][:n], from[(first+1)*n:][:n], from[(first+2)*n:][:n], from[(first+3)*n:][:n]
		if first+4 < len(weights) {
			for i := range sums {
				sums[i] += w[0]*int32(a[i]) + w[1]*int32(b[i]) + w[2]*int32(c[i]) + w[3]*int32(d[i])
			}
			continue
		}
		for i, sum := range sums {
			out[i] = toByte(sum + w[0]*int32(a[i]) + w[1]*int32(b[i]) + w[2]*int32(c[i]) + w[3]*int32(d[i]))
		}
	}
	clear(sums)
}

func toByte(sum int32) byte { return clip((sum + 1<<(precision-1)) >> precision) }

func clip(level int32) byte {
	if uint32(level) > 255 { // seldom
		return byte(^level >> 31)
	}
	return byte(level)
}

// taps is the pixels, from first on, that make one pixel of the result.
type taps struct {
	first   int
	weights []int32
}

// taps returns those of count pixels, from first on, of a line that is resized from one length to another.
// A filter that shrinks is widened by as much, against aliasing.
func (f Filter) taps(from, to, first, count int) []taps {
	scale := float64(from) / float64(to)
	widening := max(scale, 1)
	reach := widening
	if f == Bicubic {
		reach *= 2
	}
	all := make([]taps, count)
	var exact []float64
	for i := range all {
		centre := (float64(first+i) + 0.5) * scale
		lo, hi := max(int(centre-reach+0.5), 0), min(int(centre+reach+0.5), from)
		exact = exact[:0]
		sum := 0.0
		for x := lo; x < hi; x++ {
			weight := f.at((float64(x) - centre + 0.5) * (1 / widening))
			exact = append(exact, weight)
			sum += weight
		}
		all[i] = taps{lo, make([]int32, len(exact))}
		for j, weight := range exact {
			all[i].weights[j] = int32(math.Round(weight / sum * (1 << precision)))
		}
	}
	return all
}

func (f Filter) at(distance float64) float64 {
	if f == Bicubic {
		return imageops.Cubic(distance, -0.5)
	}
	return max(1-math.Abs(distance), 0)
}
