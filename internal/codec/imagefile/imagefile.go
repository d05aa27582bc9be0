// Package imagefile turns image files into small RGB squares, stored line by line with the channels
// last.
package imagefile

import (
	"context"
	"fmt"
	"image"
	"io"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // for image.Decode; package imaging brings the other formats
	"golang.org/x/sync/semaphore"

	"github.com/curbench-go/curbench/internal/codec/tiff"
	"github.com/curbench-go/curbench/internal/declare/limit"
)

// MaxSide bounds the scaler's memory, which grows with an image's height.
const MaxSide = 1 << 16

// Picture is what Read makes of a file.
type Picture struct {
	// Pixels is nil if the samples have no agreed white, and Read was given no range for them.
	Pixels []byte
	// Span is that of the samples if they have more than 8 bits, and else nil.
	Span *Range
	// Corrected is false if ReadAsFirst gives the same pixels, or none.
	Corrected bool
}

// Read decodes an image, turns it upright, and stretches it to a square. Unless scale is nil, it
// says which samples of more than 8 bits are black and white.
func Read(ctx context.Context, file *io.SectionReader, side int, scale *Range) (Picture, error) {
	return read(ctx, file, scale, func(decoded image.Image, turn turner) []byte {
		if turn != nil {
			decoded = turn(decoded)
		}
		return Square(decoded, side)
	})
}

// read leaves it to finish to make the Pixels. Its turn is nil for an image that is upright.
func read(
	ctx context.Context,
	file *io.SectionReader,
	scale *Range,
	finish func(decoded image.Image, turn turner) []byte,
) (p Picture, err error) {
	source, err := open(file)
	if err != nil {
		return p, undecodable(err)
	}
	release, err := reserve(ctx, source.width, source.height)
	if err != nil {
		return p, err
	}
	defer release()
	decoded, err := source.decode()
	if err != nil {
		return p, undecodable(err)
	}

	p.Corrected = source.negativeFax
	if source.format == "webp" && expandVideoRange(decoded) {
		p.Corrected = true
	}
	if deep := asDeep(decoded); deep != nil {
		p.Span = new(deep.span())
		switch {
		case scale != nil:
			decoded = deep.scaled(*scale)
		case !deep.is16Bit:
			return p, nil
		}
	}
	turn := turns[orientation(file, source.format)]
	p.Corrected = p.Corrected || turn != nil
	p.Pixels = finish(decoded, turn)
	return p, nil
}

// source is an image of which only the header has been read.
type source struct {
	format        string
	width, height int
	negativeFax   bool
	decode        func() (image.Image, error)
}

func open(file *io.SectionReader) (source, error) {
	start := make([]byte, 4)
	n, _ := file.ReadAt(start, 0) // a decoder meets the same error
	if tiff.Starts(start[:n]) {
		page, err := tiff.Open(file)
		if err != nil {
			return source{}, err
		}
		return source{"tiff", page.Width, page.Height, page.IsNegativeFax(), page.Decode}, nil
	}
	config, format, err := image.DecodeConfig(io.NewSectionReader(file, 0, file.Size()))
	decode := func() (image.Image, error) {
		decoded, _, err := image.Decode(io.NewSectionReader(file, 0, file.Size()))
		return decoded, err
	}
	return source{format: format, width: config.Width, height: config.Height, decode: decode}, err
}

func undecodable(cause error) error { return fmt.Errorf("cannot decode the image: %w", cause) }

// decoding limits the pixels that are unpacked at one time, however many cores there are.
var decoding = semaphore.NewWeighted(limit.Pixels)

// reserve refuses an image that is too large, and else waits until there is room for it.
func reserve(ctx context.Context, width, height int) (release func(), err error) {
	if err := checkSize(width, height); err != nil {
		return nil, err
	}
	pixels := int64(width) * int64(height)
	if err := decoding.Acquire(ctx, pixels); err != nil {
		return nil, err
	}
	return func() { decoding.Release(pixels) }, nil
}

func checkSize(width, height int) error {
	if min(width, height) < 1 || max(width, height) > MaxSide || int64(width)*int64(height) > limit.Pixels {
		return fmt.Errorf("the image has %d×%d pixels, and the limit is %d in all and %d on a side",
			width, height, limit.Pixels, MaxSide)
	}
	return nil
}

// Square stretches an image of any colour mode to a square, on white where it is transparent.
func Square(picture image.Image, side int) []byte {
	rgba, bounds := image.NewRGBA(image.Rect(0, 0, side, side)), picture.Bounds()
	if bounds.Size() == rgba.Rect.Size() {
		draw.Draw(rgba, rgba.Rect, picture, bounds.Min, draw.Src)
	} else {
		draw.BiLinear.Scale(rgba, rgba.Rect, picture, bounds, draw.Src, nil)
	}
	pixels := make([]byte, side*side*3)
	for i := range side * side {
		p := rgba.Pix[4*i:][:4] // with the colours multiplied by the opacity
		pixels[3*i], pixels[3*i+1], pixels[3*i+2] = p[0]+^p[3], p[1]+^p[3], p[2]+^p[3]
	}
	return pixels
}
