// Command smallloss is curbench with one more method.
package main

import (
	"slices"

	"github.com/curbench-go/curbench/cli"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/train"
)

// smallLoss ignores each batch's largest losses, and more of them as training goes on.
type smallLoss struct {
	Drop float64 `param:"drop" range:"[0,1)" help:"share of each batch that is ignored in the end"`
	Ramp int     `param:"ramp" range:"[1,)" scale:"epochs" help:"epochs until then"`
}

func (m *smallLoss) Weights(step *train.Step) []float64 {
	losses, drop := step.Losses(), m.Drop*min(float64(step.Run.Epoch())/float64(m.Ramp), 1)
	limit := slices.Sorted(slices.Values(losses))[int(float64(len(losses)-1)*(1-drop))]
	weights := make([]float64, len(losses))
	for i, loss := range losses {
		if loss <= limit {
			weights[i] = 1
		}
	}
	return weights
}

func main() {
	method.Register(method.Spec{
		Name: "small_loss", Summary: "ignore each batch's largest losses",
		New: func() any { return &smallLoss{Drop: 0.3, Ramp: 40} },
	})
	cli.Main()
}
