package vision

import (
	"gonum.org/v1/gonum/stat"

	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/describe"
)

const miniatureSide = 12

// Surface is miniatures, so small that another size or compression of an image hardly changes them.
func (s *Set) Surface([]int) describe.Surface {
	const width = miniatureSide * miniatureSide * Channels
	load := func(rows []int, each describe.Each) ([]float32, error) {
		values := make([]float32, len(rows)*width)
		return values, each(len(rows), func(i int) error {
			pixels, err := s.cut(rows[i], func(_, _ int) imagefile.Cut { return whole(miniatureSide) })
			if err == nil {
				equalise(values[i*width:][:width], pixels)
			}
			return err
		})
	}
	return describe.Surface{Digest: s.DigestRow, Width: width, Load: load}
}

// equalise gives each image about the same contrast, or all pale ones would lie near each other. Its
// brightness stays, as one more direction.
func equalise(values []float32, pixels []byte) {
	const leastContrast = 5 // levels
	levels := make([]float64, len(pixels))
	for j, level := range pixels {
		levels[j] = float64(level)
	}
	mean, contrast := stat.PopMeanStdDev(levels, nil)
	for j, level := range levels {
		values[j] = float32((level-mean)/max(contrast, leastContrast) + mean/255)
	}
}

// whole stretches an image to a square.
func whole(side int) imagefile.Cut {
	return imagefile.Cut{Width: side, Height: side, Side: side, Filter: imagefile.Bilinear}
}
