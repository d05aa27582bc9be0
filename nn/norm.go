package nn

import "github.com/curbench-go/curbench/tensor"

// BatchNorm normalises each channel, the last dimension, over all other dimensions.
type BatchNorm struct{ Weight, Bias, Mean, Variance *tensor.Tensor }

// NewBatchNorm declares a layer as torch.nn.BatchNorm1d and BatchNorm2d do.
func NewBatchNorm(s Scope, channels int) BatchNorm {
	return BatchNorm{
		Weight:   s.Parameter("weight", Fill(1), channels),
		Bias:     s.Parameter("bias", Fill(0), channels),
		Mean:     s.Buffer("running_mean", Fill(0), channels),
		Variance: s.Buffer("running_var", Fill(1), channels),
	}
}

// Forward applies the layer.
func (l BatchNorm) Forward(t *tensor.Tape, x *tensor.Tensor) *tensor.Tensor {
	return t.BatchNorm(x, l.Weight, l.Bias, l.Mean, l.Variance, false)
}

// ForwardReLU is Forward and a ReLU, in one pass.
func (l BatchNorm) ForwardReLU(t *tensor.Tape, x *tensor.Tensor) *tensor.Tensor {
	return t.BatchNorm(x, l.Weight, l.Bias, l.Mean, l.Variance, true)
}

// LayerNorm normalises each row.
type LayerNorm struct {
	Weight, Bias *tensor.Tensor
	Eps          float64
}

// NewLayerNorm declares a layer as torch.nn.LayerNorm does.
func NewLayerNorm(s Scope, width int, eps float64) LayerNorm {
	return LayerNorm{s.Parameter("weight", Fill(1), width), s.Parameter("bias", Fill(0), width), eps}
}

// Forward applies the layer.
func (l LayerNorm) Forward(t *tensor.Tape, x *tensor.Tensor) *tensor.Tensor {
	return t.LayerNorm(x, l.Weight, l.Bias, l.Eps)
}
