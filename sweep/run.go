package sweep

import (
	"context"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/pool"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
)

// Options is how a sweep runs. Of each run's options, Jobs is the number of runs side by side, by
// default as the cores and memory allow, and Threads is that of each run. Progress covers the whole
// sweep. The callbacks are called one at a time, and OnEpoch and OnTraining are not used.
type Options struct {
	curbench.Options
	// DropWeights deletes the weights of each new run but those of base, which are the teachers.
	DropWeights bool
	// OnRun, if not nil, is told how each run ended.
	OnRun func(Outcome)
}

// Outcome has a run's result or its error. One that wraps curbench.ErrNotApplicable is no failure.
type Outcome struct {
	Config curbench.Config
	Result *curbench.Result
	Err    error
}

// Run does every run that has no result yet, and goes on past those that fail. Its error is the
// context's, or a mistake in the options.
func (p *Plan) Run(ctx context.Context, options Options) ([]Outcome, error) {
	s, err := newCrew(options, len(p.Runs))
	if err != nil {
		return nil, err
	}
	for _, runs := range stages(s.checked(p.Runs)) {
		if ctx.Err() == nil && s.loadStage(ctx, runs) {
			s.runLoaded(ctx, runs)
		}
	}
	return s.outcomes, ctx.Err()
}

func newCrew(options Options, runs int) (*crew, error) {
	options.Cache = &curbench.Cache{} // of the latest stage alone
	options.Wait = true
	workers, err := pool.New(options.Options)
	if err != nil {
		return nil, err
	}
	if options.Log != nil {
		options.Log("training on " + strings.Join(workers.Devices, ", "))
	}
	return &crew{Options: options, pool: workers, left: runs}, nil
}

// stages cuts runs where their stage changes.
func stages(runs []curbench.Config) (all [][]curbench.Config) {
	for len(runs) > 0 {
		n := 1
		for n < len(runs) && stage(runs[n]) == stage(runs[0]) {
			n++
		}
		all = append(all, runs[:n])
		runs = runs[n:]
	}
	return all
}

// crew keeps count of a sweep's runs.
type crew struct {
	Options
	pool *pool.Pool
	// sequential has each run marked as one of a series that grows until it decides.
	sequential bool

	// While runs are going, these are changed only within the pool's Tell.
	outcomes []Outcome
	left     int     // runs that have not turned out to be stored
	done     float64 // of those
}

// checked ends the runs that have a mistake, which a plan from NewPlan does not, and returns the
// others.
func (s *crew) checked(configs []curbench.Config) (runs []curbench.Config) {
	for _, given := range configs {
		if checked, err := given.Check(); err != nil {
			s.end(Outcome{Config: given, Err: err}, 0)
		} else {
			runs = append(runs, checked)
		}
	}
	return runs
}

// loadStage reads the data that some runs share, and says what was read. It fails only where each of
// them would, and ends them all to spare them from trying again.
func (s *crew) loadStage(ctx context.Context, runs []curbench.Config) (loaded bool) {
	plain := setup.WithoutAnswers(setup.In(runs[0].Base(), data.Setting{}))
	_, err := pool.Guarded(func() (string, error) { return curbench.Locate(ctx, plain, s.Options.Options) })
	for _, c := range runs {
		if err != nil && ctx.Err() == nil {
			s.end(Outcome{Config: c, Err: err}, 0)
		}
	}
	return err == nil
}

// runLoaded does runs of the stage that was loaded last.
func (s *crew) runLoaded(ctx context.Context, runs []curbench.Config) {
	s.pool.Each(ctx, runs, func(worker pool.Worker, c curbench.Config) {
		counted := 0.0 // the share of the run that the sweep's progress holds
		result, err := worker.Train(ctx, c, func(t curbench.Training) {
			if !t.Auxiliary {
				share := t.Done / float64(t.Epochs)
				s.advance(share - counted)
				counted = share
			}
		})
		if err != nil && ctx.Err() != nil {
			return
		}
		if err == nil && s.DropWeights {
			err = dropWeights(result)
		}
		if err == nil && s.sequential {
			err = markSequential(result)
		}
		s.pool.Tell(func() { s.end(Outcome{Config: c, Result: result, Err: err}, counted) })
	})
}

// advance adds a share of one run to the progress.
func (s *crew) advance(share float64) {
	const parts = 1000 // of a run
	s.done += share
	if s.Progress != nil && s.left > 0 {
		s.Progress("sweep", int64(s.done*parts), int64(s.left)*parts)
	}
}

// end tells of a run, of which the progress holds a share so far.
func (s *crew) end(o Outcome, counted float64) {
	if counted > 0 {
		s.advance(1 - counted)
	} else {
		s.left-- // it took no time, and must not shorten the estimate of the rest
	}
	s.outcomes = append(s.outcomes, o)
	if s.OnRun != nil {
		s.OnRun(o)
	}
}

func dropWeights(r *curbench.Result) error {
	if r.Method == "base" || r.Stored {
		return nil
	}
	return store.Folder(r.Dir).Remove(store.Best)
}
