package vision

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/headroom"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/tensor"
)

// NewBatch implements data.Inputs.
func (s *Set) NewBatch() data.Batch {
	b := &Batch{Side: s.Side, set: s}
	if s.processor != nil {
		b.Side = s.processor.Side
	}
	for c := range b.levels {
		for level := range b.levels[c] {
			b.levels[c][level] = float32((float64(level)/255 - s.Mean[c]) / s.Std[c])
		}
	}
	b.black = slices.Repeat([][Channels]float32{{b.levels[0][0], b.levels[1][0], b.levels[2][0]}}, b.Side)
	return b
}

// Batch is normalised images.
type Batch struct {
	// Pixels is [Len, Side, Side, Channels].
	Pixels    []float32
	Len, Side int

	set    *Set
	levels [Channels][256]float32
	black  [][Channels]float32 // a line

	rows []int
	view data.View
	// lazy lets Load leave the pixels to the device, and filled says whether Pixels is this batch's.
	lazy, filled bool
}

// Load implements data.Batch. If a file fails, it panics with a device.Failure, which ends the run with
// that error.
func (b *Batch) Load(rows []int, view data.View) {
	b.Len = len(rows)
	b.rows = append(b.rows[:0], rows...)
	b.view = view
	b.view.Repeats = slices.Clone(view.Repeats)
	b.Pixels = b.Pixels[:0]
	b.filled = false
	if !b.lazy || b.needsHost() {
		b.fill()
	}
}

// SetLazy says whether the batch is read through Tensor alone. Load then leaves Pixels empty, so that a
// GPU can crop and flip the images itself. Turning it off fills Pixels.
func (b *Batch) SetLazy(lazy bool) {
	b.lazy = lazy
	if !lazy {
		b.fill()
	}
}

// Tensor returns the images as a constant of [Len, Side, Side, Channels].
func (b *Batch) Tensor(t *tensor.Tape) *tensor.Tensor {
	if b.lazy && !b.filled {
		if x := b.cropOnDevice(t); x != nil {
			return x
		}
		b.fill()
	}
	return t.Constant(b.Pixels, b.Len, b.Side, b.Side, Channels)
}

// needsHost reports whether a method or a processor changes the pixels, which no device can do.
func (b *Batch) needsHost() bool {
	images := b.view.Images
	return b.set.processor != nil || images.Raw != nil || images.Normalized != nil || images.Batch != nil
}

func (b *Batch) cropOnDevice(t *tensor.Tape) *tensor.Tensor {
	windows := make([]tensor.Window, len(b.rows))
	for i := range windows {
		windows[i] = b.window(i)
	}
	levels := unsafe.Slice(&b.levels[0][0], Channels*256)
	return t.Crop(b.set.Images, b.Side, levels, windows)
}

// key fixes the random changes of the batch's image i.
func (b *Batch) key(i int) random.Key {
	key := random.Key(b.view.Key).At(b.rows[i])
	if b.view.Repeats != nil && b.view.Repeats[i] > 0 {
		return key.For("repeat").At(b.view.Repeats[i])
	}
	return key
}

// window draws the crop and the flip of the batch's image i.
func (b *Batch) window(i int) tensor.Window {
	w := tensor.Window{Image: b.rows[i]}
	if !b.view.Augment {
		return w
	}
	stream := b.key(i).Rand()
	w.Flip = stream.IntN(2) == 1 && b.set.Flip
	if b.set.Crop && b.set.processor == nil {
		pad := b.Side / 8
		w.Right = stream.IntN(2*pad+1) - pad
		w.Down = stream.IntN(2*pad+1) - pad
	}
	return w
}

// image returns the batch's image i at the batch's side. A processor crops as it resizes.
func (b *Batch) image(i int) ([]byte, error) {
	p := b.set.processor
	if p == nil {
		return b.set.Images[b.rows[i]], nil
	}
	if !b.view.Augment || !b.set.Crop {
		return b.set.cut(b.rows[i], p.centre)
	}
	stream := b.key(i).Rand()
	stream.IntN(2) // the window's flip
	return b.set.cut(b.rows[i], func(width, height int) imagefile.Cut { return p.anywhere(width, height, stream) })
}

// fill sets Pixels, unless Load has done so or has not been called.
func (b *Batch) fill() {
	if b.filled || len(b.rows) == 0 {
		return
	}
	b.filled = true
	size := len(b.rows) * b.Side * b.Side * Channels
	if size > cap(b.Pixels) {
		b.Pixels = headroom.Floats(size, size, 0)
	}
	b.Pixels = b.Pixels[:size]

	failures := make([]error, len(b.rows))
	fillRange := func(lo, hi int) {
		for i := lo; i < hi; i++ {
			failures[i] = b.fillImage(i)
		}
	}
	if b.view.Share == nil {
		fillRange(0, len(b.rows))
	} else {
		b.view.Share(len(b.rows), fillRange)
	}
	if err := cmp.Or(failures...); err != nil {
		panic(device.Failure{Err: err})
	}
	if transform := b.view.Images.Batch; transform != nil {
		transform(slices.Collect(slices.Chunk(b.Pixels, size/len(b.rows))))
	}
}

func (b *Batch) fillImage(i int) error {
	image, err := b.image(i)
	if err != nil {
		return err
	}
	transform := b.view.Images
	if transform.Raw != nil {
		image = slices.Clone(image)
		transform.Raw(image, b.Side, b.key(i).For("transform").Rand())
	}
	size := b.Side * b.Side * Channels
	out, w := b.Pixels[i*size:][:size], b.window(i)
	b.place(out, image, w.Right, w.Down, w.Flip)
	if transform.Normalized != nil {
		transform.Normalized(out, b.Side)
	}
	return nil
}

// place writes the window of image whose corner is at (right, down), with black beyond the image.
func (b *Batch) place(out []float32, image []byte, right, down int, flip bool) {
	side := b.Side
	first, end := max(-right, 0), min(side-right, side) // of the window's columns within the image
	left := first                                       // where those go
	if flip {
		left = side - end
	}
	fetch(image)
	lines := unsafe.Slice((*[Channels]byte)(image[:side*side*Channels]), side*side)
	pixels := unsafe.Slice((*[Channels]float32)(out), side*side)
	for y := range side {
		to := pixels[y*side:][:side]
		if y+down < 0 || y+down >= side {
			copy(to, b.black)
			continue
		}
		copy(to[:left], b.black)
		copy(to[left+end-first:], b.black)
		b.normalise(to[left:], lines[(y+down)*side+right+first:][:end-first], flip)
	}
}

// fetch reads a byte of each cache line, so that the processor waits for all of them at once.
//
//go:noinline
func fetch(image []byte) (sum byte) {
	for i := 0; i < len(image); i += 64 {
		sum += image[i]
	}
	return sum
}

// normalise sets the first pixels of to.
func (b *Batch) normalise(to [][Channels]float32, from [][Channels]byte, flip bool) {
	to, levels := to[:len(from)], &b.levels
	at, step := 0, 1
	if flip {
		at, step = len(from)-1, -1
	}
	for x := range to {
		p, q := &from[at], &to[x]
		q[0], q[1], q[2] = levels[0][p[0]], levels[1][p[1]], levels[2][p[2]]
		at += step
	}
}
