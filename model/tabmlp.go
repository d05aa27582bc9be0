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
		Parameters: 131_074,
		CountedOn:  "100 inputs",
		Revision:   1,
		Plan:       planTabMLP,
	})
}

// tabMLP is a few perceptrons that vote. All read the inputs under a soft clip, as in RealMLP (Holzmüller et al.
// 2024), and each has a loss of its own, as in TabM (Gorishniy et al. 2025). All but the first also read steps in
// the numbers, which give them a tree's sharp edges. The first stays smooth, for the tables on which those mislead.
type tabMLP struct {
	steps   *steps // nil without numbers
	members []mlp
}

const (
	tabMembers = 3
	tabWidth   = 128
	tabDropout = 0.15
	// An input x becomes tabGain·tabClip·tanh(x/tabClip).
	tabClip, tabGain = 3.0, 1.5
)

func planTabMLP(_ context.Context, task Task) (*Plan, error) {
	plan, inputs, err := tabularPlan(task)
	if err != nil {
		return nil, err
	}
	set := task.Dataset.Examples.(*tabular.Set)
	numbers := set.Numbers()
	plan.Body = func(s nn.Scope) Body {
		n := tabMLP{steps: newSteps(s.Sub("steps"), inputs, numbers)}
		width := inputs
		for i := range tabMembers {
			n.members = append(n.members, mlp{
				fc1: nn.NewLinear(s.Sub("members", i, "fc1"), width, tabWidth),
				fc2: nn.NewLinear(s.Sub("members", i, "fc2"), tabWidth, tabWidth),
			})
			width = inputs + n.steps.count()
		}
		return n
	}
	plan.Head = Head{
		Name:    "head",
		Inputs:  tabMembers * tabWidth,
		Weight:  nn.FanIn(tabWidth),
		Bias:    nn.FanIn(tabWidth),
		Members: Members{Count: tabMembers, Shrink: 0.003},
	}
	plan.Recipe = Recipe{
		Optimizer: optim.Config{Kind: optim.AdamW, WeightDecay: 0.15},
		Rate:      5e-3,
		Decay:     true,
		ByBrier:   true,
		// A large table has its steps in fewer passes.
		Epochs: 10 * min(max(40_000/max(set.Len(), 1), 2), 6),
	}
	return plan, nil
}

func (n tabMLP) survey(load func(rows []int) data.Batch, rows, labels []int) {
	if n.steps != nil {
		n.steps.place(load, rows, labels)
	}
}

// Features has each member's side by side, scaled so that the head gives the mean of their logits.
func (n tabMLP) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	raw := vectors(t, batch)
	x := t.Affine(t.Tanh(t.Affine(raw, 1/tabClip, 0)), tabGain*tabClip, 0)
	features := []*tensor.Tensor{n.members[0].forward(t, x, tabDropout)}
	if n.steps != nil {
		x = t.Concat(1, x, n.steps.forward(t, raw))
	}
	for _, member := range n.members[1:] {
		features = append(features, member.forward(t, x, tabDropout))
	}
	return t.Affine(t.Concat(1, features...), 1.0/tabMembers, 0)
}
