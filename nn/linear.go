package nn

import "github.com/curbench-go/curbench/tensor"

// Linear is y = x·Weightᵀ + Bias.
type Linear struct {
	Weight *tensor.Tensor // [out, in]
	Bias   *tensor.Tensor // [out], or nil
}

// NewLinear declares a layer as torch.nn.Linear does.
func NewLinear(s Scope, in, out int) Linear { return NewLinearWith(s, in, out, FanIn(in), FanIn(in)) }

// NewLinearWith declares a layer with the given initial values. A nil bias leaves the bias out.
func NewLinearWith(s Scope, in, out int, weight, bias Init) Linear {
	l := Linear{Weight: s.Parameter("weight", weight, out, in)}
	if bias != nil {
		l.Bias = s.Parameter("bias", bias, out)
	}
	return l
}

// Forward applies the layer to x of […, in].
func (l Linear) Forward(t *tensor.Tape, x *tensor.Tensor) *tensor.Tensor {
	return t.Linear(x, l.Weight, l.Bias)
}

// ForwardReLU is Forward and a ReLU, in one pass.
func (l Linear) ForwardReLU(t *tensor.Tape, x *tensor.Tensor) *tensor.Tensor {
	return t.LinearReLU(x, l.Weight, l.Bias)
}
