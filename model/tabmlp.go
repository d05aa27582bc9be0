package model

import (
	"context"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

func init() {
	Register(Spec{
		Name:       "tabmlp",
		Domain:     data.Tabular,
		Mechanism:  "perceptrons",
		Parameters: 145_154,
		CountedOn:  "100 inputs",
		Revision:   2,
		Plan:       planTabMLP,
	})
}

// tabMLP is two perceptrons that vote. Both read the inputs under a soft clip, as in RealMLP (Holzmüller et al.
// 2024), and each has a loss of its own, as in TabM (Gorishniy et al. 2025). One also reads steps in the numbers,
// which give it a tree's sharp edges. The other stays smooth, for the tables on which those mislead.
type tabMLP struct {
	steps           *steps // nil without numbers
	smooth, stepped mlp
}

const (
	tabWidth   = 192
	tabDropout = 0.2
	tabClip    = 3.0 // standard deviations
)

func planTabMLP(_ context.Context, task Task) (*Plan, error) {
	plan, inputs, err := tabularPlan(task)
	if err != nil {
		return nil, err
	}
	set := task.Dataset.Examples.(*tabular.Set)
	numbers := set.Numbers()
	plan.Body = func(s nn.Scope) Body {
		steps := newSteps(s.Sub("steps"), inputs, numbers)
		return tabMLP{
			steps:   steps,
			smooth:  newMLP(s.Sub("smooth"), inputs, tabWidth),
			stepped: newMLP(s.Sub("stepped"), inputs+steps.count(), tabWidth),
		}
	}
	plan.Head = Head{
		Name:    "head",
		Inputs:  2 * tabWidth,
		Weight:  nn.FanIn(tabWidth),
		Bias:    nn.FanIn(tabWidth),
		Members: Members{Count: 2, Shrink: 0.004},
	}
	plan.Recipe = Recipe{
		Optimizer: optim.Config{Kind: optim.AdamW, WeightDecay: 0.12},
		Rate:      5e-3,
		Decay:     true,
		ByBrier:   true,
		// A large table makes enough updates in fewer passes.
		Epochs: 10 * min(max(20_000/max(set.Len(), 1), 2), 4),
	}
	return plan, nil
}

func (n tabMLP) survey(load func(rows []int) data.Batch, rows, labels []int) {
	if n.steps != nil {
		n.steps.place(load, rows, labels)
	}
}

// Features has both members' side by side, halved so that the head gives the mean of their logits.
func (n tabMLP) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	raw := vectors(t, batch)
	x := t.Affine(t.Tanh(t.Affine(raw, 1/tabClip, 0)), tabClip, 0)
	smooth := n.smooth.forward(t, x, tabDropout)
	if n.steps != nil {
		x = t.Concat(1, x, n.steps.forward(t, raw))
	}
	return t.Affine(t.Concat(1, smooth, n.stepped.forward(t, x, tabDropout)), 0.5, 0)
}
