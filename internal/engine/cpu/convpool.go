package cpu

import "github.com/curbench-go/curbench/internal/engine/device"

// A narrow convolution and its pooling are done together, an image at a time. The convolution's
// output then stays in the cache, and the gradient passes over the pixels that were not chosen.

// CanConvPool implements device.Shortcuts.
func (*CPU) CanConvPool(p device.Conv) bool { return isNarrow(p) }

// pooledSize is the number of floats in one image after the pooling.
func pooledSize(g device.Grid) int { return (g.Height / 2) * (g.Width / 2) * g.Channels }

// ConvPool implements device.Shortcuts.
func (c *CPU) ConvPool(y, choice, x, weights, bias device.Buffer, p device.Conv) {
	var pool func(w *worker, y, choice, image []float32)
	if suitsPlanes(p) {
		byTap := c.weightsByTap(floats(weights), p)
		defer c.arena.free(byTap)
		pool = func(w *worker, y, choice, image []float32) { w.poolByPlanes(y, choice, image, byTap.data, p) }
	} else {
		b := c.newBanded(floats(weights), nil, p)
		defer c.arena.free(b.buffer)
		pool = b.pool
	}
	size, imageSize := pooledSize(p.Out), p.In.Len()/p.In.Images
	c.each(p.In.Images, 4*size, func(w *worker, lo, hi int) {
		biases := w.zeros(slotFourth, size)
		if bias != nil {
			w.k.CopyRows(biases, floats(bias), size/p.Out.Channels, p.Out.Channels, p.Out.Channels, 0)
		}
		for i := lo; i < hi; i++ {
			out := row(floats(y), i, size)
			pool(w, out, row(floats(choice), i, size), row(floats(x), i, imageSize))
			w.k.AddReLU(out, out, biases)
		}
	})
}

// weightsByTap returns the weights as [out, size, size, in]. The caller frees the buffer.
func (c *CPU) weightsByTap(weights []float32, p device.Conv) *buffer {
	byTap := c.arena.alloc(len(weights))
	c.transposeEach(byTap.data, weights, p.In.Channels, p.Size*p.Size)
	return byTap
}

// pool convolves one image and pools it.
func (b *banded) pool(w *worker, y, choice, image []float32) {
	g := b.Out
	outLine, pooledLine := g.Width*g.Channels, g.Width/2*g.Channels
	whole := w.floats(slotSecond, g.Height*outLine)
	b.convolve(w, whole, image, false, false)
	for top := range g.Height / 2 {
		at := top * pooledLine
		w.k.PoolChoice(y[at:], choice[at:], whole[2*top*outLine:], g.Width/2, g.Channels, outLine)
	}
}

// square is the side of the blocks in which Transpose is fast.
const square = 8

func suitsPlanes(p device.Conv) bool {
	return p.Out.Channels <= square && p.In.Width%(2*p.Stride) == 0
}

// poolByPlanes is for so few output channels that they would leave most of a vector empty. A vector
// holds one channel of neighbouring windows instead.
func (w *worker) poolByPlanes(y, choice, image, byTap []float32, p device.Conv) {
	out, run := p.Out.Channels, span(p, 1)
	down, across := p.Out.Height/2, p.In.Width/(2*p.Stride) // the last windows of a line are spare
	lines := rowMajor(w.byWindow(image, p), 2*across)

	// whole is [upper or lower pixel, channel, window down, left or right pixel, window across].
	plane := down * across
	whole := w.floats(slotSecond, 4*out*plane)
	for top := range 2 * down {
		to := rowMajor(whole[top%2*2*out*plane+top/2*2*across:], 2*plane)
		patches := lines.from(top*p.Stride*run, 0)
		w.direct(to, rowMajor(byTap, p.Size*run), patches, out, 2*across, p.Size*run, false)
	}
	planes := w.floats(slotThird, 2*square*plane) // the values, and from plane number square on the choices
	w.k.PoolChoice(planes, planes[square*plane:], whole, out*down, across, 2*out*plane)

	pixels, width := w.floats(slotSecond, len(planes)), p.Out.Width/2
	w.k.Transpose(pixels, planes, 2*square, plane, 2*square, plane)
	for top := range down {
		from := pixels[top*across*2*square:]
		w.k.CopyRows(y[top*width*out:], from, width, out, out, 2*square)
		w.k.CopyRows(choice[top*width*out:], from[square:], width, out, out, 2*square)
	}
}

// byWindow lays an image out as [line, float within a patch's line, left or right pixel, window across].
// The patches of a line of the output are then the columns of consecutive rows.
func (w *worker) byWindow(image []float32, p device.Conv) []float32 {
	step := p.Stride * p.In.Channels // from a pixel's patch to the next
	period, across, run := 2*step, p.In.Width/(2*p.Stride), span(p, 1)

	// Phase i has the floats i, i + period, i + 2·period and so on. The spare windows read past its end.
	padded := w.floats(slotSecond, len(image)+square)
	copy(padded, image)
	length, count := len(image)/period, max(period, square)
	phases := w.floats(slotThird, count*length+run)
	w.k.Transpose(phases, padded, length, count, length, period)

	lines := w.floats(slotFirst, p.In.Height*run*2*across)
	for i := range run {
		for side := range 2 {
			first := i + side*step
			from := phases[first%period*length+first/period:]
			w.k.CopyRows(lines[(2*i+side)*across:], from, p.In.Height, across, run*2*across, across)
		}
	}
	return lines
}

// Choose implements device.Shortcuts.
func (c *CPU) Choose(y, choice, x device.Buffer, g device.Grid) {
	out, chosen, in := floats(y), floats(choice), floats(x)
	corners := [4]int{0, g.Channels, g.Width * g.Channels, (g.Width + 1) * g.Channels}
	c.eachPair(g, func(_ *worker, pooled, pair int) {
		for window := range g.Width / 2 {
			to, from := row(out[pooled:], window, g.Channels), in[pair+2*window*g.Channels:]
			for o, corner := range row(chosen[pooled:], window, g.Channels) {
				to[o] = from[corners[int(corner)]+o]
			}
		}
	})
}
