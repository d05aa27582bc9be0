package vision

import (
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/random"
)

// NewBatch implements data.Inputs.
func (s *Set) NewBatch() data.Batch {
	b := &Batch{Side: s.Side, set: s}
	for c := range b.levels {
		for level := range b.levels[c] {
			b.levels[c][level] = float32((float64(level)/255 - s.Mean[c]) / s.Std[c])
		}
	}
	return b
}

// Batch is normalised images.
type Batch struct {
	// Pixels is [Len, Side, Side, Channels].
	Pixels    []float32
	Len, Side int

	set    *Set
	levels [Channels][256]float32
}

// Load implements data.Batch.
func (b *Batch) Load(rows []int, view data.View) {
	size := b.Side * b.Side * Channels
	b.Len, b.Pixels = len(rows), slices.Grow(b.Pixels[:0], len(rows)*size)[:len(rows)*size]
	for i, row := range rows {
		out, image, key := b.Pixels[i*size:][:size], b.set.Images[row], random.Key(view.Key).At(row)
		if view.Images.Raw != nil {
			image = slices.Clone(image)
			view.Images.Raw(image, b.Side, key.For("transform").Rand())
		}
		var right, down int
		var flip bool
		if stream, pad := key.Rand(), b.Side/8; view.Augment {
			if flip = stream.IntN(2) == 1 && b.set.Flip; b.set.Crop {
				right, down = stream.IntN(2*pad+1)-pad, stream.IntN(2*pad+1)-pad
			}
		}
		b.place(out, image, right, down, flip)
		if view.Images.Normalized != nil {
			view.Images.Normalized(out, b.Side)
		}
	}
}

// place writes the window of image whose corner is at (right, down), with black beyond the image.
func (b *Batch) place(out []float32, image []byte, right, down int, flip bool) {
	side, red, green, blue := b.Side, &b.levels[0], &b.levels[1], &b.levels[2]
	for y := range side {
		var line []byte
		if y+down >= 0 && y+down < side {
			line = image[(y+down)*side*Channels:][:side*Channels]
		}
		from, step := right*Channels, Channels
		if flip {
			from, step = (side-1+right)*Channels, -Channels
		}
		for to := out[y*side*Channels:][:side*Channels]; len(to) >= Channels; to, from = to[Channels:], from+step {
			if from >= 0 && from < len(line)-2 {
				to[0], to[1], to[2] = red[line[from]], green[line[from+1]], blue[line[from+2]]
			} else {
				to[0], to[1], to[2] = red[0], green[0], blue[0]
			}
		}
	}
}
