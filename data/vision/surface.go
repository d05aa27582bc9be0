package vision

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/jpeg"
	"image/png"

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

// Previews gives each image a thumbnail.
func (s *Set) Previews(rows []int, each describe.Each) ([]describe.Preview, error) {
	previews := make([]describe.Preview, len(rows))
	return previews, each(len(rows), func(i int) (err error) {
		previews[i].Picture, err = s.thumbnail(rows[i])
		return err
	})
}

func (s *Set) thumbnail(row int) (*describe.Thumbnail, error) {
	const largest, largestLossless = 192, 64
	t, side := &describe.Thumbnail{}, 0
	pixels, err := s.cut(row, func(width, height int) imagefile.Cut {
		t.Width, t.Height = width, height
		side = min(max(width, height), largest)
		return whole(side)
	})
	if err != nil {
		return nil, err
	}
	square := image.NewRGBA(image.Rect(0, 0, side, side))
	for i := range side * side {
		copy(square.Pix[4*i:], pixels[3*i:][:3])
		square.Pix[4*i+3] = 255
	}
	var file bytes.Buffer
	if side <= largestLossless {
		t.URL = "data:image/png;base64,"
		err = png.Encode(&file, square)
	} else {
		t.URL = "data:image/jpeg;base64,"
		err = jpeg.Encode(&file, square, nil)
	}
	t.URL += base64.StdEncoding.EncodeToString(file.Bytes())
	return t, err
}

// MostPreviews is how many thumbnails keep a page to about 20 MB.
func (*Set) MostPreviews() int { return 1000 }
