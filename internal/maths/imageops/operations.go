package imageops

import (
	"math"
	"slices"
)

// The operations below give Pillow's results to within one level.

func clip(value float64) uint8 { return uint8(min(max(int(value), 0), 255)) }

func (e edit) mapLevels(f func(level int) int) {
	for i, level := range e.pixels {
		e.pixels[i] = uint8(f(int(level)))
	}
}

// byHistogram maps each channel that has several levels through a table made from their counts.
func (e edit) byHistogram(table func(counts *[256]int, lowest, highest int) [256]uint8) {
	for c := range channels {
		counts, lowest, highest := [256]int{}, 255, 0
		for i := c; i < len(e.pixels); i += channels {
			level := int(e.pixels[i])
			counts[level] = counts[level] + 1
			lowest = min(lowest, level)
			highest = max(highest, level)
		}
		if lowest == highest {
			continue
		}
		levels := table(&counts, lowest, highest)
		for i := c; i < len(e.pixels); i += channels {
			e.pixels[i] = levels[e.pixels[i]]
		}
	}
}

func (e edit) autoContrast() {
	e.byHistogram(func(_ *[256]int, lowest, highest int) (levels [256]uint8) {
		for level := lowest; level <= highest; level++ {
			levels[level] = uint8((level - lowest) * 255 / (highest - lowest))
		}
		return levels
	})
}

func (e edit) equalize() {
	e.byHistogram(func(counts *[256]int, _, highest int) (levels [256]uint8) {
		step, below := (e.side*e.side-counts[highest])/255, 0
		for level, count := range counts {
			levels[level] = uint8(level)
			if step > 0 {
				levels[level] = uint8(min((below+step/2)/step, 255))
			}
			below += count
		}
		return levels
	})
}

// enhance moves the image toward a duller one, or away from it.
func (e edit) enhance(dull []uint8) {
	factor := 1 + 0.9*e.signed
	for i, level := range e.pixels {
		e.pixels[i] = clip(float64(dull[i]) + factor*(float64(level)-float64(dull[i])))
	}
}

func (e edit) grey() []uint8 {
	grey := make([]uint8, 0, len(e.pixels))
	for p := range slices.Chunk(e.pixels, channels) {
		luma := uint8((299*int(p[0]) + 587*int(p[1]) + 114*int(p[2]) + 500) / 1000)
		grey = append(grey, luma, luma, luma)
	}
	return grey
}

func (e edit) meanGrey() []uint8 {
	sum := len(e.pixels) / 2
	for _, level := range e.grey() {
		sum += int(level)
	}
	return slices.Repeat([]uint8{uint8(sum / len(e.pixels))}, len(e.pixels))
}

// smooth counts a pixel five times and each neighbour once, and leaves the border as it is.
func (e edit) smooth() []uint8 {
	smooth, line := slices.Clone(e.pixels), e.side*channels
	for y := 1; y < e.side-1; y++ {
		for at := y*line + channels; at < (y+1)*line-channels; at++ {
			sum := 4 * int(e.pixels[at])
			for _, middle := range [...]int{at - line, at, at + line} {
				sum += int(e.pixels[middle-channels]) + int(e.pixels[middle]) + int(e.pixels[middle+channels])
			}
			smooth[at] = uint8((sum + 6) / 13)
		}
	}
	return smooth
}

// warp gives the point (x, y) the colour at (a·x + b·y + c, d·x + f·y + g), and grey beyond the image.
func (e edit) warp(a, b, c, d, f, g float64) {
	source, side := slices.Clone(e.pixels), float64(e.side)
	var across, down taps
	eachPixel(e.side, func(y, x, at int) {
		px, py := float64(x)+0.5, float64(y)+0.5
		px, py = a*px+b*py+c, d*px+f*py+g
		red, green, blue := 128.0, 128.0, 128.0
		if px >= 0 && px < side && py >= 0 && py < side {
			red, green, blue = 0, 0, 0
			across.moveTo(px, e.side, e.bicubic)
			down.moveTo(py, e.side, e.bicubic)
			for _, line := range down.all[:down.count] {
				for _, column := range across.all[:across.count] {
					p := (*[channels]uint8)(source[(line.pixel*e.side+column.pixel)*channels:])
					weight := line.weight * column.weight
					red += weight * float64(p[0])
					green += weight * float64(p[1])
					blue += weight * float64(p[2])
				}
			}
		}
		e.pixels[at], e.pixels[at+1], e.pixels[at+2] = clip(red), clip(green), clip(blue)
	})
}

// taps are the pixels along one axis that make up the colour at a position. Those without a share are
// left out: a shear or a shift reads a single line or column.
type taps struct {
	position float64
	count    int
	all      [4]tap
}

type tap struct {
	pixel  int
	weight float64
}

func (t *taps) moveTo(position float64, side int, bicubic bool) {
	if t.count > 0 && position == t.position {
		return
	}
	t.position, t.count = position, 0
	first := math.Floor(position-0.5) - 1
	for i := range t.all {
		distance := position - 0.5 - first - float64(i)
		weight := 1 - math.Abs(distance)
		if bicubic {
			weight = Cubic(distance, -1)
		}
		if weight > 0 || bicubic && weight < 0 {
			t.all[t.count] = tap{min(max(int(first)+i, 0), side-1), weight}
			t.count++
		}
	}
}
