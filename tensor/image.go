package tensor

import (
	"slices"

	"github.com/curbench-go/curbench/internal/engine/device"
)

// Images are [images, height, width, channels].
func (x *Tensor) grid(operation string) device.Grid {
	require(len(x.shape) == 4, operation, x)
	return device.Grid{Images: x.shape[0], Height: x.shape[1], Width: x.shape[2], Channels: x.shape[3]}
}

// AfterConv has the output of each later Conv go through a function, before its ReLU.
func (t *Tape) AfterConv(f func(y *Tensor) *Tensor) { t.afterConv = f }

// Conv convolves images with w of [out, in, size, size], after padding them with zeros, and adds b of
// [out] or nil. A ReLU follows if relu is set.
func (t *Tape) Conv(x, w, b *Tensor, stride, pad int, relu bool) *Tensor {
	if t.afterConv == nil {
		return t.conv(x, w, b, stride, pad, relu)
	}
	y := t.afterConv(t.conv(x, w, b, stride, pad, false))
	if relu {
		return t.ReLU(y)
	}
	return y
}

// convShape checks the shapes of a convolution.
func convShape(x, w, b *Tensor, stride, pad int) device.Conv {
	p := device.Conv{In: x.grid("Conv"), Size: w.cols(), Stride: stride, Pad: pad}
	require(len(w.shape) == 4 && w.shape[1] == p.In.Channels && w.shape[2] == p.Size && (b == nil || b.Len() == w.shape[0]) &&
		stride > 0 && pad >= 0 && min(p.In.Height, p.In.Width)+2*pad >= p.Size, "Conv", x, w, b)
	side := func(in int) int { return (in+2*pad-p.Size)/stride + 1 }
	p.Out = device.Grid{
		Images:   p.In.Images,
		Height:   side(p.In.Height),
		Width:    side(p.In.Width),
		Channels: w.shape[0],
	}
	return p
}

// convOutput makes room for a convolution's result.
func (t *Tape) convOutput(x, w, b *Tensor, stride, pad int) (*Tensor, device.Conv) {
	p := convShape(x, w, b, stride, pad)
	return t.tensor(p.Out.Images, p.Out.Height, p.Out.Width, p.Out.Channels), p
}

func (t *Tape) conv(x, w, b *Tensor, stride, pad int, relu bool) *Tensor {
	y, p := t.convOutput(x, w, b, stride, pad)
	t.k.Conv(y.buffer, x.buffer, w.buffer, b.data(), p, false, relu)
	return t.rectify(relu, t.record(y, func() {
		t.biasGradient(b, y)
		t.giveBoth(x, w, func(dx, dw device.Buffer) { t.k.ConvGrad(dx, dw, y.flow, x.buffer, w.buffer, p) })
	}, func() { t.convTangent(y, x, w, b, p) }, x, w, b))
}

func (t *Tape) convTangent(y, x, w, b *Tensor, p device.Conv) {
	t.bilinearTangent(y, x, w, b, func(dy, x, w, b device.Buffer, add bool) {
		t.k.Conv(dy, x, w, b, p, add, false)
	})
}

// MaxPool returns the largest of each 2×2 pixels of images. An odd last row or column is left out.
func (t *Tape) MaxPool(x *Tensor) *Tensor {
	g := x.grid("MaxPool")
	y := t.tensor(g.Images, g.Height/2, g.Width/2, g.Channels)
	t.k.MaxPool(y.buffer, x.buffer, g)
	return t.record(y, func() {
		t.give(x, func(dst device.Buffer) { t.k.MaxPoolGrad(dst, y.flow, x.buffer, y.buffer, g) })
	}, func() {
		t.give(y, func(dst device.Buffer) { t.k.MaxPoolTangent(dst, x.flow, x.buffer, y.buffer, g) })
	}, x)
}

// MaxPool3 returns the largest of the 3×3 pixels around every second one, as PyTorch's
// MaxPool2d(3, stride=2, padding=1) does.
func (t *Tape) MaxPool3(x *Tensor) *Tensor {
	g := x.grid("MaxPool3")
	half := g.Halved()
	y := t.tensor(g.Images, half.Height, half.Width, g.Channels)
	t.k.MaxPool3(y.buffer, x.buffer, g)
	return t.record(y, func() {
		t.give(x, func(dst device.Buffer) { t.k.MaxPool3Grad(dst, y.flow, x.buffer, y.buffer, g) })
	}, func() {
		t.give(y, func(dst device.Buffer) { t.k.MaxPool3Tangent(dst, x.flow, x.buffer, y.buffer, g) })
	}, x)
}

// MeanPool returns the mean pixel of each image, as [images, channels].
func (t *Tape) MeanPool(x *Tensor) *Tensor {
	g := x.grid("MeanPool")
	pixels := make([]int32, x.rows())
	for i := range pixels {
		pixels[i] = int32(i)
	}
	return t.Affine(t.Aggregate(t.Sparse(Bags(pixels, g.Height*g.Width, len(pixels))), x), 1/float64(g.Height*g.Width), 0)
}

// Flatten returns a row for each image, which holds one channel after another, as in PyTorch.
func (t *Tape) Flatten(x *Tensor) *Tensor {
	g := x.grid("Flatten")
	pixels := g.Height * g.Width
	y := t.tensor(g.Images, pixels*g.Channels)
	t.k.TransposeEach(y.buffer, x.buffer, pixels, g.Channels)
	return t.record(y, func() {
		t.give(x, func(dst device.Buffer) { t.k.TransposeEach(dst, y.flow, g.Channels, pixels) })
	}, func() {
		t.give(y, func(dst device.Buffer) { t.k.TransposeEach(dst, x.flow, pixels, g.Channels) })
	}, x)
}

// Blur filters each channel of images across and down, with zero padding. It panics unless the taps
// are symmetric and odd in number.
func (t *Tape) Blur(x *Tensor, taps []float32) *Tensor {
	mirrored := slices.Clone(taps)
	if slices.Reverse(mirrored); len(taps)%2 == 0 || !slices.Equal(taps, mirrored) {
		panic("tensor: a blur's taps must be symmetric and odd in number")
	}
	g, y := x.grid("Blur"), t.tensor(x.shape...)
	blur := func(dst, x device.Buffer) { t.k.Blur(dst, x, g, mirrored) }
	blur(y.buffer, x.buffer)
	return t.symmetric(y, x, blur)
}
