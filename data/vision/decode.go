package vision

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/reader/archive"
)

// decodeAll reads a benchmark's images, whose pixels must never change. Of several errors it
// returns the first.
func decodeAll(
	ctx context.Context,
	store data.Store,
	files *archive.Files,
	names []string,
	side int,
) ([][]byte, error) {
	images := newImages(len(names), side)
	failures := make([]error, len(names))
	err := eachImage(ctx, store, "reading images", len(names), func(i int) {
		failures[i] = files.Stream(names[i], func(r io.Reader) error {
			pixels, err := imagefile.ReadAsFirst(ctx, r, side)
			if err != nil {
				return fmt.Errorf("%s: %w", files.Where(names[i]), err)
			}
			copy(images[i], pixels)
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	for _, failure := range failures {
		if failure != nil {
			return nil, failure
		}
	}
	return images, nil
}

// newImages makes room for images in one block. Kept among the decoder's garbage, they would
// fragment the heap.
func newImages(count, side int) [][]byte {
	size := side * side * Channels
	return slices.Collect(slices.Chunk(make([]byte, count*size), size))
}

// eachImage calls read for the numbers below count, on all cores.
func eachImage(ctx context.Context, store data.Store, task string, count int, read func(i int)) error {
	const round = 1024 // images between reports of progress
	for first := 0; first < count; first += round {
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		end := min(first+round, count)
		for i := first; i < end; i++ {
			group.Go(func() error {
				if ctx.Err() == nil {
					read(i)
				}
				return ctx.Err()
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		if store.Progress != nil {
			store.Progress(task, int64(end), int64(count))
		}
	}
	return nil
}
