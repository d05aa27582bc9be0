package model

import (
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

func init() {
	Register(Spec{
		Name: "resnet18", Aliases: []string{"resnet-18"}, Domain: data.Vision, Mechanism: "convolution", Parameters: 11_173_962, CountedOn: "cifar10",
		Revision: 1,
		Plan: visionPlanner(512, func(s nn.Scope, scale int) Body {
			return newResNet(s, 3, scale, false, []int{2, 2, 2, 2})
		}),
	})
}

// resNet is that of He et al. (2016). Its Features is the form for small images, with no max pooling.
type resNet struct {
	stem   tensor.ConvNorm
	stages [4][]residualBlock
}

type residualBlock struct {
	branch   []tensor.ConvNorm
	shortcut *tensor.ConvNorm // nil where the shape stays
}

// newResNet takes the number of blocks in each stage.
func newResNet(root nn.Scope, stemSize, stemStride int, bottlenecks bool, depths []int) *resNet {
	n := &resNet{stem: newConvNorm(root.Sub("conv1"), root.Sub("bn1"), 3, 64, stemSize, stemStride)}
	in := 64
	for stage, depth := range depths {
		for i := range depth {
			stride := 1
			if stage > 0 && i == 0 {
				stride = 2
			}
			s := root.Sub(fmt.Sprint("layer", stage+1), i)
			block, out := newResidualBlock(s, bottlenecks, in, 64<<stage, stride)
			n.stages[stage] = append(n.stages[stage], block)
			in = out
		}
	}
	return n
}

func newResidualBlock(s nn.Scope, bottleneck bool, in, width, stride int) (b residualBlock, out int) {
	out = in
	add := func(channels, size, stride int) {
		number := len(b.branch) + 1
		conv, norm := s.Sub(fmt.Sprint("conv", number)), s.Sub(fmt.Sprint("bn", number))
		b.branch = append(b.branch, newConvNorm(conv, norm, out, channels, size, stride))
		out = channels
	}
	if bottleneck {
		add(width, 1, 1)
		add(width, 3, stride)
		add(4*width, 1, 1)
	} else {
		add(width, 3, stride)
		add(width, 3, 1)
	}
	if in != out {
		b.shortcut = new(newConvNorm(s.Sub("downsample", 0), s.Sub("downsample", 1), in, out, 1, stride))
	}
	return b, out
}

func newConvNorm(convScope, normScope nn.Scope, in, out, size, stride int) tensor.ConvNorm {
	conv := nn.NewConv(convScope, in, out, size, stride, size/2, false)
	norm := nn.NewBatchNorm(normScope, out)
	return tensor.ConvNorm{
		Weight: conv.Weight, Stride: conv.Stride, Pad: conv.Pad,
		Gamma: norm.Weight, Beta: norm.Bias, Mean: norm.Mean, Variance: norm.Variance,
	}
}

// Features does without Tape.ConvNorm. Its rounding in evaluation would change the weights of every
// method that chooses by the net's losses.
func (n *resNet) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	layer := func(x *tensor.Tensor, l tensor.ConvNorm, relu bool) *tensor.Tensor {
		x = t.Conv(x, l.Weight, nil, l.Stride, l.Pad, false)
		return t.BatchNorm(x, l.Gamma, l.Beta, l.Mean, l.Variance, relu)
	}
	h := layer(images(t, batch), n.stem, true)
	for _, b := range slices.Concat(n.stages[:]...) {
		branch := layer(layer(h, b.branch[0], true), b.branch[1], false)
		if b.shortcut != nil {
			h = layer(h, *b.shortcut, false)
		}
		h = t.AddReLU(h, branch)
	}
	return t.MeanPool(h)
}
