package photos

import (
	"cmp"
	"context"
	"io"
	"slices"
	"unsafe"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/headroom"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/tensor"
)

// Inputs is a set as one model reads it.
type Inputs struct {
	Set       *Set
	Processor Processor
}

// NewBatch implements data.Inputs.
func (in *Inputs) NewBatch() data.Batch {
	b, p := &Batch{Inputs: in}, &in.Processor
	for c := range b.levels {
		for level := range b.levels[c] {
			b.levels[c][level] = float32((float64(level)/255 - p.Mean[c]) / p.Std[c])
		}
	}
	return b
}

// Batch is normalised images.
type Batch struct {
	*Inputs
	// Pixels is [images, side, side, 3].
	Pixels []float32
	levels [3][256]float32
}

// Tensor returns the Pixels as a constant.
func (b *Batch) Tensor(t *tensor.Tape) *tensor.Tensor {
	side := b.Processor.Side
	return t.Constant(b.Pixels, len(b.Pixels)/(side*side*3), side, side, 3)
}

// Load implements data.Batch. If a file fails, it panics with a device.Failure, which ends the run with
// that error.
func (b *Batch) Load(rows []int, view data.View) {
	size := b.Processor.Side * b.Processor.Side * 3
	if n := len(rows) * size; n > cap(b.Pixels) {
		b.Pixels = headroom.Floats(n, n, 0)
	}
	b.Pixels = b.Pixels[:len(rows)*size]

	failures := make([]error, len(rows))
	fill := func(lo, hi int) {
		for i := lo; i < hi; i++ {
			key := random.Key(view.Key).At(rows[i])
			if view.Repeats != nil && view.Repeats[i] > 0 {
				key = key.For("repeat").At(view.Repeats[i])
			}
			failures[i] = b.fill(b.Pixels[i*size:][:size], rows[i], view, key)
		}
	}
	if view.Share == nil {
		fill(0, len(rows))
	} else {
		view.Share(len(rows), fill)
	}
	if err := cmp.Or(failures...); err != nil {
		panic(device.Failure{Err: err})
	}
	if view.Images.Batch != nil {
		view.Images.Batch(slices.Collect(slices.Chunk(b.Pixels, size)))
	}
}

// fill makes one image, whose random changes key fixes.
func (b *Batch) fill(out []float32, row int, view data.View, key random.Key) error {
	stream, side := key.Rand(), b.Processor.Side
	flip := stream.IntN(2) == 1 && view.Augment && b.Set.Flip
	pixels, err := b.Set.Cut(row, func(width, height int) imagefile.Cut {
		if view.Augment && b.Set.Crop {
			return b.Processor.anywhere(width, height, stream)
		}
		return b.Processor.centre(width, height)
	})
	if err != nil {
		return err
	}
	if view.Images.Raw != nil {
		view.Images.Raw(pixels, side, key.For("transform").Rand())
	}
	from := unsafe.Slice((*[3]byte)(pixels), side*side)
	if flip {
		for line := range slices.Chunk(from, side) {
			slices.Reverse(line)
		}
	}
	to, levels := unsafe.Slice((*[3]float32)(out), len(from)), &b.levels
	for i := range from {
		p, q := &from[i], &to[i]
		q[0], q[1], q[2] = levels[0][p[0]], levels[1][p[1]], levels[2][p[2]]
	}
	if view.Images.Normalized != nil {
		view.Images.Normalized(out, side)
	}
	return nil
}

// Cut returns the part of an image that choose gives for its size.
func (s *Set) Cut(row int, choose func(width, height int) imagefile.Cut) (pixels []byte, err error) {
	if s.Files == nil {
		return choose(s.SmallSide, s.SmallSide).Of(s.Small[row], s.SmallSide), nil
	}
	file := &s.Files[row]
	err = file.open(func(content *io.SectionReader) (err error) {
		// The loop looks at its own context between batches.
		pixels, err = imagefile.ReadCut(context.Background(), content, file.Scale, choose)
		return err
	})
	return pixels, err
}
