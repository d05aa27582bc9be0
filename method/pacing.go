package method

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/maths/lists"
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
	stepwise

	rankedBy   []float64 // the difficulties, by id
	thresholds thresholds
	weights    []float64 // by id; nil for hard
}

var defaultPacing = pacing{
	GrowEpochs: 100,
	GrowFn:     "linear",
	WeightFn:   "hard",
	ranking:    easyFirst,
	stepwise:   byEpoch,
}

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

// rate returns the share after so many epochs.
func (p *pacing) rate(epochs float64) float64 {
	r0 := p.StartRate
	t := min(epochs/float64(p.GrowEpochs), 1)
	name, power := function(p.GrowFn)
	switch name {
	case "geom":
		return math.Pow(r0, 1-t)
	case "root":
		start := math.Pow(r0, power)
		return math.Pow(start+(1-start)*t, 1/power)
	}
	return r0 + (1-r0)*t
}

// pace returns the epoch's examples, and calls difficulty only if it needs it.
func (p *pacing) pace(run *train.Run, difficulty func() []float64) []int {
	if p.growsWithin(run) {
		p.rank(run, seededOrder(run), difficulty)
		return run.All()
	}
	run.KeepBatches()
	k := ceil(run.Size(), p.rate(float64(run.Epoch())))
	switch {
	case p.WeightFn != "hard":
		p.rank(run, seededOrder(run), difficulty)
		p.weigh(run, p.ranked, k)
	case k < run.Size():
		return p.first(run, k, difficulty)
	}
	return run.All()
}

// growsWithin reports whether the share changes during the epoch.
func (p *pacing) growsWithin(run *train.Run) bool {
	return p.byStep() && p.rate(float64(run.Epoch()-1)) < 1
}

// rank makes some examples those that the share is of.
func (p *pacing) rank(run *train.Run, ids []int, difficulty func() []float64) {
	if p.Order != "random" {
		p.rankedBy = difficulty()
	}
	p.sort(run, ids, func() []float64 { return p.rankedBy })
	p.setRanked(run, ids)
	p.thresholds = newThresholds(run)
}

// SelectBatch is called only while the share grows by step.
func (p *pacing) SelectBatch(run *train.Run, offered []int) []int {
	k := ceil(len(p.ranked), p.rate(epochsDone(run)))
	if p.WeightFn == "hard" {
		return p.admit(run, offered, k)
	}
	p.weigh(run, offered, k)
	return offered
}

func (p *pacing) Weights(step *train.Step) []float64 {
	if p.weights == nil {
		return nil
	}
	return lists.Pick(p.weights, step.IDs)
}
