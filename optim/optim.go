// Package optim provides SGD, Adam and AdamW, gradient clipping and the cosine schedule, as PyTorch
// defines them.
package optim

import (
	"math"
	"slices"

	"github.com/curbench-go/curbench/tensor"
)

// Kind names an update rule.
type Kind string

// The update rules. SGD has no momentum. Adam and AdamW have β = (0.9, 0.999) and ε = 1e-8.
const (
	SGD   Kind = "sgd"
	Adam  Kind = "adam"
	AdamW Kind = "adamw"
)

// Config is an optimiser's settings, but for the learning rate, which each step is given.
type Config struct {
	Kind Kind
	// WeightDecay is added to the gradient as an L2 penalty or, by AdamW, shrinks the weights directly.
	WeightDecay float64
	// Clip, unless 0, limits the joint norm of the gradients.
	Clip float64
}

// Optimizer updates parameters from their gradients.
type Optimizer struct {
	config  Config
	dev     *tensor.Device
	moments map[*tensor.Tensor]*tensor.Moments
}

// New returns an optimiser that has taken no step. It panics on an unknown kind.
func New(dev *tensor.Device, config Config) *Optimizer {
	if config.Kind != SGD && config.Kind != Adam && config.Kind != AdamW {
		panic("optim: unknown kind " + string(config.Kind))
	}
	return &Optimizer{config, dev, map[*tensor.Tensor]*tensor.Moments{}}
}

// Step updates params. It may change the gradients.
func (o *Optimizer) Step(params []*tensor.Tensor, g *tensor.Gradients, rate float64) {
	c := o.config
	if c.Clip > 0 {
		g.Clip(params, c.Clip)
	}
	if slices.ContainsFunc(params, isPaced) {
		for _, x := range params {
			if isPaced(x) {
				g.Descend([]*tensor.Tensor{x}, rate*x.Pace)
			}
		}
		params = slices.DeleteFunc(slices.Clone(params), isPaced)
	}
	if c.Kind != AdamW && c.WeightDecay > 0 {
		g.Penalize(params, c.WeightDecay)
		c.WeightDecay = 0
	}
	if c.Kind == SGD {
		g.Descend(params, rate)
		return
	}
	moments := make([]*tensor.Moments, len(params))
	for i, x := range params {
		moments[i] = o.Moments(x)
	}
	g.Adam(params, moments, rate, 0.9, 0.999, 1e-8, c.WeightDecay)
}

func isPaced(x *tensor.Tensor) bool { return x.Pace != 0 }

// Moments returns all that the optimiser remembers of a parameter, which for plain steps is nil.
func (o *Optimizer) Moments(x *tensor.Tensor) *tensor.Moments {
	if o.moments[x] == nil && o.config.Kind != SGD && !isPaced(x) {
		o.moments[x] = &tensor.Moments{Mean: o.dev.Zeros(x.Len()), Square: o.dev.Zeros(x.Len())}
	}
	return o.moments[x]
}

// Forget frees the moments of parameters that are no longer trained.
func (o *Optimizer) Forget(params ...*tensor.Tensor) {
	for _, x := range params {
		if m := o.moments[x]; m != nil {
			m.Mean.Free()
			m.Square.Free()
			delete(o.moments, x)
		}
	}
}

// Cosine returns the rate after done of total steps, on half a cosine wave from first to last.
func Cosine(first, last float64, done, total int) float64 {
	return last + (first-last)*(1+math.Cos(math.Pi*float64(done)/float64(total)))/2
}
