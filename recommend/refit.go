package recommend

import (
	"errors"
	"fmt"

	"github.com/curbench-go/curbench"
)

// refitCost is a refit's time over a run's, with room to spare. It has a quarter more examples, and scores the
// first run again.
const refitCost = 2

// reserve returns the seconds that the confirmation leaves for the refit of either winner.
func (c *contest) reserve(p pair) float64 {
	if !c.refits {
		return 0
	}
	return refitCost * max(c.estimate(p.base), c.estimate(p.challenger))
}

// refit trains a candidate's finished run once more, on all labelled examples, unless that is stored.
func refit(c *contest, w *workers, use *candidate, seed int64) (*curbench.Result, error) {
	config := use.config
	config.Refit = true
	t := trial{candidate: newCandidate(config, use.rate), seed: seed}
	if stored := storedRun(t, w); !w.options.Rerun && stored.err == nil && checkUsable(stored.result) == nil {
		return stored.result, nil
	}
	stopAt := (1 + overrun) * c.budget
	ended := finish{err: errOutOfTime}
	if c.now()+use.seconds() < stopAt {
		c.log(fmt.Sprintf("training %v on all examples", use))
		c.start(t, stopAt)
		ended = c.wait()
		c.store()
	}
	if errors.Is(ended.err, errOutOfTime) {
		return nil, errors.New("the budget had no room for it")
	}
	if ended.err != nil {
		return nil, ended.err
	}
	return ended.result, checkUsable(ended.result)
}
