package method

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// pacing trains on a growing share of the easiest examples. The methods that embed it differ only in
// where the difficulties come from.
type pacing struct {
	StartRate  float64 `param:"start_rate,start_ratio" range:"[0,1]" help:"share of the examples to start from"`
	GrowEpochs int     `param:"grow_epochs" range:"[1,)" scale:"epochs" help:"epoch at which the share reaches 1"`
	GrowFn     string  `param:"grow_fn" choices:"linear geom root-P" help:"how the share grows"`
	WeightFn   string  `param:"weight_fn" choices:"hard linear logarithmic logistic polynomial-T" help:"hard selects; the others weigh all examples"`
	ranking

	weights []float64 // of the current epoch, by id; nil for hard
}

var defaultPacing = pacing{GrowEpochs: 100, GrowFn: "linear", WeightFn: "hard", ranking: easyFirst}

// function splits "root-2" into its name and number.
func function(choice string) (string, float64) {
	name, text, _ := strings.Cut(choice, "-")
	number, _ := strconv.ParseFloat(text, 64)
	return name, number
}

func (p *pacing) Check() error {
	grow, power := function(p.GrowFn)
	weight, t := function(p.WeightFn)
	switch {
	case grow == "geom" && p.StartRate == 0:
		return errors.New("grow_fn=geom needs a start_rate above 0")
	case grow == "root" && power <= 0:
		return errors.New("grow_fn=root-P needs a P above 0")
	case weight == "polynomial" && t <= 1:
		return errors.New("weight_fn=polynomial-T needs a T above 1")
	case weight != "hard" && p.Order != "easy":
		return errors.New("a weight_fn other than hard needs order=easy")
	}
	return nil
}

func (p *pacing) rate(epoch int) float64 {
	r0, t := p.StartRate, min(float64(epoch)/float64(p.GrowEpochs), 1)
	switch name, power := function(p.GrowFn); name {
	case "geom":
		return math.Pow(r0, 1-t)
	case "root":
		return math.Pow(math.Pow(r0, power)+(1-math.Pow(r0, power))*t, 1/power)
	}
	return r0 + (1-r0)*t
}

// pace returns the epoch's examples, and calls difficulty only if it needs it.
func (p *pacing) pace(run *train.Run, difficulty func() []float64) []int {
	k := ceil(run.Size(), p.rate(run.Epoch()))
	if p.WeightFn == "hard" {
		if k >= run.Size() {
			return run.All()
		}
		return p.first(run, k, difficulty)
	}

	difficulty = sync.OnceValue(difficulty)
	selected, losses, labels := p.first(run, k, difficulty), difficulty(), run.Labels()
	// λ is the largest selected loss: of all examples or, when balanced, of each class.
	group := func(id int) int {
		if p.Balanced {
			return labels[id]
		}
		return 0
	}
	lambda, anyBelow := make([]float64, run.Classes()), make([]bool, run.Classes())
	for _, id := range selected {
		lambda[group(id)] = max(lambda[group(id)], losses[id])
	}
	p.weights = make([]float64, run.Size())
	for id, loss := range losses {
		anyBelow[group(id)] = anyBelow[group(id)] || loss < lambda[group(id)]
	}
	for id, loss := range losses {
		if anyBelow[group(id)] {
			p.weights[id] = p.weight(loss, lambda[group(id)])
		}
	}
	for _, id := range selected {
		if !anyBelow[group(id)] {
			p.weights[id] = 1
		}
	}
	return run.All()
}

func (p *pacing) weight(loss, lambda float64) float64 {
	name, t := function(p.WeightFn)
	switch {
	case name == "logistic":
		return (1 + math.Exp(-lambda)) / (1 + math.Exp(loss-lambda))
	case loss >= lambda:
		return 0
	case name == "linear":
		return 1 - loss/lambda
	case name == "polynomial":
		return math.Pow(1-loss/lambda, 1/(t-1))
	case lambda >= 1:
		// log(ℓ + 1 − λ)/log(1 − λ) after both are divided by λ + 1.
		return 1 - math.Log1p(loss)/math.Log1p(lambda)
	}
	return math.Log1p(loss-lambda) / math.Log1p(-lambda)
}

func (p *pacing) Loss(step *train.Step) *tensor.Tensor {
	if p.weights == nil {
		return step.Mean()
	}
	return step.WeightedMean(pick(p.weights, step.IDs))
}
