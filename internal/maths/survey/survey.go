// Package survey estimates a mean over a finite set, from a random sample that grows until a person stops.
// The values lie between 0 and 1.
package survey

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// z would give a 97.5% interval on a sample of a fixed size. Wilson's interval is narrowest where the sample
	// has strayed towards 0 or 1, so a person who stops when it looks narrow loses coverage, and is left with 95%.
	z = 2.24
	// Fewest is the smallest sample that gives an estimate, unless it is the whole set.
	Fewest = 10
)

// Estimate is a value with its 95% interval. Both are nil until they can be known.
type Estimate struct {
	Value *float64
	Range *[2]float64
}

func estimate(value, low, high float64) Estimate {
	return Estimate{&value, &[2]float64{min(low, value), max(high, value)}}
}

func (e Estimate) apply(f func(float64) float64) Estimate {
	if e.Value == nil {
		return e
	}
	return estimate(f(*e.Value), f(e.Range[0]), f(e.Range[1]))
}

// Within moves an estimate between bounds that are certain.
func (e Estimate) Within(low, high float64) Estimate {
	return e.apply(func(x float64) float64 { return min(max(x, low), high) })
}

// Between stretches an estimate, so that 0 becomes low and 1 becomes high.
func (e Estimate) Between(low, high float64) Estimate {
	return e.apply(func(x float64) float64 { return low + (high-low)*x })
}

// Stratum is a part of the set, with what was drawn from it.
type Stratum struct {
	Size int
	// Known values add up to Sum. An Unknown one was drawn too, but may be anything.
	Known, Unknown int
	Sum            float64
}

// Add takes a value that was drawn.
func (s *Stratum) Add(value float64) {
	s.Known++
	s.Sum += value
}

// wilson returns the score interval (Wilson, 1927) for a share p of n draws. left is the share of the set that
// was not drawn, which shrinks the variance.
func wilson(p, n, left float64) (low, high float64) {
	return lowerEnd(p, n, left), 1 - lowerEnd(1-p, n, left)
}

func lowerEnd(p, n, left float64) float64 {
	k := z * z * left / n
	low := (p + k/2 - math.Sqrt(k*p*(1-p)+k*k/4)) / (1 + k)
	// For a count of a few that lies too high, and Poisson's bound takes over (Brown, Cai and DasGupta, 2001).
	if count := p * n; count > 0.01 && count < 3.5 {
		poisson := distuv.Gamma{Alpha: count, Beta: n}.Quantile(0.025)
		low = min(low, p-(p-poisson)*math.Sqrt(left))
	}
	return max(low, 0)
}

// Mean weighs the strata by their sizes. Their intervals are joined by adding the squares of their distances
// from the estimate (Zou and Donner, 2008). The ends take all unknown values to be 0, or 1.
func Mean(strata ...Stratum) Estimate {
	var all Stratum
	for _, s := range strata {
		all = Stratum{all.Size + s.Size, all.Known + s.Known, all.Unknown + s.Unknown, all.Sum + s.Sum}
	}
	if all.Known == 0 || all.Known < Fewest && all.Known+all.Unknown < all.Size {
		return Estimate{}
	}
	var mean, low, high, below, above float64
	for _, s := range strata {
		weight, drawn := float64(s.Size)/float64(all.Size), float64(s.Known+s.Unknown)
		if s.Known == 0 {
			mean += weight * all.Sum / float64(all.Known)
			high += weight
			continue
		}
		left := 1 - drawn/float64(s.Size)
		least, most := s.Sum/drawn, (s.Sum+float64(s.Unknown))/drawn
		lowest, _ := wilson(least, drawn, left)
		_, highest := wilson(most, drawn, left)
		mean += weight * (s.Sum / float64(s.Known))
		low += weight * least
		high += weight * most
		below = math.Hypot(below, weight*(least-lowest))
		above = math.Hypot(above, weight*(highest-most))
	}
	return estimate(mean, low-below, high+above).Within(0, 1)
}

// Balanced returns the plain mean of the means of some classes, whose sizes are not known. Each has the values
// that were drawn from it, and one without any may have any mean. left is the share of the set whose values
// are not known.
func Balanced(classes []Stratum, left float64) Estimate {
	var known int
	var seen, sum, inverses float64
	for _, class := range classes {
		if class.Known > 0 {
			known += class.Known
			seen++
			sum += class.Sum / float64(class.Known)
			inverses += 1 / float64(class.Known)
		}
	}
	if known == 0 || known < Fewest && left > 0 {
		return Estimate{}
	}
	// So many draws of equal weight would vary as much (Kish, 1965).
	low, high := wilson(sum/seen, seen*seen/inverses, left)
	share := seen / float64(len(classes))
	return estimate(sum/seen, share*low, share*high+(1-share))
}
