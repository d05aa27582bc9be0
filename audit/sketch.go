package audit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/formats/photos"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/maths/copies"
	"github.com/curbench-go/curbench/tensor"
)

// sketch projects the rows' surfaces on random directions, which keeps their distances.
func (s *subject) sketch(ctx context.Context, cpu *tensor.Device, rows []int) ([]copies.Sketch, error) {
	const chunk = 256
	width, load, err := s.surfaces(ctx)
	if err != nil {
		return nil, err
	}
	stream := s.key.For("directions").Rand()
	values := make([]float32, copies.Width*width)
	for i := range values {
		values[i] = float32(stream.NormFloat64() / math.Sqrt(copies.Width))
	}
	constants := cpu.NewTape(tensor.Mode{})
	defer constants.Release()
	directions := constants.Constant(values, copies.Width, width)

	sketches := make([]copies.Sketch, 0, len(rows))
	for some := range slices.Chunk(rows, chunk) {
		surfaces, err := load(some)
		if err != nil {
			return nil, err
		}
		tape := cpu.NewTape(tensor.Mode{})
		projected := tape.Linear(tape.Constant(surfaces, len(some), width), directions, nil)
		for sketch := range slices.Chunk(projected.Values(), copies.Width) {
			sketches = append(sketches, copies.Sketch(sketch))
		}
		tape.Release()
		if progress := s.options.Store.Progress; progress != nil {
			progress("comparing examples", int64(len(sketches)), int64(len(rows)))
		}
	}
	return sketches, nil
}

// surfaces returns numbers for how examples look. A pretrained net's features would bring those together
// that only mean the same.
func (s *subject) surfaces(ctx context.Context) (width int, load func(rows []int) ([]float32, error), err error) {
	if images := s.images(); images != nil {
		load = func(rows []int) ([]float32, error) { return s.miniatures(ctx, images, rows) }
		return miniatureSize, load, nil
	}
	var features judge.Features
	if texts, ok := s.dataset.Examples.(*text.Set); ok {
		features = judge.Shingles(texts)
	} else {
		features, err = judge.Describe(s.dataset.Examples, s.rows)
	}
	return features.Width, func(rows []int) ([]float32, error) { return features.Load(rows), ctx.Err() }, err
}

// images returns nil for other data.
func (s *subject) images() *photos.Set {
	examples := s.dataset.Examples
	if small, ok := examples.(*vision.Set); ok {
		examples = small.Resized(0)
	}
	images, _ := examples.(*photos.Set)
	return images
}

const (
	miniatureSide = 12
	miniatureSize = miniatureSide * miniatureSide * vision.Channels
)

// miniatures are so small that another size or compression of an image hardly changes them.
func (s *subject) miniatures(ctx context.Context, images *photos.Set, rows []int) ([]float32, error) {
	values := make([]float32, len(rows)*miniatureSize)
	return values, s.inParallel(ctx, len(rows), func(i int) error {
		pixels, err := images.Cut(rows[i], func(_, _ int) imagefile.Cut { return whole(miniatureSide) })
		if err == nil {
			equalise(values[i*miniatureSize:][:miniatureSize], pixels)
		}
		return err
	})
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

func (s *subject) inParallel(ctx context.Context, count int, do func(i int) error) error {
	group, stopped := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(s.options.Threads, tensor.Cores()))
	for i := 0; i < count && stopped.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
