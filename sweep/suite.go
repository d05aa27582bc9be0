package sweep

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run/task"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/results"
)

// Suite is the runs of some methods on a leaderboard's tasks.
type Suite struct {
	Name string
	Plan *Plan
	// Missing says which tasks cannot be read, and why. It is set by Read.
	Missing []string
	// OtherCopies names the tasks whose files are not those of the stored scores. It is set by Read.
	OtherCopies []string
}

// Suites lists the leaderboards.
func Suites() (names []string) {
	files, _ := results.Suites.ReadDir("suites")
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".yaml"))
	}
	return names
}

func suiteGrids(name string) ([]*Grid, error) {
	content, err := results.Suites.ReadFile("suites/" + strings.ToLower(name) + ".yaml")
	if err != nil {
		return nil, usage.Unknown("suite", name, Suites())
	}
	grids, err := parse(content, name)
	for _, g := range grids {
		clear(g.where) // no mistake is theirs
	}
	return grids, err
}

// narrowing lists the keys that choose among a suite's tasks.
var narrowing = []string{"data", "net", "seeds", "noise", "imbalance", "reviews"}

// NewSuite plans the grid's methods on one of Suites. The grid may also choose among the suite's own
// datasets, nets, seeds and settings, and is refused if it would change a task.
func NewSuite(ctx context.Context, options curbench.Options, name string, asked *Grid) (*Suite, error) {
	grids, err := suiteGrids(name)
	if err != nil {
		return nil, err
	}
	name, scores := strings.ToLower(name), results.Scores
	if name == "real" {
		scores = results.Real
	}
	return newSuite(ctx, options, name, grids, asked, scores)
}

func newSuite(
	ctx context.Context, options curbench.Options, name string, grids []*Grid, asked *Grid, scores string,
) (_ *Suite, err error) {
	entrants := &Grid{values: map[string][]string{}, params: asked.params}
	for _, key := range slices.Sorted(maps.Keys(asked.values)) {
		switch {
		case key == "method" || key == "control":
			entrants.values[key] = asked.values[key]
		case slices.Contains(narrowing, key):
			if grids, err = narrow(grids, key, asked.values[key]); err != nil {
				return nil, fmt.Errorf("the suite %s %w", name, err)
			}
		default:
			return nil, usage.Errorf("--%s would change the suite's tasks, and the stored scores would not "+
				"compare; leave it out, or --suite. These narrow a suite: --%s", key, strings.Join(narrowing, ", --"))
		}
	}
	for _, g := range grids {
		g.take(entrants)
	}
	plan, err := NewPlan(ctx, options, grids...)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(plan.Runs, func(c curbench.Config) bool { return c.Method != "base" }) {
		return nil, usage.Errorf("a suite needs a --method that is not base")
	}
	stored, err := readLines(scores)
	if err != nil {
		return nil, err
	}
	plan.stored = stored.on(plan.Runs)
	return &Suite{Name: name, Plan: plan}, nil
}

// narrow leaves the grids with those of a key's values that are wanted, and drops those that have none.
func narrow(grids []*Grid, key string, wanted []string) (kept []*Grid, err error) {
	a := axes[slices.Index(Keys(), key)]
	wanted = a.spellings(wanted)
	var all []string
	for _, g := range grids {
		values := a.spellings(g.valuesOf(key))
		all = append(all, values...)
		values = slices.DeleteFunc(values, func(value string) bool { return !slices.Contains(wanted, value) })
		if g.values[key] = values; len(values) > 0 {
			kept = append(kept, g)
		}
	}
	slices.Sort(all)
	for _, value := range wanted {
		switch {
		case all == nil:
			return nil, usage.Errorf("has no task with --%s, and a suite's tasks cannot be changed", key)
		case !slices.Contains(all, value):
			return nil, usage.Errorf("has no task with --%s %s; choose among %s",
				key, value, strings.Join(slices.Compact(all), ", "))
		}
	}
	return kept, nil
}

// spellings returns checked values, each in the one way that it is written.
func (a axis) spellings(texts []string) (spelled []string) {
	for _, text := range texts {
		var c curbench.Config
		_ = a.set(&c, text)
		if name, err := data.ParseRegistered(c.Data); err == nil {
			c.Data = name.String()
		}
		if !strings.Contains(c.Net, "/") {
			c.Net = strings.ToLower(c.Net)
		}
		spelled = append(spelled, option.Fields(&c)[a.place].String())
	}
	return spelled
}

// Read reads each task's data and net, and downloads what it can. It returns the plan without the tasks
// that are then Missing.
func (s *Suite) Read(ctx context.Context, options curbench.Options) (*Plan, error) {
	options.Log = nil // the runs will say what they read
	env := setup.NewEnv(options)
	left := &Plan{Skipped: s.Plan.Skipped, stored: s.Plan.stored}
	for _, runs := range stages(s.Plan.Runs) {
		chosen, err := setup.Resolve(runs[0])
		if err != nil {
			return nil, err
		}
		loaded, err := task.Load(ctx, chosen, env)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			s.Missing = note(s.Missing, runs[0], err)
			continue
		}
		left.Runs = append(left.Runs, runs...)
		if stored := s.Plan.stored.on(runs); len(stored.lines) > 0 && !stored.haveFiles(loaded) {
			s.OtherCopies = append(s.OtherCopies, describeCopy(chosen))
		}
	}
	return left, nil
}

func describeCopy(c setup.Choice) string {
	name := c.Data.Source.Name + " with " + c.Net.Name
	if c.Data.Source.Path() != "" {
		name += " (the working folder has a file or folder of that name, which comes first)"
	}
	return name
}
