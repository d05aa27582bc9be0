package cpu

import "github.com/curbench-go/curbench/internal/device"

// windows gives a 2×2 pooling one corner of all of an image's windows at a time, in the layout of the
// output, so that it can work on whole vectors however few channels there are.
type windows struct {
	device.Grid
	w     *worker
	image int
}

func (s windows) size() int { return s.Height / 2 * (s.Width / 2) * s.Channels }

func (s windows) lines(corner int, move func(inOutput, inInput int)) {
	for y := range s.Height / 2 {
		move(y*(s.Width/2)*s.Channels, ((s.image*s.Height+2*y+corner/2)*s.Width+corner%2)*s.Channels)
	}
}

func (s windows) gather(slot int, x []float32, corner int) []float32 {
	values := s.w.floats(slot, s.size())
	s.lines(corner, func(to, from int) {
		s.w.k.CopyRows(values[to:], x[from:], s.Width/2, s.Channels, s.Channels, 2*s.Channels)
	})
	return values
}

// route calls use for each corner, with the values of d in the windows whose first largest input it holds.
func (s windows) route(d, x, y []float32, use func(corner int, share []float32)) {
	k, left := s.w.k, s.w.floats(slotFirst, s.size())
	copy(left, d)
	for corner := range 3 {
		share := s.gather(slotSecond, x, corner)
		k.Axpby(share, y, share, 1, -1)
		k.LeakyGrad(share, left, share, 0) // what is left for the later corners
		k.Axpby(share, left, share, 1, -1)
		k.Axpby(left, left, share, 1, -1)
		use(corner, share)
	}
	use(3, left)
}

func (c *CPU) eachImage(g device.Grid, body func(s windows)) {
	c.each(g.Images, g.Len()/g.Images, func(w *worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			body(windows{g, w, i})
		}
	})
}

// MaxPool implements device.Images.
func (c *CPU) MaxPool(y, x device.Buffer, g device.Grid) {
	out, in := floats(y), floats(x)[:g.Len()]
	c.eachImage(g, func(s windows) {
		largest := row(out, s.image, s.size())
		copy(largest, s.gather(slotFirst, in, 0))
		for corner := 1; corner < 4; corner++ {
			c.k.Larger(largest, largest, s.gather(slotFirst, in, corner))
		}
	})
}

// MaxPoolGrad implements device.Images.
func (c *CPU) MaxPoolGrad(dx, dy, x, y device.Buffer, g device.Grid) {
	out := floats(dx)[:g.Len()]
	c.eachImage(g, func(s windows) {
		if g.Height%2 != 0 || g.Width%2 != 0 {
			clear(row(out, s.image, len(out)/g.Images))
		}
		s.route(row(floats(dy), s.image, s.size()), floats(x), row(floats(y), s.image, s.size()), func(corner int, share []float32) {
			s.lines(corner, func(from, to int) {
				c.k.CopyRows(out[to:], share[from:], g.Width/2, g.Channels, 2*g.Channels, g.Channels)
			})
		})
	})
}

// MaxPoolTangent implements device.Images.
func (c *CPU) MaxPoolTangent(dy, dx, x, y device.Buffer, g device.Grid) {
	c.eachImage(g, func(s windows) {
		out, ones := row(floats(dy), s.image, s.size()), s.w.ones(slotFourth, s.size())
		clear(out)
		s.route(ones, floats(x), row(floats(y), s.image, s.size()), func(corner int, chosen []float32) {
			c.k.MulAdd(out, chosen, s.gather(slotThird, floats(dx), corner), out)
		})
	})
}

// TransposeEach implements device.Images.
func (c *CPU) TransposeEach(dst, x device.Buffer, rows, cols int) {
	c.transposeEach(floats(dst)[:x.Len()], floats(x), rows, cols)
}

// Blur implements device.Images.
func (c *CPU) Blur(dst, x device.Buffer, g device.Grid, taps []float32) {
	// filter adds up shifted copies of a run whose neighbours lie step apart.
	filter := func(to, from []float32, step int) {
		middle := len(taps) / 2
		c.k.Scale(to, from, taps[middle], 0)
		for d := 1; d <= middle && d*step < len(to); d++ {
			shift, rest := d*step, len(to)-d*step
			c.k.Axpby(to[:rest], from[shift:], to, taps[middle+d], 1)
			c.k.Axpby(to[shift:], from, to[shift:], taps[middle-d], 1)
		}
	}
	line := g.Width * g.Channels
	c.eachImage(g, func(s windows) {
		out, down := row(floats(dst), s.image, g.Height*line), s.w.floats(slotFirst, g.Height*line)
		filter(down, row(floats(x), s.image, g.Height*line), line)
		for y := range g.Height {
			filter(row(out, y, line), row(down, y, line), g.Channels)
		}
	})
}
