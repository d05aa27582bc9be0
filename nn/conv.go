package nn

import "github.com/curbench-go/curbench/tensor"

// Conv is a convolution over images of [images, height, width, channels].
type Conv struct {
	Weight      *tensor.Tensor // [out, in, size, size]
	Bias        *tensor.Tensor // [out], or nil
	Stride, Pad int
}

// NewConv declares a layer as torch.nn.Conv2d does.
func NewConv(s Scope, in, out, size, stride, pad int, bias bool) Conv {
	init := FanIn(in * size * size)
	l := Conv{Weight: s.Parameter("weight", init, out, in, size, size), Stride: stride, Pad: pad}
	if bias {
		l.Bias = s.Parameter("bias", init, out)
	}
	return l
}

// Forward applies the layer.
func (l Conv) Forward(t *tensor.Tape, x *tensor.Tensor) *tensor.Tensor {
	return t.Conv(x, l.Weight, l.Bias, l.Stride, l.Pad, false)
}

// ForwardReLU is Forward and a ReLU, in one pass.
func (l Conv) ForwardReLU(t *tensor.Tape, x *tensor.Tensor) *tensor.Tensor {
	return t.Conv(x, l.Weight, l.Bias, l.Stride, l.Pad, true)
}

// ForwardPooled is ForwardReLU and a 2×2 max pooling.
func (l Conv) ForwardPooled(t *tensor.Tape, x *tensor.Tensor) *tensor.Tensor {
	return t.ConvPool(x, l.Weight, l.Bias, l.Stride, l.Pad)
}
