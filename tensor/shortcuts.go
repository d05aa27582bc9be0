package tensor

import (
	"slices"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/shortcut"
)

// shortcuts implements shortcut.Tape.
type shortcuts struct {
	tape *Tape
	k    device.Shortcuts
}

var _ shortcut.Tape[*Tensor] = shortcuts{}

func init() {
	shortcut.Of = func(tape any) any {
		t := tape.(*Tape)
		if k, ok := t.k.(device.Shortcuts); ok {
			return shortcuts{t, k}
		}
		return nil
	}
}

func (s shortcuts) ConvPool(x, w, b *Tensor, stride, pad int) *Tensor {
	t, p := s.tape, convShape(x, w, b, stride, pad)
	if t.afterConv != nil || !s.k.CanConvPool(p) {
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

func (s shortcuts) CountedNorm(x, gamma, beta, mean, variance *Tensor, counts []float32) *Tensor {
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

// Discard leaves a stand-in among the tape's allocations, which its steps count.
func (shortcuts) Discard(x *Tensor) {
	place := slices.Index(x.tape.owned, any(x.buffer))
	x.k.Free(x.buffer)
	x.tape.owned[place] = x.k.Alloc(1)
}
