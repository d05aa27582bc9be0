package model

import (
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

func init() {
	Register(Spec{
		Name: "lenet", Domain: data.Vision, Mechanism: "convolution", Parameters: 62_006, CountedOn: "cifar10", Revision: 1,
		Plan: visionPlanner(84, newLeNet),
	})
}

// leNet is LeNet-5 (LeCun et al., 1998), with ReLU and max pooling.
type leNet struct {
	conv1, conv2 nn.Conv
	fc1, fc2     nn.Linear
}

func newLeNet(s nn.Scope, scale int) Body {
	return &leNet{
		nn.NewConv(s.Sub("conv1"), 3, 6, 5, scale, 0, true), nn.NewConv(s.Sub("conv2"), 6, 16, 5, 1, 0, true),
		nn.NewLinear(s.Sub("fc1"), 16*5*5, 120), nn.NewLinear(s.Sub("fc2"), 120, 84),
	}
}

func (n *leNet) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	h := n.conv1.ForwardPooled(t, images(t, batch))
	h = n.conv2.ForwardPooled(t, h)
	return n.fc2.ForwardReLU(t, n.fc1.ForwardReLU(t, t.Flatten(h)))
}
