package cpu

import (
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

// A narrow convolution and its pooling are done together, an image at a time. The convolution's
// output then stays in the cache, and the gradient passes over the pixels that were not chosen.

// CanConvPool implements device.Shortcuts.
func (*CPU) CanConvPool(p device.Conv) bool { return isNarrow(p) }

// pooledSize is the number of floats in one image after the pooling.
func pooledSize(g device.Grid) int { return (g.Height / 2) * (g.Width / 2) * g.Channels }

// ConvPool implements device.Shortcuts.
func (c *CPU) ConvPool(y, choice, x, weights, bias device.Buffer, p device.Conv) {
	var pool func(w *worker, y, choice, image []float32)
	if c.suitsPlanes(p) {
		planar := c.newPlanar(floats(weights), p)
		defer c.arena.free(planar.weights, planar.taps)
		pool = planar.pool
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
			pool(w, out, row(floats(choice), i, size), floats(x)[i*imageSize:])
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

// pool convolves the first image and pools it.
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

func (c *CPU) suitsPlanes(p device.Conv) bool {
	return c.k.PoolPlanes != nil && p.Out.Channels <= simd.PlaneChannels && p.In.Width%(2*p.Stride) == 0
}

// planar is for so few output channels that they would leave most of a vector empty. A vector holds
// one channel of neighbouring windows instead. For that an image is cut into phases: phase i has its
// floats i, i + period, i + 2·period and so on.
type planar struct {
	device.Conv
	weights, taps *buffer // as in simd.Planes
	period        int     // floats from a window's patches to the next one's
	length        int     // of a phase
}

// newPlanar returns buffers that the caller frees.
func (c *CPU) newPlanar(weights []float32, p device.Conv) *planar {
	in, step := p.In.Channels, p.Stride*p.In.Channels
	depth := p.Size * p.Size * in
	b := &planar{
		Conv: p, weights: c.arena.alloc(depth * simd.PlaneChannels), taps: c.arena.alloc(2 * depth),
		period: 2 * step, length: p.In.Height * p.In.Width / (2 * p.Stride),
	}
	clear(b.weights.data)
	for tap := range depth {
		pixel := tap / in
		for o := range p.Out.Channels {
			b.weights.data[tap*simd.PlaneChannels+o] = weights[(o*in+tap%in)*p.Size*p.Size+pixel]
		}
		for side := range 2 {
			at := (pixel/p.Size*p.In.Width+pixel%p.Size)*in + tap%in + side*step
			b.taps.ints()[2*tap+side] = int32(at%b.period*b.length + at/b.period)
		}
	}
	return b
}

// pool convolves the first image and pools it.
func (b *planar) pool(w *worker, y, choice, image []float32) {
	count := max(b.period, square)
	image = w.padded(slotSecond, image, b.length*b.period+square)
	phases := w.floats(slotFirst, count*b.length+line)
	w.k.Transpose(phases, image, b.length, count, b.length, b.period)

	down, across, out := b.Out.Height/2, b.Out.Width/2, b.Out.Channels
	plane := roundUp(down*across, line) + line
	planes := w.floats(slotSecond, 2*square*plane)
	w.planes = simd.Planes{
		Values: planes, Choices: planes[square*plane:], Plane: plane,
		Image: phases, Weights: b.weights.data, Taps: b.taps.ints(),
		Down: down, Across: across, Lower: b.In.Width / 2,
	}
	w.k.PoolPlanes(&w.planes)
	w.multiplications += 4 * down * across * out * b.Size * span(b.Conv, 1)

	// Each pixel's spare channels are overwritten by the next pixel.
	pixels := w.floats(slotThird, plane*out+square)
	w.k.Transpose(pixels, w.planes.Values, square, plane-line, out, plane)
	copy(y, pixels)
	w.k.Transpose(pixels, w.planes.Choices, square, plane-line, out, plane)
	copy(choice, pixels)
}

// padded returns x if it has n floats, and otherwise a copy with zeros after it.
func (w *worker) padded(slot int, x []float32, n int) []float32 {
	if len(x) >= n {
		return x
	}
	padded := w.floats(slot, n)
	clear(padded[copy(padded, x):])
	return padded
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
