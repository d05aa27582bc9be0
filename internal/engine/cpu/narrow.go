package cpu

import (
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

// A convolution with few channels, such as LeNet's, fills little of a vector with a pixel, and would spend
// more on laying out patches than on multiplying.
func isNarrow(p device.Conv) bool { return p.Pad == 0 && p.Out.Channels <= 16 && p.In.Channels <= 16 }

// span is the number of floats of an input line that lie under some neighbouring output pixels.
func span(p device.Conv, pixels int) int { return ((pixels-1)*p.Stride + p.Size) * p.In.Channels }

// copyColumns copies an image's input under each column of groups of output pixels, column floats apart, as in MEC
// (Cho and Brand, 2017). The patches down a column are then overlapping runs of that copy.
func (w *worker) copyColumns(dst, image []float32, p device.Conv, group, column int) {
	run, inLine := span(p, group), p.In.Width*p.In.Channels
	for left := 0; left < p.Out.Width; left, dst = left+group, dst[column:] {
		cols := span(p, min(group, p.Out.Width-left))
		w.k.CopyRows(dst, image[left*p.Stride*p.In.Channels:], p.In.Height, cols, run, inLine)
	}
}

// banded computes a group of neighbouring pixels at once, as the product of their patch with a banded matrix
// that has the weights once for each pixel.
type banded struct {
	device.Conv
	*buffer            // the matrix, and then a row for the bias
	group, run, stride int
}

// newBanded returns a matrix whose buffer the caller frees.
func (c *CPU) newBanded(weights, bias []float32, p device.Conv) *banded {
	in, out := p.In.Channels, p.Out.Channels
	group := max(1, min(32, c.k.Panel)/out)
	run, stride := span(p, group), roundUp(group*out, line)
	bands := c.arena.alloc((p.Size*run + 1) * stride)
	clear(bands.data)
	biases := row(bands.data, p.Size*run, stride)
	for pixel := range group {
		copy(biases[pixel*out:], bias)
		for o := range out {
			for i := range in {
				for down := range p.Size {
					band := bands.data[(down*run+pixel*p.Stride*in+i)*stride+pixel*out+o:]
					for across, weight := range row(weights, (o*in+i)*p.Size+down, p.Size) {
						band[across*in*stride] = weight
					}
				}
			}
		}
	}
	return &banded{p, bands, group, run, stride}
}

// convolve does one image.
func (b *banded) convolve(w *worker, y, image []float32, add, relu bool) {
	g, depth := b.Out, b.Size*b.run
	outLine, column := g.Width*g.Channels, b.In.Height*b.run
	columns, t := w.floats(slotFirst, ceilDiv(g.Width, b.group)*column), &w.tile
	if g.Width%b.group != 0 {
		clear(columns[len(columns)-column:]) // the last group fills only part of its own
	}
	w.copyColumns(columns, image, b.Conv, b.group, column)
	*t = simd.Tile{
		B: b.data, Bias: row(b.data, depth, b.stride), Depth: depth, Add: add, ReLU: relu,
		ARow: b.Stride * b.run, AStep: 1, BStep: b.stride, BPanel: w.k.Panel, CRow: outLine,
	}
	for left, under := 0, columns; left < g.Width; left, under = left+b.group, under[column:] {
		t.Cols = min(b.group, g.Width-left) * g.Channels
		for top := 0; top < g.Height; top += simd.TileRows {
			t.Rows = min(simd.TileRows, g.Height-top)
			t.A = under[top*t.ARow:]
			t.C = y[top*outLine+left*g.Channels:]
			w.k.Product(t)
		}
	}
	w.multiplications += g.Height * outLine * b.Size * span(b.Conv, 1)
}

func (c *CPU) narrowConv(y, x, weights, bias []float32, p device.Conv, add, relu bool) {
	b := c.newBanded(weights, bias, p)
	defer c.arena.free(b.buffer)
	images := p.In.Images
	c.each(images, len(y)/images, func(w *worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			b.convolve(w, row(y, i, len(y)/images), row(x, i, len(x)/images), add, relu)
		}
	})
}

// narrowWeightGrad sums over one column of the output at a time.
func (c *CPU) narrowWeightGrad(dw, dy, x []float32, p device.Conv) {
	in, out, run := p.In.Channels, p.Out.Channels, span(p, 1)
	byTap := c.arena.alloc(len(dw))
	defer c.arena.free(byTap)
	c.sum(byTap.data, false, p.In.Images, 2, func(w *worker, sum []float32, lo, hi int) {
		// Whole vectors can be stored and read back at once, and partial ones cannot.
		column, cols := roundUp(p.In.Height*run, line), roundUp(p.Size*run, line)
		columns, padded := w.zeros(slotFirst, p.Out.Width*column+line), w.zeros(slotSecond, out*cols)
		for image := lo; image < hi; image++ {
			w.copyColumns(columns, row(x, image, p.In.Len()/p.In.Images), p, 1, column)
			for left := range p.Out.Width {
				d := rowMajor(dy[(image*p.Out.Height*p.Out.Width+left)*out:], p.Out.Width*out)
				w.direct(rowMajor(padded, cols), d.t(), rowMajor(columns[left*column:], p.Stride*run), out, cols, p.Out.Height, true)
			}
		}
		w.k.CopyRows(sum, padded, out, p.Size*run, p.Size*run, cols)
	})
	c.transposeEach(dw, byTap.data, p.Size*p.Size, in)
}
