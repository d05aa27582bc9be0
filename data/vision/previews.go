package vision

import (
	"bytes"
	"context"
	"encoding/base64"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
	"os"
	"slices"

	"golang.org/x/image/draw"

	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/describe"
)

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
	square := imageOf(pixels, side)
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

func imageOf(pixels []byte, side int) *image.RGBA {
	square := image.NewRGBA(image.Rect(0, 0, side, side))
	for i := range side * side {
		copy(square.Pix[4*i:], pixels[3*i:][:3])
		square.Pix[4*i+3] = 255
	}
	return square
}

// Picture returns an image's own file if a browser shows that as the nets see it, and else a PNG.
func (s *Set) Picture(row int) (content []byte, mediaType string, err error) {
	if s.paths == nil {
		return asPNG(imageOf(s.Images[row], s.Side))
	}
	if content, err = os.ReadFile(s.paths[row]); err != nil {
		return nil, "", err
	}
	mediaType = http.DetectContentType(content)
	if s.scale == nil && slices.Contains([]string{"image/jpeg", "image/png", "image/gif", "image/webp"}, mediaType) {
		return content, mediaType, nil
	}

	const largest = 2048
	var size image.Rectangle
	side := 0
	file := io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
	pixels, err := imagefile.ReadCut(context.Background(), file, s.scale, func(width, height int) imagefile.Cut {
		longer := max(width, height)
		side = min(longer, largest)
		size = image.Rect(0, 0, max(width*side/longer, 1), max(height*side/longer, 1))
		return whole(side)
	})
	if err != nil {
		return nil, "", err
	}
	square, picture := imageOf(pixels, side), image.NewRGBA(size)
	draw.BiLinear.Scale(picture, size, square, square.Rect, draw.Src, nil)
	return asPNG(picture)
}

func asPNG(picture image.Image) (content []byte, mediaType string, err error) {
	var file bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture)
	return file.Bytes(), "image/png", err
}
