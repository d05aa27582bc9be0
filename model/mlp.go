package model

import (
	"context"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

func init() {
	Register(Spec{
		Name:       "mlp",
		Domain:     data.Tabular,
		Mechanism:  "perceptron",
		Parameters: 92_162,
		CountedOn:  "100 inputs",
		Revision:   1,
		Plan:       planMLP,
	})
}

// mlp is a perceptron with two hidden layers, each with ReLU and dropout.
type mlp struct{ fc1, fc2 nn.Linear }

const (
	mlpWidth   = 256
	mlpDropout = 0.1
)

func planMLP(_ context.Context, task Task) (*Plan, error) {
	plan, inputs, err := tabularPlan(task)
	if err != nil {
		return nil, err
	}
	plan.Body = func(s nn.Scope) Body { return newMLP(s, inputs, mlpWidth) }
	plan.Head = Head{Name: "head", Inputs: mlpWidth}
	plan.Recipe = Recipe{
		Optimizer: optim.Config{Kind: optim.AdamW, WeightDecay: 0.01},
		Rate:      3e-3,
		FinalRate: 1e-5,
		Epochs:    50,
	}
	return plan, nil
}

func newMLP(s nn.Scope, inputs, width int) mlp {
	return mlp{fc1: nn.NewLinear(s.Sub("fc1"), inputs, width), fc2: nn.NewLinear(s.Sub("fc2"), width, width)}
}

func (n mlp) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	return n.forward(t, vectors(t, batch), mlpDropout)
}

func (n mlp) forward(t *tensor.Tape, x *tensor.Tensor, dropout float64) *tensor.Tensor {
	h := t.Dropout(n.fc1.ForwardReLU(t, x), dropout)
	return t.Dropout(n.fc2.ForwardReLU(t, h), dropout)
}
