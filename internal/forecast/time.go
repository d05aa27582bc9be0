package forecast

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/curbench-go/curbench/internal/run/task"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/train"
)

// Forecast is a rough guess at the time that a run has left. It leaves out reading the data, and computing
// a frozen net's features.
type Forecast struct {
	Finished bool
	// Seconds is 0 if there is nothing to go by.
	Seconds float64
	// Stored says that it goes by stored runs of the same data and net, and not by a few timed steps.
	Stored bool
	// Published says that it goes by a leaderboard's times, which are those of another machine.
	Published bool
	// AsBase says that the run's method is counted as base, since no run of it is stored.
	AsBase bool
	// Unchecked says that the run may be finished, which only its data would have told.
	Unchecked bool
}

// Prepare returns a run's trial, or nil if it cannot start, and whether the run is finished.
type Prepare func(chosen setup.Choice, loaded task.Task, env *setup.Env) (_ *Trial, finished bool)

// Times guesses how long some runs take that share their data and net. It writes and downloads
// nothing, and returns when the context ends, with what it knows by then.
func Times(ctx context.Context, configs []setup.Config, env *setup.Env, prepare Prepare) []Forecast {
	forecasts := make([]Forecast, len(configs))
	if len(configs) == 0 {
		return forecasts
	}
	quiet := *env
	quiet.Store = data.Store{Dir: env.Store.Dir, UnpackDir: env.Store.UnpackDir, Offline: true}
	quiet.Log = nil
	quiet.Cache = &setup.Cache{}
	stored := storedPaces(configs[0], &quiet)

	// Neither a reader nor a step stops at once, so they are not waited for.
	looks := make(chan look, len(configs))
	go lookAt(ctx, configs, stored, &quiet, prepare, looks)
	var latest look
	for i, config := range configs {
		latest = latest.unchecked()
		select {
		case <-ctx.Done():
		case next, ok := <-looks:
			if ok {
				latest = next
			}
		}
		forecasts[i] = latest.forecast(config, stored)
	}
	return forecasts
}

// pace is how fast some runs trained.
type pace struct {
	seconds float64
	work    float64 // examples times epochs
	// epochs and examples are those of the longest.
	epochs, examples int
}

type paceKey struct {
	method    string
	batchSize int
}

// storedPaces finds the runs of a config's data and net on this kind of device, by their names alone.
func storedPaces(like setup.Config, env *setup.Env) map[paceKey]pace {
	paces := map[paceKey]pace{}
	chosen, err := setup.Resolve(like)
	if err != nil {
		return paces
	}
	entries, _ := os.ReadDir(env.Out)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), store.NamePrefix(chosen.Data.Source.Name)) {
			continue
		}
		opened, result, err := store.OpenResult(filepath.Join(env.Out, entry.Name()))
		if err != nil || !isLike(chosen, opened.Record) || deviceKind(result.Device) != deviceKind(env.Device) {
			continue
		}
		key := paceKey{result.Method, opened.Record.BatchSize}
		p := paces[key]
		p.seconds += result.TrainSeconds
		if opened.Record.Hashes["teacher"] == "" { // a teacher is a run of its own, and probes are not
			p.seconds += result.TeacherSeconds
		}
		p.work += float64(result.TrainSize) * float64(result.Epochs)
		p.epochs = max(p.epochs, result.Epochs)
		p.examples = max(p.examples, result.TrainSize)
		paces[key] = p
	}
	return paces
}

func deviceKind(name string) string {
	kind, _, _ := strings.Cut(name, ":")
	return kind
}

func isLike(c setup.Choice, r store.Record) bool {
	dataset, _ := data.CutSetting(r.Data)
	return !r.Refit && dataset == c.Data.Source.Name && r.DataOptions.String() == c.Config.DataOptions.String() &&
		r.Net == c.Net.Name && r.Pretrained == c.Config.Pretrained && r.Freeze == c.Config.Freeze &&
		r.Precision == c.Config.Precision && (r.Hashes[store.Words] != "") == readsWords(c)
}

func readsWords(c setup.Choice) bool {
	return c.Config.Freeze && !c.Config.NoWords && c.Net.Domain == data.Text
}

// look is what a run's data tells of it. It is zero if that cannot be read.
type look struct {
	checked, finished bool
	epochs, examples  int
	batchSize         int
	timed             pace // of base, at that batch size
}

// unchecked stands in for the next run's look, if none comes: that run is taken to be as large.
func (l look) unchecked() look {
	l.checked, l.finished = false, false
	return l
}

// lookAt sends a look for each run in turn, and times base where no stored run serves.
func lookAt(
	ctx context.Context, configs []setup.Config, stored map[paceKey]pace, env *setup.Env, prepare Prepare,
	looks chan<- look,
) {
	defer close(looks)
	timed := map[int]pace{}
	for _, config := range configs {
		chosen, err := setup.Resolve(config)
		if err != nil || ctx.Err() != nil {
			return
		}
		loaded, err := task.Load(ctx, chosen, env)
		if err != nil {
			return
		}
		t, finished := prepare(chosen, loaded, env)
		if t == nil {
			looks <- look{}
			continue
		}
		l := look{
			checked:   true,
			finished:  finished,
			epochs:    t.Recipe.Epochs,
			examples:  len(t.Split.Train),
			batchSize: t.Config.BatchSize,
		}
		_, tried := timed[l.batchSize]
		if !l.finished && !tried && stored[paceKey{"base", l.batchSize}].work == 0 {
			timed[l.batchSize], _ = t.timeBase(ctx) // a run that fails has no time
		}
		l.timed = timed[l.batchSize]
		looks <- l
	}
}

func (l look) forecast(config setup.Config, stored map[paceKey]pace) Forecast {
	if l.finished {
		return Forecast{Finished: true}
	}
	f := Forecast{Stored: true, Unchecked: !l.checked}
	p := stored[paceKey{config.Method, config.BatchSize}]
	if p.work == 0 {
		p = stored[paceKey{"base", config.BatchSize}]
		f.AsBase = config.Method != "base"
	}
	if p.work == 0 && l.batchSize == config.BatchSize {
		p = l.timed
		f.Stored = false
	}
	if p.work == 0 {
		return Forecast{}
	}
	epochs, examples := cmp.Or(config.Epochs, l.epochs, p.epochs), cmp.Or(l.examples, p.examples)
	f.Seconds = p.seconds / p.work * float64(epochs) * float64(examples)
	return f
}

// timeBase trains for a moment, and leaves out the first step, which sets up the memory.
func (t *Trial) timeBase(ctx context.Context) (p pace, err error) {
	const moment = 300 * time.Millisecond
	defer device.Recover(&err)
	dev, err := t.Env.OpenDevice(t.Config.Precision)
	if err != nil {
		return p, err
	}
	defer dev.Close()
	if t.Head != nil { // its steps take as long whatever the features are
		t.Head.Give(slices.Repeat([][]float32{make([]float32, t.Body.Width())}, len(t.Dataset.Labels)))
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var start time.Time
	first := 0.0
	job := train.Job{Device: dev, Split: t.Split, Plan: t.Plan, Recipe: t.Recipe, BatchSize: t.Config.BatchSize}
	job.Recipe.Epochs = max(job.Recipe.Epochs, 2) // an epoch may be one step
	job.OnStep = func(done float64) {
		if first == 0 {
			start, first = time.Now(), done
			return
		}
		p.seconds = time.Since(start).Seconds()
		p.work = (done - first) * float64(len(t.Split.Train))
		if p.work > 0 && p.seconds > moment.Seconds() {
			stop()
		}
	}
	_, err = train.Fit(ctx, job)
	return p, err
}
