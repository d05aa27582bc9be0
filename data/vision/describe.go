package vision

import (
	"math"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/device"
)

// FixedFeatures cuts each image into a grid, and gives each cell its mean colour and a histogram of the
// directions of its edges (after Dalal and Triggs, CVPR 2005).
func (s *Set) FixedFeatures([]int) describe.Features {
	const grid, directions = 6, 9
	const cells = grid * grid
	side := s.Side
	return describe.ByRow("colours and edges", cells*(directions+Channels), func(vector []float32, row int) {
		pixels, err := s.Pixels(row)
		if err != nil {
			panic(device.Failure{Err: err})
		}
		at := func(y, x int) []byte {
			y, x = min(max(y, 0), side-1), min(max(x, 0), side-1)
			return pixels[(y*side+x)*Channels:][:Channels]
		}
		grey := func(y, x int) float64 {
			pixel := at(y, x)
			return float64(pixel[0]) + float64(pixel[1]) + float64(pixel[2])
		}

		edges, colours := vector[:cells*directions], vector[cells*directions:]
		var areas [cells]float32
		for y := range side {
			for x := range side {
				cell := y*grid/side*grid + x*grid/side
				areas[cell]++
				for channel, value := range at(y, x) {
					colours[cell*Channels+channel] += float32(value) / 255
				}
				dy, dx := grey(y+1, x)-grey(y-1, x), grey(y, x+1)-grey(y, x-1)
				direction := int(math.Round((math.Atan2(dy, dx)/math.Pi+1)*directions)) % directions
				edges[cell*directions+direction] += float32(math.Sqrt(dx*dx + dy*dy))
			}
		}

		for j, sum := range edges {
			edges[j] = float32(math.Sqrt(float64(sum)))
		}
		describe.ToUnitLength(edges)
		for j := range colours {
			colours[j] /= max(areas[j/Channels], 1) * colourScale
		}
	})
}

// colourScale leaves the colours about a quarter of the variance of photographs' features.
const colourScale = 8
