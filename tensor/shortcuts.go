package tensor

import (
	"slices"

	"github.com/curbench-go/curbench/internal/engine/device"
)

// Shortcuts is operations that only the CPU has. With them a net can take less arithmetic than its
// definition does. A GPU gains nothing by that, as it is bound by the number of its kernels.
type Shortcuts struct {
	tape *Tape
	k    device.Shortcuts
}

// Shortcuts returns nil if the tape's device has none.
func (t *Tape) Shortcuts() *Shortcuts {
	if k, ok := t.k.(device.Shortcuts); ok {
		return &Shortcuts{t, k}
	}
	return nil
}

// WithoutShortcuts returns the same device with none, on which nets follow their definitions.
func (d *Device) WithoutShortcuts() *Device { return &Device{k: struct{ device.Device }{d.k}} }

// ConvPool returns ReLU(MaxPool(Conv(x, w, b, stride, pad))), on the CPU in one pass.
func (t *Tape) ConvPool(x, w, b *Tensor, stride, pad int) *Tensor {
	s, p := t.Shortcuts(), convShape(x, w, b, stride, pad)
	if s == nil || t.afterConv != nil || !s.k.CanConvPool(p) {
		// ReLU and max pooling commute, and after the pooling there is a quarter as much to do.
		return t.ReLU(t.MaxPool(t.Conv(x, w, b, stride, pad, false)))
	}
	y := t.tensor(p.Out.Images, p.Out.Height/2, p.Out.Width/2, p.Out.Channels)
	choice := t.keep(y.Len())
	s.k.ConvPool(y.buffer, choice, x.buffer, w.buffer, b.data(), p)

	backward := func() {
		t.biasGradient(b, y)
		t.giveBoth(x, w, func(dx, dw device.Buffer) {
			s.k.ConvPoolGrad(dx, dw, y.flow, choice, x.buffer, w.buffer, p)
		})
	}
	tangent := func() {
		unpooled := &Tensor{shape: []int{p.Out.Len()}}
		defer t.drop(unpooled)
		t.convTangent(unpooled, x, w, b, p)
		t.give(y, func(dst device.Buffer) { s.k.Choose(dst, choice, unpooled.flow, p.Out) })
	}
	return t.rectify(true, t.record(y, backward, tangent, x, w, b))
}

// CountedNorm is BatchNorm with its ReLU, for an x whose row i stands for counts[i] equal rows.
func (s *Shortcuts) CountedNorm(x, gamma, beta, mean, variance *Tensor, counts []float32) *Tensor {
	t := s.tape
	require(len(counts) == x.rows(), "CountedNorm", x)
	total := 0
	for _, count := range counts {
		total += int(count)
	}
	if !t.mode.Train || total == 1 {
		return t.BatchNorm(x, gamma, beta, mean, variance, true)
	}
	n, running := t.batchStatistics(x, mean, variance)
	require(gamma.Len() == n.Cols && beta.Len() == n.Cols, "CountedNorm", x, gamma, beta)
	c := device.Counts{Each: t.Constant(counts, len(counts)).buffer, Total: total}
	y := t.tensor(x.shape...)
	s.k.NormalizeCounted(y.buffer, x.buffer, gamma.buffer, beta.buffer, n, c, running, true)

	gradient := func(dx, dGamma, dBeta, dy, gamma device.Buffer) {
		s.k.NormalizeCountedGrad(dx, dGamma, dBeta, dy, x.buffer, gamma, n, c)
	}
	// A row's tangent is that of each row that it stands for, and its gradient is their sum.
	tangent := func(dst, dGamma, dBeta, dx, gamma device.Buffer) {
		byRow := device.Spread{Over: device.Rows, Rows: x.rows(), Cols: n.Cols}
		shares := t.scratch(x.rows())
		t.k.Power(shares, c.Each, -1)
		t.k.Mul(dst, dx, c.Each, byRow)
		gradient(dst, dGamma, dBeta, dst, gamma)
		t.k.Mul(dst, dst, shares, byRow)
	}
	return t.rectify(true, t.recordNorm(y, x, gamma, beta, n, gradient, tangent))
}

// Blocks says where the input of BlockLinear is not zero.
type Blocks = device.Blocks

// BlockLinear is Linear for a matrix that is zero but for some blocks, which are the rows of x. They
// must stay as they are while the tape lives.
func (s *Shortcuts) BlockLinear(x, w, b *Tensor, blocks Blocks) *Tensor {
	t, groups := s.tape, len(blocks.Start)-1
	require(x.rows() == len(blocks.Row) && x.rows() == blocks.Start[groups] && x.cols() == blocks.Size &&
		w.cols() == groups*blocks.Size && b.Len() == w.rows(), "BlockLinear", x, w, b)
	forward := func(y, x, w, b device.Buffer, add bool) { s.k.BlockProduct(y, x, w, b, blocks, add) }
	y := t.tensor(blocks.Rows, w.rows())
	forward(y.buffer, x.buffer, w.buffer, b.buffer, false)
	return t.record(y, func() {
		t.biasGradient(b, y)
		t.giveBoth(x, w, func(dx, dw device.Buffer) {
			s.k.BlockProductGrad(dx, dw, y.flow, x.buffer, w.buffer, blocks)
		})
	}, func() { t.bilinearTangent(y, x, w, b, forward) }, x, w, b)
}

// Discard frees the values of x before its tape is released. Its gradient still flows. No rule may read
// them: neither that of the operation that made it, nor of one that took it.
func (*Shortcuts) Discard(x *Tensor) {
	place := slices.Index(x.tape.owned, any(x.buffer))
	x.k.Free(x.buffer)
	x.tape.owned[place] = x.k.Alloc(1) // a stand-in, since the steps count the allocations
}
