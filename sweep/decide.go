package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/report"
)

// Goal says when a sweep has decided.
type Goal struct {
	// Options.Against must be one of the plan's methods.
	report.Options
	// MaxSeeds is the most seeds that a verdict gets, with the plan's own. Its default is 30.
	MaxSeeds int
}

// Check returns the goal with its defaults, if a plan can have it.
func (g Goal) Check(p *Plan) (Goal, error) {
	var err error
	if g.Options, err = g.Options.Check(); err != nil {
		return g, err
	}
	g.MaxSeeds = cmp.Or(g.MaxSeeds, 30)
	if g.MaxSeeds < 0 || g.MaxSeeds > mostSeeds {
		return g, usage.Errorf("the most seeds must be from 1 to %d, not %d", mostSeeds, g.MaxSeeds)
	}
	isRival := func(c curbench.Config) bool { return c.Method == g.Against }
	if g.Against != "base" && !slices.ContainsFunc(p.Runs, isRival) { // a shard may have no base
		return g, usage.Errorf("%s is not among the sweep's methods, so none can be tested against it", g.Against)
	}
	return g, nil
}

const mostSeeds = 1000

// RunUntilDecided does the plan's runs, and then adds one seed at a time to each verdict that seeds
// may still decide.
// It marks the methods' runs, stored ones too, so that every report of them uses a test that allows
// for this. Called again, it comes to the same runs in the same order, and trains those that are new.
func (p *Plan) RunUntilDecided(ctx context.Context, options Options, goal Goal) ([]Outcome, error) {
	goal, err := goal.Check(p)
	if err != nil {
		return nil, err
	}
	s, err := newCrew(options, len(p.Runs))
	if err != nil {
		return nil, err
	}
	s.sequential = true
	// No table spans two stages, so each is decided while its data is in memory.
	for _, runs := range stages(s.checked(p.Runs)) {
		if err := s.decideStage(ctx, runs, goal); err != nil {
			return s.outcomes, err
		}
	}
	return s.outcomes, ctx.Err()
}

func (s *crew) decideStage(ctx context.Context, runs []curbench.Config, goal Goal) error {
	if ctx.Err() != nil || !s.loadStage(ctx, runs) {
		return nil
	}
	h := history{configs: map[string]curbench.Config{}, seeds: map[string][]int64{}}
	for len(runs) > 0 {
		first := len(s.outcomes)
		s.runLoaded(ctx, runs)
		if ctx.Err() != nil {
			return nil
		}
		next, verdicts, err := h.nextRound(s.outcomes[first:], goal)
		if err != nil {
			return err
		}
		if verdicts > 0 && s.Log != nil {
			s.Log(fmt.Sprintf("adding a seed for %s", quantity.Count(verdicts, "open verdict")))
		}
		s.left += len(next)
		runs = s.checked(next)
	}
	return nil
}

// history is the runs of a stage so far.
type history struct {
	// report is nil until there is a rival. Each run is read once, since its predictions can be many.
	report  *report.Report
	configs map[string]curbench.Config // by folder
	// seeds holds those that each series has tried. A run that failed has tried its seed.
	seeds map[string][]int64
}

// series is the same for runs that differ by their seed alone.
func series(c curbench.Config) string { return key(withSeed(c, 0)) }

func withSeed(c curbench.Config, seed int64) curbench.Config {
	c.Seed = seed
	return c
}

// nextRound takes the last round's outcomes. It returns the runs that give one more seed to each open
// verdict, and the number of those.
func (h *history) nextRound(outcomes []Outcome, goal Goal) (next []curbench.Config, verdicts int, err error) {
	var dirs []string
	hasRival := false
	for _, o := range outcomes {
		c, _ := o.Config.Check() // for its one spelling; it has passed before
		h.seeds[series(c)] = append(h.seeds[series(c)], c.Seed)
		if o.Err == nil {
			dirs = append(dirs, o.Result.Dir)
			h.configs[o.Result.Dir] = c
			hasRival = hasRival || c.Method == goal.Against && !c.Control
		}
	}
	// Runs end in any order, which must not change the next round.
	slices.Sort(dirs)
	switch {
	case h.report != nil:
		h.report, err = h.report.With(dirs...)
	case hasRival:
		h.report, err = report.ReadWith(goal.Options, dirs...)
	default:
		return nil, 0, nil
	}
	if err != nil {
		return nil, 0, err
	}

	added := map[string]bool{}
	for _, pair := range h.report.Undecided() {
		method, rival := h.configs[pair[0]], h.configs[pair[1]]
		seed, pairs := nextSeed(h.seeds[series(method)], h.seeds[series(rival)])
		if pairs >= goal.MaxSeeds {
			continue
		}
		verdicts++
		for _, c := range withTeachers(withSeed(rival, seed), withSeed(method, seed)) {
			if !added[key(c)] && !slices.Contains(h.seeds[series(c)], seed) {
				added[key(c)] = true
				next = append(next, c)
			}
		}
	}
	return next, verdicts, nil
}

// nextSeed returns a seed that two series do not share yet, and how many they do. It is the least that
// only one of them has, or else the number after their highest.
func nextSeed(a, b []int64) (seed int64, shared int) {
	var lone []int64
	for _, seed := range a {
		if slices.Contains(b, seed) {
			shared++
		} else {
			lone = append(lone, seed)
		}
	}
	for _, seed := range b {
		if !slices.Contains(a, seed) {
			lone = append(lone, seed)
		}
	}
	if lone != nil {
		return slices.Min(lone), shared
	}
	seed = slices.Max(a)
	for slices.Contains(a, seed) { // more than once only past the largest int64
		seed++
	}
	return seed, shared
}

func withTeachers(configs ...curbench.Config) (all []curbench.Config) {
	for _, c := range configs {
		if teacher, ok := c.Teacher(); ok {
			all = append(all, teacher)
		}
		all = append(all, c)
	}
	return all
}

// markSequential leaves base alone, which may be no more than a teacher here and part of a table with
// a fixed number of seeds elsewhere.
func markSequential(r *curbench.Result) error {
	if r.Method == "base" {
		return nil
	}
	return store.Folder(r.Dir).MarkSequential()
}
