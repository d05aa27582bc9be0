package model

import (
	"context"
	"math"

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
		Revision:   3,
		Plan:       planTabMLP,
	})
}

// tabMLP is two perceptrons that vote. Both read the inputs under a soft clip, as in RealMLP (Holzmüller et al.
// 2024), and each has a loss of its own, as in TabM (Gorishniy et al. 2025). One also reads steps in the numbers,
// which give it a tree's sharp edges. The other stays smooth, for the tables on which those mislead.
type tabMLP struct {
	tabRecipe
	steps           *steps // nil without numbers
	smooth, stepped mlp
}

const tabClip = 3.0 // standard deviations

// tabRecipe is what depends on a table's size.
type tabRecipe struct {
	width, epochs        int
	dropout, stepDropout float64
	shrink, decay, rate  float64
}

// tabRecipeFor takes the rows of all splits. A small table needs many passes, and much to keep the net from learning
// it by heart. A large one needs few, which leave no time for that, and so a narrower net without dropout does as
// well. More classes are more to learn.
func tabRecipeFor(rows, classes int) tabRecipe {
	const large = 8000
	if rows < large {
		return tabRecipe{
			width: 192, epochs: 10 * min(max(20_000/max(rows, 1), 2), 4),
			dropout: 0.2, stepDropout: 0.1, shrink: 0.004, decay: 0.12, rate: 5e-3,
		}
	}
	epochs := max(150_000/float64(rows), 9) * (1 + math.Log10(float64(max(classes, 2))/2))
	return tabRecipe{width: 128, epochs: min(int(math.Round(epochs)), 20), shrink: 0.001, decay: 0.05, rate: 0.01}
}

func planTabMLP(_ context.Context, task Task) (*Plan, error) {
	plan, inputs, err := tabularPlan(task)
	if err != nil {
		return nil, err
	}
	set := task.Dataset.Examples.(*tabular.Set)
	numbers := set.Numbers()
	r := tabRecipeFor(set.TrainedLen(), len(task.Dataset.Classes))
	plan.Body = func(s nn.Scope) Body {
		steps := newSteps(s.Sub("steps"), inputs, numbers)
		return tabMLP{
			tabRecipe: r,
			steps:     steps,
			smooth:    newMLP(s.Sub("smooth"), inputs, r.width),
			stepped:   newMLP(s.Sub("stepped"), inputs+steps.count(), r.width),
		}
	}
	plan.Head = Head{
		Name:    "head",
		Inputs:  2 * r.width,
		Weight:  nn.FanIn(r.width),
		Bias:    nn.FanIn(r.width),
		Members: Members{Count: 2, Shrink: r.shrink},
	}
	plan.Recipe = Recipe{
		Optimizer: optim.Config{Kind: optim.AdamW, WeightDecay: r.decay},
		Rate:      r.rate,
		Decay:     true,
		ByBrier:   true,
		Epochs:    r.epochs,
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
	smooth := n.smooth.forward(t, x, n.dropout)
	if n.steps != nil {
		x = t.Concat(1, x, t.Dropout(n.steps.forward(t, raw), n.stepDropout))
	}
	return t.Affine(t.Concat(1, smooth, n.stepped.forward(t, x, n.dropout)), 0.5, 0)
}
