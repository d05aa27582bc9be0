package recommend

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/message/quantity"
)

const (
	// freshSeeds is how far the confirmation's seeds lie from the race's. Halving a thousand candidates
	// takes 33.
	freshSeeds = 100
	// mostPairs ends a confirmation whose runs are so cheap that they would fill the disk first.
	mostPairs = 200
)

// comparison is the two winners' test scores on the same seeds, and what they show.
type comparison struct {
	pair
	scores compare.Pair
	compare.Decision
}

func (c *contest) rule(p *pair) compare.Rule {
	_, challengers := c.brackets()
	choice := compare.Choice{Among: len(challengers), OnSameSet: c.withoutTest}
	for _, each := range challengers {
		choice.Seeds = max(choice.Seeds, each.streak(c.firstSeed))
	}
	return compare.Rule{Looks: compare.Budgeted, Ends: p.ends, Margin: c.margin, Choice: choice}
}

func (c *contest) judge(final *comparison) {
	final.Decision = c.rule(&final.pair).Decide(compare.Comparison{final.scores})[0]
}

// verdict has the answer's words for an unclear gain.
func (final *comparison) verdict() Verdict {
	switch {
	case final.Finding == compare.NoDifference:
		return Same
	case final.Finding != "":
		return Undecided
	}
	return Verdict(final.Verdict)
}

// goesOn reports whether another seed is wanted. A later call must get as far as the earlier ones,
// although their ends have left it a stricter test.
func (final *comparison) goesOn() bool {
	isAhead := func(end int) bool { return end > final.Seeds }
	return final.WantsSeeds() || compare.IsOpen(final.Finding) && slices.ContainsFunc(final.ends, isAhead)
}

// confirm adds seeds until the verdict is clear, or they cannot make it so, or the budget is spent.
func (c *contest) confirm() *comparison {
	final := &comparison{pair: *cmp.Or(c.chosen, &pair{})}
	c.judge(final)
	if final.base == nil || final.challenger == nil {
		return final
	}
	c.extend(final)
	c.log(fmt.Sprintf("confirming %v, against %v", final.challenger, final.base))
	enough := func() bool {
		if grew := c.extend(final); grew && (final.Seeds < 10 || final.Seeds%10 == 0) {
			c.log(fmt.Sprintf("%s: %+.1f points", quantity.Count(final.Seeds, "seed"), 100*final.Gain))
		}
		return !final.goesOn() || final.base.failure != nil || final.challenger.failure != nil
	}
	queue := trials([]*candidate{final.challenger, final.base}, c.firstSeed+freshSeeds, mostPairs)
	c.do(queue, c.budget-c.reserve(final.pair), enough)
	if enough() || c.halted() {
		return final
	}
	final.ends = c.rule(&final.pair).EndingAt(final.Seeds).Ends
	c.judge(final)
	c.chosen.ends = final.ends
	c.store()
	return final
}

// extend takes the seeds in their order, up to the last that is wanted or there, and reports whether
// it took any. Which runs happened to end first does not matter, nor how many more are stored.
func (c *contest) extend(final *comparison) (grew bool) {
	for final.goesOn() {
		seed := c.firstSeed + freshSeeds + int64(final.Seeds)
		if final.base.runs[seed] == nil || final.challenger.runs[seed] == nil {
			break
		}
		final.scores.Method = append(final.scores.Method, final.challenger.score(seed))
		final.scores.Rival = append(final.scores.Rival, final.base.score(seed))
		c.judge(final)
		grew = true
	}
	return grew
}

// moreSeconds returns about how much more budget would decide, or 0 if that is not known.
func (c *contest) moreSeconds(final *comparison) float64 {
	base, challenger := c.candidates[0], c.candidates[1]
	if final.base != nil && final.challenger != nil {
		base, challenger = final.base, final.challenger
	}
	pairSeconds := c.pairSeconds(base, challenger)
	if c.estimate(challenger) == 0 { // only base has shown its pace
		pairSeconds *= 2
	}
	pairs := final.Needed()
	if final.Seeds < 3 { // too few to show a spread
		pairs = usualPairs
	}
	if !pairs.Defined() || pairs > mostPairs || !final.WantsSeeds() {
		return 0
	}
	// The seed that was cut short is lost, and the last one ends with some jobs idle.
	needed := float64(int(pairs)-final.Seeds+1) * pairSeconds
	if final.hurried { // a much larger budget takes up the race again, with half of it or so
		return max(needed, 2*needed-c.budget)
	}
	return needed
}
