package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/tensor"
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
	if options.Jobs < 0 {
		return nil, usage.Errorf("the number of jobs must be above 0, not %d", options.Jobs)
	}
	devices, err := tensor.Devices(options.Device, options.Threads)
	if err != nil {
		return nil, err
	}
	if options.Log != nil {
		options.Log("training on " + strings.Join(devices, ", "))
	}
	s := &crew{Options: options, devices: devices, left: runs}
	s.Cache = &curbench.Cache{}
	s.Wait = true
	return s, nil
}

// stages cuts runs where their stage changes.
func stages(runs []entry) (all [][]entry) {
	for len(runs) > 0 {
		n := 1
		for n < len(runs) && stage(runs[n].checked) == stage(runs[0].checked) {
			n++
		}
		all = append(all, runs[:n])
		runs = runs[n:]
	}
	return all
}

type crew struct {
	Options
	devices []string
	// sequential has each run marked as one of a series that grows until it decides.
	sequential bool

	mutex    sync.Mutex // of the callbacks, and of the fields below
	outcomes []Outcome
	left     int     // runs that have not turned out to be stored
	done     float64 // of those
}

// entry is one of a plan's runs.
type entry struct {
	given   curbench.Config // as the plan has it
	checked curbench.Config // in its one spelling
	// ended is closed when the run has, and after holds that of each run that must end before it
	// starts.
	ended chan struct{}
	after []chan struct{}
}

// checked ends the runs that have a mistake, which a plan from NewPlan does not, and returns the
// others.
func (s *crew) checked(configs []curbench.Config) (runs []entry) {
	for _, given := range configs {
		checked, err := given.Check()
		if err != nil {
			s.end(Outcome{Config: given, Err: err}, 0)
			continue
		}
		runs = append(runs, entry{given: given, checked: checked, ended: make(chan struct{})})
	}
	return runs
}

// loadStage reads the data that some runs share. If it cannot, it ends them all.
func (s *crew) loadStage(ctx context.Context, runs []entry) (loaded bool) {
	err := load(ctx, runs[0].checked, s.Options.Options)
	for _, e := range runs {
		if err != nil && ctx.Err() == nil {
			s.end(Outcome{Config: e.given, Err: err}, 0)
		}
	}
	return err == nil
}

// runLoaded does runs of the stage that was loaded last.
func (s *crew) runLoaded(ctx context.Context, runs []entry) {
	options := s.Options.Options
	options.OnWait = s.onWait
	options.Log = nil
	options.OnEpoch = nil
	options.Jobs, options.Threads = share(runs, s.devices, s.Jobs, s.Threads)

	queue := make(chan entry, len(runs))
	for _, e := range inOrder(runs, options.Jobs) {
		queue <- e
	}
	close(queue)
	var workers sync.WaitGroup
	for worker := range options.Jobs {
		options := options
		options.Device = s.devices[worker%len(s.devices)]
		workers.Go(func() {
			for e := range queue {
				for _, ended := range e.after {
					<-ended
				}
				if ctx.Err() == nil {
					s.runOne(ctx, e.given, options)
				}
				close(e.ended)
			}
		})
	}
	workers.Wait()
}

// share divides the machine among the runs of a stage.
func share(runs []entry, devices []string, jobs, threads int) (int, int) {
	var configs []setup.Config
	for _, e := range runs {
		configs = append(configs, e.checked)
	}
	return run.Share(configs, devices, jobs, threads)
}

// load reads a stage's data into the cache, and says what was read. It fails only where each of the
// stage's runs would, and spares them from trying again.
func load(ctx context.Context, c curbench.Config, options curbench.Options) error {
	c.Method = "base"
	c.Params = nil
	c.Control = false
	c = curbench.Config(setup.In(c, data.Setting{}))
	return guarded(func() error {
		_, err := curbench.Locate(ctx, c, options)
		return err
	})
}

// inOrder puts base's runs first, since they are the teachers, and controls last. With one job it goes
// seed by seed, so that a machine whose speed drifts does not skew every method's time against
// base's.
//
// A run waits for its teacher and for a copy of itself, and a control for its method. All are ahead of
// it, so none waits for ever.
func inOrder(runs []entry, jobs int) []entry {
	rank := func(e entry) int {
		switch {
		case e.checked.Method == "base":
			return 0
		case e.checked.Control:
			return 2
		}
		return 1
	}
	slices.SortStableFunc(runs, func(a, b entry) int {
		baseFirst := cmp.Compare(rank(a), rank(b))
		if jobs == 1 {
			return cmp.Or(cmp.Compare(a.checked.Seed, b.checked.Seed), baseFirst)
		}
		return baseFirst
	})
	ahead := map[string]chan struct{}{}
	for i := range runs {
		e := &runs[i]
		awaited := []curbench.Config{e.checked, withoutControl(e.checked)}
		if teacher, ok := e.checked.Teacher(); ok {
			awaited = append(awaited, teacher)
		}
		for _, c := range awaited {
			if ended, ok := ahead[key(c)]; ok {
				e.after = append(e.after, ended)
			}
		}
		ahead[key(e.checked)] = e.ended
	}
	return runs
}

func (s *crew) runOne(ctx context.Context, c curbench.Config, options curbench.Options) {
	counted := 0.0 // the share of the run that the sweep's progress holds
	options.OnTraining = func(t curbench.Training) {
		if t.Auxiliary {
			return
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		share := t.Done / float64(t.Epochs)
		s.advance(share - counted)
		counted = share
	}
	if s.Progress != nil {
		options.Progress = func(task string, done, total int64) {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			s.Progress(task, done, total)
		}
	}

	o := Outcome{Config: c}
	o.Err = guarded(func() (err error) {
		o.Result, err = curbench.Run(ctx, c, options)
		return err
	})
	if o.Err != nil && ctx.Err() != nil {
		return
	}
	if o.Err == nil && s.DropWeights {
		o.Err = dropWeights(o.Result)
	}
	if o.Err == nil && s.sequential {
		o.Err = markSequential(o.Result)
	}
	s.end(o, counted)
}

func (s *crew) onWait(dir string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.OnWait != nil {
		s.OnWait(dir)
	} else if s.Log != nil {
		s.Log(setup.WaitingFor(dir))
	}
}

// advance adds a share of one run to the progress. The caller holds the mutex.
func (s *crew) advance(share float64) {
	const parts = 1000 // of a run
	s.done += share
	if s.Progress != nil && s.left > 0 {
		s.Progress("sweep", int64(s.done*parts), int64(s.left)*parts)
	}
}

// end tells of a run, of which the progress holds a share so far.
func (s *crew) end(o Outcome, counted float64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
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

// guarded keeps a bug in one method or reader from ending the whole sweep.
func guarded(work func() error) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("panic: %v; \"curbench run\" shows where", failure)
		}
	}()
	return work()
}
