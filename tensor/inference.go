package tensor

import (
	"slices"

	"github.com/curbench-go/curbench/internal/declare/lent"
	"github.com/curbench-go/curbench/internal/engine/device"
)

// lentTape implements lent.Tape.
type lentTape struct{ *Tape }

var _ lent.Tape[*Tensor] = lentTape{}

func init() {
	lent.TapeOf = func(tape any) any { return lentTape{tape.(*Tape)} }
}

// infers reports whether only the values of the tape's results matter, each example's apart from the others'.
func (t *Tape) infers() bool { return !t.mode.Train && !t.mode.Record }

func (t lentTape) InParts(x *Tensor, size int, f func(x *Tensor) *Tensor) *Tensor {
	if !t.infers() {
		return f(x)
	}
	count := x.shape[0]
	if count <= size || t.k.Name() != "cpu" {
		return t.keepingResult(func() *Tensor { return f(x) })
	}
	return t.keepingResult(func() *Tensor {
		parts := make([]*Tensor, (count+size-1)/size)
		for i := range parts {
			from, to := count*i/len(parts), count*(i+1)/len(parts)
			parts[i] = t.keepingResult(func() *Tensor { return f(t.Slice(x, 0, from, to)) })
		}
		return t.Concat(0, parts...)
	})
}

// keepingResult frees all that f allocates but its result.
func (t *Tape) keepingResult(f func() *Tensor) *Tensor {
	first := len(t.owned)
	y := f()
	if i := slices.Index(t.owned[first:], any(y.buffer)); i >= 0 {
		t.owned[first], t.owned[first+i] = t.owned[first+i], t.owned[first]
		first++
	}
	t.releaseFrom(first)
	return y
}

func (t lentTape) ConvNorm(x *Tensor, l lent.ConvNorm[*Tensor], shortcut *Tensor, relu bool) *Tensor {
	if !t.infers() || t.afterConv != nil {
		y := t.Conv(x, l.Weight, nil, l.Stride, l.Pad, false)
		y = t.BatchNorm(y, l.Gamma, l.Beta, l.Mean, l.Variance, relu && shortcut == nil)
		if shortcut == nil {
			return y
		}
		return t.add(y, shortcut, relu)
	}

	y, p := t.convOutput(x, l.Weight, l.Beta, l.Stride, l.Pad)
	out := y.cols()
	require(l.Gamma.Len() == out && l.Mean.Len() == out && l.Variance.Len() == out &&
		(shortcut == nil || slices.Equal(shortcut.shape, y.shape)), "ConvNorm", y, l.Gamma, shortcut)

	// With s = γ/√(σ² + ε), the weights are s·w and the bias is β − s·μ.
	scale, bias, weight := t.k.Alloc(out), t.k.Alloc(out), t.k.Alloc(l.Weight.Len())
	t.k.InvStd(scale, l.Variance.buffer, batchNormEps)
	t.k.Mul(scale, scale, l.Gamma.buffer, device.Spread{})
	t.k.Mul(bias, scale, l.Mean.buffer, device.Spread{})
	t.k.Combine(bias, l.Beta.buffer, bias, 1, -1)
	t.k.Mul(weight, l.Weight.buffer, scale, device.Spread{Over: device.Rows, Rows: out, Cols: weight.Len() / out})
	if shortcut != nil {
		y.CopyFrom(shortcut, 0)
	}
	t.k.Conv(y.buffer, x.buffer, weight, bias, p, shortcut != nil, relu)
	t.k.Free(scale)
	t.k.Free(bias)
	t.k.Free(weight)
	return y
}
