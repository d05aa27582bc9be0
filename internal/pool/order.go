package pool

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/curbench-go/curbench/internal/setup"
)

// Each hires workers for some checked configs, gives each config to one, and waits for them all. Once
// the context has ended, no more work starts.
//
// A run waits for its teacher and for a copy of itself, and a control for its method, and a refit for its
// first run. All are ahead of it, so none waits for ever.
func (p *Pool) Each(ctx context.Context, configs []setup.Config, work func(Worker, setup.Config)) {
	var all sync.WaitGroup
	ends := map[string]chan struct{}{}
	for _, c := range inOrder(configs, p.Hire(configs)) {
		var after []chan struct{}
		for _, needed := range awaited(c) {
			if end, ahead := ends[setup.Key(needed)]; ahead {
				after = append(after, end)
			}
		}
		end := make(chan struct{})
		ends[setup.Key(c)] = end
		all.Add(1)
		p.Go(func(w Worker) {
			defer all.Done()
			defer close(end)
			for _, earlier := range after {
				<-earlier
			}
			if ctx.Err() == nil {
				work(w, c)
			}
		})
	}
	all.Wait()
}

func awaited(c setup.Config) []setup.Config {
	controlled := c
	controlled.Control, controlled.Refit = false, false
	if teacher, ok := c.Teacher(); ok {
		return []setup.Config{c, controlled, teacher}
	}
	return []setup.Config{c, controlled}
}

// inOrder puts base's runs first, since they are the teachers, and controls and refits last. With one job it goes
// seed by seed, so that a machine whose speed drifts does not skew every method's time against
// base's.
func inOrder(configs []setup.Config, jobs int) []setup.Config {
	rank := func(c setup.Config) int {
		switch {
		case c.Refit && c.Method == "base":
			return 2
		case c.Refit:
			return 3
		case c.Method == "base":
			return 0
		case c.Control:
			return 2
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(configs), func(a, b setup.Config) int {
		baseFirst := cmp.Compare(rank(a), rank(b))
		if jobs == 1 {
			return cmp.Or(cmp.Compare(a.Seed, b.Seed), baseFirst)
		}
		return baseFirst
	})
}
