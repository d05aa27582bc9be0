package model

import (
	"fmt"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

func init() {
	Register(Spec{
		Name: "resnet18", Aliases: []string{"resnet-18"}, Domain: data.Vision, Mechanism: "convolution", Parameters: 11_173_962, CountedOn: "cifar10",
		Revision: 1, Plan: visionPlanner(512, newResNet),
	})
}

// resNet is ResNet-18 (He et al., 2016) in its form for small images: a 3×3 stem, and no max pooling.
type resNet struct {
	stem   nn.Conv
	norm   nn.BatchNorm
	blocks []basicBlock
}

type basicBlock struct {
	conv1, conv2, shortcut     nn.Conv // shortcut is unset where the shape stays
	norm1, norm2, shortcutNorm nn.BatchNorm
}

func newResNet(s nn.Scope, scale int) Body {
	n := &resNet{stem: nn.NewConv(s.Sub("conv1"), 3, 64, 3, scale, 1, false), norm: nn.NewBatchNorm(s.Sub("bn1"), 64)}
	in := 64
	for i, out := range []int{64, 64, 128, 128, 256, 256, 512, 512} {
		s, stride := s.Sub(fmt.Sprint("layer", i/2+1), i%2), out/in
		b := basicBlock{
			conv1: nn.NewConv(s.Sub("conv1"), in, out, 3, stride, 1, false), norm1: nn.NewBatchNorm(s.Sub("bn1"), out),
			conv2: nn.NewConv(s.Sub("conv2"), out, out, 3, 1, 1, false), norm2: nn.NewBatchNorm(s.Sub("bn2"), out),
		}
		if in != out {
			b.shortcut, b.shortcutNorm = nn.NewConv(s.Sub("downsample", 0), in, out, 1, stride, 0, false), nn.NewBatchNorm(s.Sub("downsample", 1), out)
		}
		n.blocks, in = append(n.blocks, b), out
	}
	return n
}

func (n *resNet) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	h := n.norm.ForwardReLU(t, n.stem.Forward(t, images(t, batch)))
	for _, b := range n.blocks {
		branch := b.norm1.ForwardReLU(t, b.conv1.Forward(t, h))
		branch = b.norm2.Forward(t, b.conv2.Forward(t, branch))
		if b.shortcut.Weight != nil {
			h = b.shortcutNorm.Forward(t, b.shortcut.Forward(t, h))
		}
		h = t.AddReLU(h, branch)
	}
	return t.MeanPool(h)
}
