package cpu

import (
	"github.com/curbench-go/curbench/internal/device"
	"github.com/curbench-go/curbench/internal/simd"
)

// A convolution with few channels, such as LeNet's, fills little of a vector with a pixel, and would spend
// more on laying out patches than on multiplying.
func isNarrow(p device.Conv) bool { return p.Pad == 0 && p.Out.Channels <= 16 && p.In.Channels <= 16 }

// narrowConv computes a group of neighbouring pixels at once. It copies the input under each column of groups, so that
// a group's patch is one run, and multiplies that by a banded matrix that has the weights once for each pixel.
func (c *CPU) narrowConv(y, x, weights, bias []float32, p device.Conv, add, relu bool) {
	in, out := p.In.Channels, p.Out.Channels
	group := max(1, min(32, c.k.Panel)/out)
	run := func(pixels int) int { return ((pixels-1)*p.Stride + p.Size) * in }
	stride := roundUp(group*out, line)
	bands := c.arena.alloc((p.Size*run(group) + 1) * stride) // the last row is the bias
	defer c.arena.free(bands)
	clear(bands.data)
	biases := row(bands.data, p.Size*run(group), stride)
	for pixel := range group {
		copy(biases[pixel*out:], bias)
		for o := range out {
			for i := range in {
				for down := range p.Size {
					band := bands.data[(down*run(group)+pixel*p.Stride*in+i)*stride+pixel*out+o:]
					for across, weight := range row(weights, (o*in+i)*p.Size+down, p.Size) {
						band[across*in*stride] = weight
					}
				}
			}
		}
	}
	inLine, outLine, column := p.In.Width*in, p.Out.Width*out, p.In.Height*run(group)
	c.each(p.In.Images, p.Out.Height*outLine, func(w *worker, lo, hi int) {
		columns, t := w.zeros(slotFirst, ceilDiv(p.Out.Width, group)*column), &w.tile
		*t = simd.Tile{
			B: bands.data, Bias: biases, Depth: p.Size * run(group), Add: add, ReLU: relu,
			ARow: p.Stride * run(group), AStep: 1, BStep: stride, BPanel: w.k.Panel, CRow: outLine,
		}
		for image := lo; image < hi; image++ {
			from, to := row(x, image, p.In.Height*inLine), row(y, image, p.Out.Height*outLine)
			for left, under := 0, columns; left < p.Out.Width; left, under = left+group, under[column:] {
				w.k.CopyRows(under, from[left*p.Stride*in:], p.In.Height, run(min(group, p.Out.Width-left)), run(group), inLine)
			}
			for left, under := 0, columns; left < p.Out.Width; left, under = left+group, under[column:] {
				t.Cols = min(group, p.Out.Width-left) * out
				for top := 0; top < p.Out.Height; top += simd.TileRows {
					t.Rows, t.A, t.C = min(simd.TileRows, p.Out.Height-top), under[top*t.ARow:], to[top*outLine+left*out:]
					w.k.Product(t)
				}
			}
		}
		w.multiplications += (hi - lo) * p.Out.Height * p.Out.Width * len(weights)
	})
}

// narrowWeightGrad copies the input under each column of the output, as in MEC (Cho and Brand, 2017). The
// patches down a column are then overlapping runs of that copy.
func (c *CPU) narrowWeightGrad(dw, dy, x []float32, p device.Conv) {
	in, out, run := p.In.Channels, p.Out.Channels, p.Size*p.In.Channels
	byTap := c.arena.alloc(len(dw))
	defer c.arena.free(byTap)
	c.sum(byTap.data, false, p.In.Images, 2, func(w *worker, sum []float32, lo, hi int) {
		// Whole vectors can be stored and read back at once, and partial ones cannot.
		column, cols := roundUp(p.In.Height*run, line), roundUp(p.Size*run, line)
		columns, padded := w.zeros(slotFirst, p.Out.Width*column+line), w.zeros(slotSecond, out*cols)
		for image := lo; image < hi; image++ {
			for left := range p.Out.Width {
				w.k.CopyRows(columns[left*column:], x[(image*p.In.Height*p.In.Width+left*p.Stride)*in:], p.In.Height, run, run, p.In.Width*in)
			}
			for left := range p.Out.Width {
				d := rowMajor(dy[(image*p.Out.Height*p.Out.Width+left)*out:], p.Out.Width*out)
				w.direct(rowMajor(padded, cols), d.t(), rowMajor(columns[left*column:], p.Stride*run), out, cols, p.Out.Height, true)
			}
		}
		w.k.CopyRows(sum, padded, out, p.Size*run, p.Size*run, cols)
	})
	c.transposeEach(dw, byTap.data, p.Size*p.Size, in)
}
