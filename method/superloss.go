package method

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "superloss",
		Summary:  "SuperLoss: less weight the further a loss lies above the running mean",
		Revision: 1,
		New:      func() any { return &superLoss{Lambda: 1, Keep: 0.9} },
	})
}

// superLoss trusts an example less the further its loss lies above the running mean (Castells et al.,
// NeurIPS 2020). Its loss, mean((ℓ − τ)σ + λ·ln²σ), has the gradient of mean(σℓ), as σ is a constant.
type superLoss struct {
	Tau    float64 `param:"tau" range:"[0,)" help:"first threshold; 0 takes the first batch's mean loss"`
	Lambda float64 `param:"lam" range:"(0,)" help:"how strongly a weight is held to 1"`
	Keep   float64 `param:"fac" range:"[0,1]" help:"share of the threshold kept at each batch; 0 fixes the threshold"`

	started   bool
	threshold float64
}

func (m *superLoss) Weights(step *train.Step) []float64 {
	losses := step.Losses()
	tau := m.track(stat.Mean(losses, nil))
	weights := make([]float64, len(losses))
	for i, loss := range losses {
		beta := min((loss-tau)/m.Lambda, math.MaxFloat32)
		weights[i] = math.Exp(-lambertW(max(beta, -2/math.E) / 2))
	}
	return weights
}

func (m *superLoss) track(mean float64) float64 {
	if !m.started {
		m.started = true
		m.threshold = m.Tau
		if m.Tau == 0 {
			m.threshold = mean
		}
	}
	if m.Keep > 0 {
		m.threshold = m.Keep*m.threshold + (1-m.Keep)*mean
	}
	return m.threshold
}

// lambertW solves w·eʷ = x for w ≥ −1, by Halley's iteration.
func lambertW(x float64) float64 {
	w := math.Log1p(x)
	p := math.Sqrt(max(2*(math.E*x+1), 0))
	switch {
	case p < 1e-4:
		return -1 + p // at the branch point, where the iteration divides by zero
	case x < 0:
		w = -1 + p - p*p/3
	case w > 1:
		w -= math.Log(w)
	}
	change := 1.0
	for math.Abs(change) > 1e-9 {
		e := math.Exp(w)
		residual := w*e - x
		change = residual / (e*(w+1) - (w+2)*residual/(2*w+2))
		w -= change
	}
	return w
}
