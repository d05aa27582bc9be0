// Package compare turns scores into a gain, an interval and a verdict. Reports, sweeps, recommend and
// the leaderboard hand it their scores as they are, and only print what it decides. So what counts as
// chance is known here alone: Comparison.evidence sums it up, and a Rule tests that sum.
//
// What a sample is too small for is NaN.
package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/curbench-go/curbench/metric"
)

// Undefined stands for a score that is missing.
var Undefined = metric.Value(math.NaN())

// Score is what one run reached on the examples that were held out.
type Score struct {
	Seed  int64
	Value metric.Value
	// HeldOut is nil unless the data is a user's own.
	HeldOut *HeldOut
}

// Series is the scores of runs that differ by their seed alone, by rising seed.
type Series []Score

// At returns the value that a seed has, which is undefined if it has not run.
func (s Series) At(seed int64) metric.Value {
	bySeed := func(score Score, seed int64) int { return cmp.Compare(score.Seed, seed) }
	if i, found := slices.BinarySearchFunc(s, seed, bySeed); found {
		return s[i].Value
	}
	return Undefined
}

// Sample sums up the values that are defined.
func (s Series) Sample() Sample {
	values := make([]float64, 0, len(s))
	for _, score := range s {
		if score.Value.Defined() {
			values = append(values, float64(score.Value))
		}
	}
	return Describe(values)
}

// Mean is that of the values that are defined.
func Mean(values []metric.Value) metric.Value {
	series := make(Series, len(values))
	for i, value := range values {
		series[i].Value = value
	}
	return metric.Value(series.Sample().Mean)
}

// OnCommonSeeds leaves of each series the seeds at which all are defined.
func OnCommonSeeds(all []Series) (common []Series) {
	someLack := func(score Score) bool {
		return slices.ContainsFunc(all, func(s Series) bool { return !s.At(score.Seed).Defined() })
	}
	for _, s := range all {
		common = append(common, slices.DeleteFunc(slices.Clone(s), someLack))
	}
	return common
}

// Pair is a method and what it is set against, on one task. Runs with one seed share their split.
type Pair struct {
	Method, Rival Series
	// Dataset tells, among several pairs, which share their examples.
	Dataset string
}

// Comparison is one gain to decide on: that of a pair, or the mean of several tasks' pairs.
type Comparison []Pair

// Gain returns the mean gain, for a choice that needs no verdict.
func (c Comparison) Gain() metric.Value { return metric.Value(c.gain().Mean) }

// gain averages over the tasks first. Two nets on one dataset share a seed's split and noise, so the
// tasks are not independent, and the seeds are. A seed counts only if all series have it. Where
// fewer than two do, the tasks' own gains give the mean, and there is no interval.
func (c Comparison) gain() Sample {
	if len(c) == 0 {
		return Describe(nil)
	}
	means := make(Series, len(c[0].Method))
	for i, score := range c[0].Method {
		for _, pair := range c {
			means[i].Value += pair.Method.At(score.Seed) - pair.Rival.At(score.Seed)
		}
		means[i].Value /= metric.Value(len(c))
	}
	gain := means.Sample()
	if gain.N < 2 && len(c) > 1 {
		gain.Mean = 0
		for _, pair := range c {
			gain.Mean += Comparison{pair}.gain().Mean / float64(len(c))
		}
	}
	return gain
}
