package imagefile

import (
	"bytes"
	"context"
	"image"
	"io"

	"github.com/disintegration/imaging"
)

// ReadAsFirst decodes an image as format 1's release did. It turns only a JPEG whose EXIF block
// comes first, and makes none of Read's corrections.
func ReadAsFirst(ctx context.Context, r io.Reader, side int) ([]byte, error) {
	var start bytes.Buffer
	config, format, err := image.DecodeConfig(io.TeeReader(r, &start))
	if err != nil {
		return nil, undecodable(err)
	}
	release, err := reserve(ctx, config.Width, config.Height)
	if err != nil {
		return nil, err
	}
	defer release()
	turned := format == "jpeg" && bytes.Contains(start.Bytes(), []byte("Exif"))
	decoded, err := imaging.Decode(io.MultiReader(&start, r), imaging.AutoOrientation(turned))
	if err != nil {
		return nil, undecodable(err)
	}
	return Square(decoded, side), nil
}
