package tensor

import (
	"slices"

	"github.com/curbench-go/curbench/internal/engine/device"
)

// infers reports whether only the values of the tape's results matter, each example's apart from the others'.
func (t *Tape) infers() bool { return !t.mode.Train && !t.mode.Record }

// InParts returns f(x), for an f that treats each index of the first dimension apart from the others.
// A tape that neither trains nor records keeps nothing of f but the result. On the CPU it also gives f
// at most size indexes at a time, so that f works within the cache.
func (t *Tape) InParts(x *Tensor, size int, f func(x *Tensor) *Tensor) *Tensor {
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

// ConvNorm is a convolution without a bias, and the batch norm that follows it.
type ConvNorm struct {
	Weight                      *Tensor
	Stride, Pad                 int
	Gamma, Beta, Mean, Variance *Tensor
}

// ConvNorm returns BatchNorm(Conv(x)) + shortcut, and its ReLU if relu is set. shortcut may be nil.
// A tape that neither trains nor records folds the norm into the weights, and makes one pass of it all.
func (t *Tape) ConvNorm(x *Tensor, l ConvNorm, shortcut *Tensor, relu bool) *Tensor {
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
