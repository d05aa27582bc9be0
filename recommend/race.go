package recommend

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/message/quantity"
)

// The race is successive halving (Karnin et al., ICML 2013) over seeds, with one bracket for base and
// one for the methods. It sees validation scores only. Every run has all its epochs, since a
// curriculum is often behind until it ends.

// mostEntrySeeds is how many seeds each candidate gets before any is dropped, where runs are cheap.
const mostEntrySeeds = 3

// usualPairs is how many seeds confirm a gain of about two standard deviations nearly always.
const usualPairs = 12

// race sets chosen.
func (c *contest) race() {
	c.open()
	limit := c.raceLimit()
	seeds, inTime := c.enter(limit)
	step := seeds
	bases, challengers := c.brackets()
	for len(bases) > 1 || len(challengers) > 1 {
		bases = c.betterHalf(bases, seeds)
		challengers = c.betterHalf(challengers, seeds)
		var left []*candidate
		for _, bracket := range [][]*candidate{bases, challengers} {
			if len(bracket) > 1 {
				left = append(left, bracket...)
			}
		}
		round := trials(left, c.firstSeed, seeds+step)
		if len(left) == 0 || !c.fits(round, limit) {
			inTime = inTime && len(left) == 0
			continue
		}
		seeds += step
		c.log(fmt.Sprintf("racing the best %d on %d seeds", len(left), seeds))
		inTime = c.do(round, limit, nil) && inTime
	}
	if c.halted() {
		return
	}
	earlier := c.chosen
	c.chosen = &pair{budget: c.budget, hurried: !inTime}
	if len(bases) > 0 && bases[0].failure == nil {
		c.chosen.base = bases[0]
	}
	if len(challengers) > 0 && challengers[0].failure == nil {
		c.chosen.challenger = challengers[0]
	}
	if earlier != nil && earlier.base == c.chosen.base && earlier.challenger == c.chosen.challenger {
		c.chosen.ends = earlier.ends
	}
	c.store()
}

// open gives each side one run, with the whole budget if need be. A frozen net's features are computed
// in them.
func (c *contest) open() {
	queue := trials(c.candidates, c.firstSeed, 1)
	first := min(max(c.jobs, 2), len(queue))
	bothRan := func() bool {
		bases, challengers := c.brackets()
		return len(bases) > 0 && len(challengers) > 0
	}
	if !bothRan() {
		c.log("racing " + quantity.Count(len(c.candidates), "candidate") + " on validation scores, as far as time allows")
		c.do(queue[:first], c.budget, nil)
	}
	c.do(trials(c.candidates, c.firstSeed, 1), c.budget, bothRan) // in place of those that failed
	if c.raceStart == 0 && bothRan() {
		c.raceStart = c.now()
	}
}

// raceLimit returns the time at which the race must end. The confirmation keeps a third of what the
// opening left or, where runs are dear, up to three quarters.
func (c *contest) raceLimit() float64 {
	bases, challengers := c.brackets()
	if len(bases) == 0 || len(challengers) == 0 {
		return 0
	}
	rest := c.budget - c.raceStart
	needed := usualPairs * c.pairSeconds(bases[0], challengers[0])
	return c.budget - min(max(needed, rest/3), rest*3/4)
}

// pairSeconds estimates the time that one more seed of a confirmation takes.
func (c *contest) pairSeconds(base, challenger *candidate) float64 {
	return (c.estimate(base) + c.estimate(challenger)) / float64(c.jobs)
}

// enter gives as many candidates their first seed as there is time for, and then more seeds to all.
// One that never enters cannot win, so the first seeds may take most of the race, and the others only half.
func (c *contest) enter(end float64) (seeds int, inTime bool) {
	const firstShare = 0.8
	length := end - c.raceStart
	if !c.do(trials(c.candidates, c.firstSeed, 1), c.raceStart+firstShare*length, nil) {
		return 1, false
	}
	limit := c.raceStart + length/2
	for seeds = 1; seeds < mostEntrySeeds; seeds++ {
		round := trials(c.candidates, c.firstSeed, seeds+1)
		if !c.fits(round, limit) || !c.do(round, limit, nil) {
			return seeds, false
		}
	}
	return seeds, true
}

func (c *contest) fits(round []trial, limit float64) bool {
	needed := c.duration(round)
	return needed == 0 || c.now()+needed < limit
}

// brackets returns the candidates that have entered, without a method and with one.
func (c *contest) brackets() (bases, challengers []*candidate) {
	for _, each := range c.candidates {
		switch {
		case each.failure != nil || each.runs[c.firstSeed] == nil:
		case hasMethod(each):
			challengers = append(challengers, each)
		default:
			bases = append(bases, each)
		}
	}
	return bases, challengers
}

// betterHalf ranks a bracket on the seeds that all of it has, up to so many. A tie goes to the one that
// was ahead. Where the validation labels have real mistakes, amend comes first.
func (c *contest) betterHalf(bracket []*candidate, seeds int) []*candidate {
	bracket = slices.DeleteFunc(slices.Clone(bracket), func(each *candidate) bool { return each.failure != nil })
	for _, each := range bracket {
		seeds = min(seeds, each.streak(c.firstSeed))
	}
	standing := func(each *candidate) float64 {
		if c.validErrs && amends(each.config.Method) { // those labels would rank it by the mistakes that it repeats
			return each.valid(c.firstSeed, seeds) + 2
		}
		return each.valid(c.firstSeed, seeds)
	}
	slices.SortStableFunc(bracket, func(a, b *candidate) int { return cmp.Compare(standing(b), standing(a)) })
	return bracket[:(len(bracket)+1)/2]
}
