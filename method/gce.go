package method

import (
	"math"

	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "gce",
		Summary:  "generalised cross-entropy: a bounded loss, on which a wrong label pulls less",
		Baseline: true,
		Revision: 1,
		New:      func() any { return &gce{Q: 0.7} },
	})
}

// gce minimises mean((1 − p_y^q)/q) (Zhang and Sabuncu, NeurIPS 2018). That has the gradient of
// mean(wℓ), with the constant w = p_y^q = exp(−qℓ).
type gce struct {
	Q float64 `param:"q" range:"(0,1]" help:"near 0 the loss is the cross-entropy, and at 1 the absolute error"`
}

func (m *gce) Weights(step *train.Step) []float64 {
	weights := make([]float64, len(step.IDs))
	for i, loss := range step.Losses() {
		weights[i] = math.Exp(-m.Q * loss)
	}
	return weights
}
