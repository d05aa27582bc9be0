package recommend

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/compare"
)

// trial is one run of a candidate.
type trial struct {
	*candidate
	seed int64
}

// finish is how a trial ended.
type finish struct {
	trial
	result  *curbench.Result
	heldOut *compare.HeldOut
	err     error
	// whole is the seconds that all of it would take, if it ran out of time and had shown its pace.
	whole float64
}

// track is where trials run. Times are seconds of the budget. The tests have one that only simulates.
type track interface {
	now() float64
	// start begins a trial, which ends with errOutOfTime if it is still running at a time.
	start(t trial, stopAt float64)
	// wait returns the next trial to end.
	wait() finish
	// interrupted reports whether the user has stopped the whole.
	interrupted() bool
	log(message string)
}

// errOutOfTime ends work that the budget has no room for. A run goes on from there when it is started again.
var errOutOfTime = errors.New("out of time")

// overrun is the share of the budget by which a run that should have ended in time may be late.
const overrun = 0.02

// contest is the candidates and all that is known of them.
type contest struct {
	track
	candidates []*candidate
	jobs       int
	budget     float64
	margin     float64
	firstSeed  int64
	// withoutTest says that the scores are those of the validation set.
	withoutTest bool
	// These say that the labels of a held-out set have real mistakes.
	validErrs, testErrs bool
	// refits says that the run which is handed over is trained again, on all examples.
	refits bool

	// raceStart is the time at which the first runs had ended, and 0 until then.
	raceStart float64
	// chosen is nil until a race has ended.
	chosen *pair
	// save, unless nil, stores all this.
	save func() error
	// fault is the first failure to read or write, which is no candidate's. It ends the call.
	fault error
}

// pair is the two winners of a race.
type pair struct {
	base, challenger *candidate
	// budget is that which the race had, and hurried says that it would have used more.
	budget  float64
	hurried bool
	// ends holds the number of seeds that had confirmed these two at the end of each budget.
	ends []int
}

// decide returns the winners, as far as they are confirmed. Either is nil if no run of its side ended in time.
func (c *contest) decide() (*comparison, error) {
	c.retry()
	for {
		if !c.choiceStands() {
			c.race()
		}
		final := c.confirm()
		switch {
		case c.fault != nil:
			return nil, c.fault
		case c.interrupted():
			return final, nil
		case final.base == nil || final.challenger == nil:
			return final, c.whyNone(final.base != nil)
		case final.base.failure == nil && final.challenger.failure == nil:
			return final, nil
		}
	}
}

// retry gives those that an earlier call dropped the run that failed again, since the cause may have
// passed. If one comes through, the race is open again.
func (c *contest) retry() {
	for _, each := range c.candidates {
		why := each.failure
		if why == nil {
			continue
		}
		each.failure = nil
		c.do([]trial{{each, each.failedSeed}}, c.budget, nil)
		if each.runs[each.failedSeed] == nil {
			each.failure = cmp.Or(each.failure, why)
		} else if c.chosen != nil {
			c.chosen.hurried, c.chosen.budget = true, 0
			c.raceStart = c.now()
		}
	}
}

// halted reports whether the call is ending early, so that what is missing says nothing.
func (c *contest) halted() bool { return c.interrupted() || c.fault != nil }

// choiceStands reports whether an earlier race has winners that more time would not change.
func (c *contest) choiceStands() bool {
	p := c.chosen
	if p == nil || p.base == nil || p.challenger == nil {
		return false
	}
	if p.base.failure != nil || p.challenger.failure != nil {
		return false
	}
	return !p.hurried || c.budget <= p.budget || c.raceLimit() <= c.now()
}

// whyNone returns the first failure on one side, unless time is all that a candidate there lacked.
func (c *contest) whyNone(withMethod bool) error {
	var first *candidate
	for _, each := range c.candidates {
		if hasMethod(each) != withMethod {
			continue
		}
		if each.failure == nil {
			return nil
		}
		if first == nil {
			first = each
		}
	}
	return fmt.Errorf("%v: %w", first, first.failure)
}

// do makes the missing runs of a queue, in order. It starts none that would end after a time, and
// none once enough, which may be nil, reports true. It returns whether the time sufficed.
func (c *contest) do(queue []trial, limit float64, enough func() bool) (inTime bool) {
	inTime = true
	running := 0
	for {
		for len(queue) > 0 && settled(queue[0]) {
			queue = queue[1:]
		}
		wanted := (enough == nil || !enough()) && !c.halted()
		if wanted && len(queue) > 0 && running < c.jobs {
			if c.now()+c.estimate(queue[0].candidate) >= limit {
				queue, inTime = nil, false
				continue
			}
			c.start(queue[0], limit+overrun*c.budget)
			queue = queue[1:]
			running++
			continue
		}
		if running == 0 {
			return inTime
		}
		ended := c.wait()
		running--
		if errors.Is(ended.err, errOutOfTime) {
			inTime = false
		}
		c.record(ended)
	}
}

// settled reports whether there is no reason to run a trial.
func settled(t trial) bool { return t.runs[t.seed] != nil || t.failure != nil }

func (c *contest) record(ended finish) {
	switch r := ended.result; {
	case errors.Is(ended.err, errOutOfTime):
		ended.foreseen = max(ended.foreseen, ended.whole)
	case ended.err != nil && c.interrupted():
	case isOfStorage(ended.err):
		c.fault = cmp.Or(c.fault, fmt.Errorf("%v: %w; once that is mended, the same command goes on", ended.candidate, ended.err))
	case ended.err != nil:
		c.drop(ended.trial, ended.err)
	case r.Privileged:
		c.drop(ended.trial, errors.New(privileged))
	case !r.Valid.Defined() || !r.Score.Defined():
		c.drop(ended.trial, fmt.Errorf("its %s is undefined with the seed %d", r.Metric, ended.seed))
	default:
		ended.add(r, ended.heldOut)
	}
	c.store()
}

const privileged = "it is privileged: it uses labels or a noise rate that base is not given"

func (c *contest) drop(failed trial, why error) {
	if failed.failure == nil {
		failed.failure, failed.failedSeed = why, failed.seed
		c.log(fmt.Sprintf("dropped %v: %v", failed.candidate, why))
	}
}

func (c *contest) store() {
	if c.save != nil && c.fault == nil {
		c.fault = c.save()
	}
}

// estimate returns the seconds of a candidate's run: by its own runs, or by those of the nearest candidate.
func (c *contest) estimate(wanted *candidate) float64 {
	const methodCost = 1.5 // against base, for a method that has not run yet
	if len(wanted.runs) > 0 {
		return wanted.seconds()
	}
	seconds, nearest := 0.0, -1
	for _, other := range c.candidates {
		if len(other.runs) == 0 {
			continue
		}
		nearness, factor := 0, 1.0
		if other.config.Net == wanted.config.Net {
			nearness += 2
		}
		if other.config.Method == wanted.config.Method {
			nearness++
		} else if hasMethod(wanted) {
			factor = methodCost
		}
		if nearness > nearest {
			seconds, nearest = factor*other.seconds(), nearness
		}
	}
	return max(seconds, wanted.foreseen)
}

// duration estimates the time that the missing runs of a queue take, side by side.
func (c *contest) duration(queue []trial) float64 {
	ends := make([]float64, c.jobs)
	for _, t := range queue {
		if !settled(t) {
			ends[slices.Index(ends, slices.Min(ends))] += c.estimate(t.candidate)
		}
	}
	return slices.Max(ends)
}

// trials gives each candidate so many seeds from one on, seed by seed.
func trials(candidates []*candidate, first int64, seeds int) (queue []trial) {
	for i := range seeds {
		for _, each := range candidates {
			queue = append(queue, trial{candidate: each, seed: first + int64(i)})
		}
	}
	return queue
}
