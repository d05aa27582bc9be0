package method

import (
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "lre",
		Summary:  "learning to reweight: weight by how much an example helps held-out ones",
		Needs:    []Need{NeedsNet},
		Cuts:     true,
		Revision: 1,
		New:      func() any { return &lre{defaultMeta} },
	})
}

// lre minimises Σwℓ with wᵢ = max(sᵢ, 0)/Σ max(s, 0) (Ren et al., ICML 2018).
type lre struct{ meta }

func (m *lre) Loss(step *train.Step) *tensor.Tensor {
	weights := m.alignment(step, nil)
	for i, s := range weights {
		weights[i] = max(s, 0)
	}
	// Σwℓ is the weighted mean once the weights have a mean of 1, as they have in the record.
	if !toMeanOne(weights) {
		return nil
	}
	return step.WeightedMean(weights)
}
