package cpu

import "github.com/curbench-go/curbench/internal/engine/device"

// blockPixels is about how many output pixels have their patches laid out at once.
const blockPixels = 192

// patches treats a convolution as a product of the weights with each output pixel's patch of the
// input. Only a block of patches exists at a time, small enough for the cache: some lines of the
// output, and one band of the kernel's taps.
type patches struct {
	device.Conv
	taps, bands int // in a band; in the kernel
	depth       int // floats in one pixel's band
	lines       int // in a block
}

func newPatches(p device.Conv) patches {
	const mostDepth = 640
	taps := p.Size * p.Size
	for taps > 1 && taps*p.In.Channels > mostDepth {
		taps /= p.Size
	}
	return patches{p, taps, p.Size * p.Size / taps, taps * p.In.Channels, max(1, blockPixels/p.Out.Width)}
}

// runs calls move for each strided run that the block of the lines lo…hi − 1 has in common with the input.
func (p *patches) runs(lo, hi, band int, move func(inBlock, inImage, rows, cols int)) {
	together := 1
	if p.Pad == 0 {
		together = min(p.taps, p.Size)
	}
	for tap := 0; tap < p.taps; tap += together {
		down, across := (band*p.taps+tap)/p.Size-p.Pad, (band*p.taps+tap)%p.Size-p.Pad
		first, end := ceilDiv(max(-across, 0), p.Stride), min(p.Out.Width, ceilDiv(max(p.In.Width-across, 0), p.Stride))
		for line := lo; line < hi && first < end; line++ {
			if y := line%p.Out.Height*p.Stride + down; y >= 0 && y < p.In.Height {
				pixel := (line/p.Out.Height*p.In.Height+y)*p.In.Width + first*p.Stride + across
				move(((line-lo)*p.Out.Width+first)*p.depth+tap*p.In.Channels, pixel*p.In.Channels, end-first, together*p.In.Channels)
			}
		}
	}
}

// gather returns a block, with a row for each pixel.
func (p *patches) gather(w *worker, x []float32, lo, hi, band int) matrix {
	if p.Size == 1 && p.Stride == 1 && p.Pad == 0 {
		return rowMajor(x[lo*p.Out.Width*p.depth:], p.depth)
	}
	block := w.floats(slotFirst, (hi-lo)*p.Out.Width*p.depth)
	if p.Pad > 0 {
		clear(block)
	}
	p.runs(lo, hi, band, func(to, from, rows, cols int) {
		w.k.CopyRows(block[to:], x[from:], rows, cols, p.depth, p.Stride*p.In.Channels)
	})
	return rowMajor(block, p.depth)
}

// padFewChannels returns x with its padding written out, and makes p the convolution of that. A patch
// can then be copied by whole lines of the kernel. It returns nil where a pixel alone fills a vector.
func (c *CPU) padFewChannels(p *patches, x []float32) *buffer {
	in, pad := p.In, p.Pad
	if pad == 0 || in.Channels >= line {
		return nil
	}
	p.In.Height += 2 * pad
	p.In.Width += 2 * pad
	p.Pad = 0
	padded := c.arena.alloc(p.In.Len())
	from, to := in.Width*in.Channels, p.In.Width*in.Channels
	c.each(in.Images, p.In.Height*to, func(w *worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			image := row(padded.data, i, p.In.Height*to)
			clear(image)
			w.k.CopyRows(image[pad*(to+in.Channels):], row(x, i, in.Height*from), in.Height, from, to, from)
		}
	})
	return padded
}

// output returns the rows of y from a line on.
func (p *patches) output(y []float32, line int) matrix {
	return rowMajor(y[line*p.Out.Width*p.Out.Channels:], p.Out.Channels)
}

// transposeEach transposes each of the rows×cols matrices that follow one another in src.
func (c *CPU) transposeEach(dst, src []float32, rows, cols int) {
	size := rows * cols
	c.each(len(src)/size, size, func(_ *worker, lo, hi int) {
		if rows == 1 || cols == 1 {
			copy(dst[lo*size:], src[lo*size:hi*size])
			return
		}
		for i := lo; i < hi; i++ {
			c.k.Transpose(row(dst, i, size), row(src, i, size), rows, cols, rows, cols)
		}
	})
}

// packWeights returns each band's weights as the B of a product whose columns are the output channels
// or, if transposed, the patch. The caller frees the buffer.
func (c *CPU) packWeights(p *patches, weights []float32, transposed bool) (packed *buffer, size int) {
	byTap := c.arena.alloc(len(weights))
	defer c.arena.free(byTap)
	c.transposeEach(byTap.data, weights, p.In.Channels, p.Size*p.Size)
	depth, cols := p.depth, p.Out.Channels
	if transposed {
		depth, cols = cols, depth
	}
	panel := c.k.Panel
	panels := ceilDiv(cols, panel)
	pack, panelSize := (*worker).pack, panel*depth
	if c.roundsPatches(p) {
		pack, panelSize = (*worker).packRounded, panel*pairs(depth)
	}
	packed = c.arena.alloc(p.bands * panels * panelSize)
	c.each(p.bands*panels, panel*depth, func(w *worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			b, j := rowMajor(byTap.data[i/panels*p.depth:], p.bands*p.depth), i%panels*panel
			if !transposed {
				b = b.t()
			}
			pack(w, row(packed.data, i, panelSize), b.from(0, j), depth, min(panel, cols-j))
		}
	})
	return packed, panels * panelSize
}

func (c *CPU) roundsPatches(p *patches) bool { return c.rounds(p.Out.Channels, p.depth) }

func (c *CPU) convByPatches(p patches, out, in, weights, bias []float32, add, relu bool) {
	if padded := c.padFewChannels(&p, in); padded != nil {
		defer c.arena.free(padded)
		in = padded.data
	}
	packed, size := c.packWeights(&p, weights, false)
	defer c.arena.free(packed)
	c.each(p.Out.Images*p.Out.Height, p.Out.Width*p.depth, func(w *worker, first, end int) {
		for lo := first; lo < end; lo += p.lines {
			hi := min(lo+p.lines, end)
			for band := range p.bands {
				part := product{
					c: p.output(out, lo), a: p.gather(w, in, lo, hi, band), packed: row(packed.data, band, size),
					m: (hi - lo) * p.Out.Width, n: p.Out.Channels, k: p.depth, add: add || band > 0,
					rounded: c.roundsPatches(&p),
				}
				if band == p.bands-1 {
					part.bias, part.relu = bias, relu
				}
				w.multiply(part)
			}
		}
	})
}

// convInputGrad adds each patch's gradient back to where the patch came from. A task has whole images.
func (c *CPU) convInputGrad(p *patches, dx, dy, weights []float32) {
	packed, size := c.packWeights(p, weights, true)
	defer c.arena.free(packed)
	group, image := max(1, p.lines/p.Out.Height/2), len(dx)/p.In.Images
	c.pool.run(ceilDiv(p.In.Images, group), func(w *worker, task int) {
		first, end := task*group, min((task+1)*group, p.In.Images)
		clear(dx[first*image : end*image])
		for lo := first * p.Out.Height; lo < end*p.Out.Height; lo += p.lines {
			hi := min(lo+p.lines, end*p.Out.Height)
			block := w.floats(slotFirst, (hi-lo)*p.Out.Width*p.depth)
			for band := range p.bands {
				w.multiply(product{
					c: rowMajor(block, p.depth), a: p.output(dy, lo), packed: row(packed.data, band, size),
					m: (hi - lo) * p.Out.Width, n: p.depth, k: p.Out.Channels, rounded: c.roundsPatches(p),
				})
				p.runs(lo, hi, band, func(from, to, rows, cols int) {
					w.k.AddRows(dx[to:], block[from:], rows, cols, p.Stride*p.In.Channels, p.depth)
				})
			}
		}
	})
}

// convWeightGrad shares the bands among the threads or, where they are few, the pixels.
func (c *CPU) convWeightGrad(p patches, dw, dy, x []float32) {
	if padded := c.padFewChannels(&p, x); padded != nil {
		defer c.arena.free(padded)
		x = padded.data
	}
	byTap := c.arena.alloc(len(dw))
	defer c.arena.free(byTap)
	add := func(w *worker, sum []float32, first, end, band, top, bottom int) {
		for lo := first; lo < end; lo += p.lines {
			hi := min(lo+p.lines, end)
			w.multiply(product{
				c: rowMajor(sum, p.bands*p.depth).from(top, band*p.depth), a: p.output(dy, lo).t().from(top, 0), b: p.gather(w, x, lo, hi, band),
				m: bottom - top, n: p.depth, k: (hi - lo) * p.Out.Width,
				add: true, rounded: c.roundsPatches(&p),
			})
		}
	}
	const smallWeights, channelsInTask = 1 << 17, 128
	if lines := p.Out.Images * p.Out.Height; len(dw) <= smallWeights {
		c.sum(byTap.data, false, lines, 2*p.lines, func(w *worker, sum []float32, lo, hi int) {
			for band := range p.bands {
				add(w, sum, lo, hi, band, 0, p.Out.Channels)
			}
		})
	} else {
		c.Fill(byTap, 0)
		c.pool.run(p.bands*ceilDiv(p.Out.Channels, channelsInTask), func(w *worker, task int) {
			top := task / p.bands * channelsInTask
			add(w, byTap.data, 0, lines, task%p.bands, top, min(top+channelsInTask, p.Out.Channels))
		})
	}
	c.transposeEach(dw, byTap.data, p.Size*p.Size, p.In.Channels)
}
