package vision

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg" // registers the format
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/archive"
)

// decodeAll reads the named images on all cores. Of several errors it returns the first.
func decodeAll(ctx context.Context, store data.Store, files *archive.Files, names []string, side int) ([][]byte, error) {
	const round = 1024 // images between reports of progress
	images := make([][]byte, len(names))
	for first := 0; first < len(names); first += round {
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		failures := make([]error, round)
		for i := first; i < min(first+round, len(names)); i++ {
			group.Go(func() error {
				failures[i-first] = files.Stream(names[i], func(r io.Reader) (err error) {
					if images[i], err = decode(r, side); err != nil {
						return fmt.Errorf("%s: %w", files.Where(names[i]), err)
					}
					return nil
				})
				return failures[i-first]
			})
		}
		if group.Wait() != nil {
			return nil, failures[slices.IndexFunc(failures, func(err error) bool { return err != nil })]
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if store.Progress != nil {
			store.Progress("reading images", int64(min(first+round, len(names))), int64(len(names)))
		}
	}
	return images, nil
}

// decode returns an image of any colour mode as RGB.
func decode(r io.Reader, side int) ([]byte, error) {
	var start bytes.Buffer
	config, _, err := image.DecodeConfig(io.TeeReader(r, &start))
	if err == nil && (config.Width != side || config.Height != side) {
		return nil, fmt.Errorf("the image has %d×%d pixels, not %d×%d", config.Width, config.Height, side, side)
	}
	var decoded image.Image
	if err == nil {
		decoded, _, err = image.Decode(io.MultiReader(&start, r))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot decode the image: %w", err)
	}
	rgba := image.NewRGBA(image.Rect(0, 0, side, side))
	draw.Draw(rgba, rgba.Rect, decoded, decoded.Bounds().Min, draw.Src)
	pixels := make([]byte, side*side*Channels)
	for i := range side * side {
		pixels[3*i], pixels[3*i+1], pixels[3*i+2] = rgba.Pix[4*i], rgba.Pix[4*i+1], rgba.Pix[4*i+2]
	}
	return pixels, nil
}
