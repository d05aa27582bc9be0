package recommend

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/setup"
)

// candidate is one way to train.
type candidate struct {
	config curbench.Config // but for the seed
	rate   float64         // the config's, or its recipe's
	runs   map[int64]*curbench.Result
	spent  float64 // the seconds of those runs
	// heldOut has, by seed, what each run on own data predicted.
	heldOut map[int64]*compare.HeldOut
	// failure is why it was dropped, if the run of failedSeed failed or was privileged.
	failure    error
	failedSeed int64
	// foreseen is the seconds of a run, going by one that was stopped. It is 0 if none was.
	foreseen float64
}

func newCandidate(config curbench.Config, recipeRate float64) *candidate {
	return &candidate{
		config:  config,
		rate:    cmp.Or(config.LearningRate, recipeRate),
		runs:    map[int64]*curbench.Result{},
		heldOut: map[int64]*compare.HeldOut{},
	}
}

func hasMethod(c *candidate) bool { return c.config.Method != "base" }

func (c *candidate) add(result *curbench.Result, heldOut *compare.HeldOut) {
	c.heldOut[result.Seed] = heldOut
	c.runs[result.Seed] = result
	c.spent += result.TrainSeconds + result.TeacherSeconds
}

func (c *candidate) score(seed int64) compare.Score {
	return compare.Score{Seed: seed, Value: c.runs[seed].Score, HeldOut: c.heldOut[seed]}
}

// seeds lists those of its finished runs, in order.
func (c *candidate) seeds() []int64 { return slices.Sorted(maps.Keys(c.runs)) }

// seconds returns the mean time of a run, with its teacher's or judge's. It is 0 if nothing is known.
func (c *candidate) seconds() float64 {
	if len(c.runs) == 0 {
		return c.foreseen
	}
	return c.spent / float64(len(c.runs))
}

// streak counts its runs from a seed on, up to the first that is missing.
func (c *candidate) streak(first int64) int {
	n := 0
	for c.runs[first+int64(n)] != nil {
		n++
	}
	return n
}

// valid returns its mean validation score over so many seeds, from the first on.
func (c *candidate) valid(first int64, seeds int) float64 {
	sum := 0.0
	for i := range seeds {
		sum += float64(c.runs[first+int64(i)].Valid)
	}
	return sum / float64(seeds)
}

// String is for people, and tells the candidates of a lineup apart. Journals know them by it.
func (c *candidate) String() string {
	config := c.config
	config.LearningRate = c.rate
	parts := []string{setup.NetName(config.Net, config.Freeze) + " with " + config.Method}
	parts = append(parts, setup.Assignments(config)...)
	for _, f := range option.Fields(&config) {
		if f.Tuned != "" && f.IsSet() {
			parts = append(parts, fmt.Sprintf(f.Tuned, f.Value()))
		}
	}
	return strings.Join(parts, ", ")
}
