package run

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/train"
)

// Forecast is curbench.Forecast.
type Forecast struct {
	Finished  bool
	Seconds   float64
	Stored    bool
	AsBase    bool
	Unchecked bool
}

// Estimate guesses how long some runs take that share their data and net. It writes and downloads
// nothing, and returns when the context ends, with what it knows by then.
func Estimate(ctx context.Context, configs []Config, options *Options) []Forecast {
	forecasts := make([]Forecast, len(configs))
	if len(configs) == 0 {
		return forecasts
	}
	quiet := *options
	quiet.Store = data.Store{Dir: options.Store.Dir, Offline: true}
	quiet.Log = nil
	quiet.Cache = &Cache{}
	stored := storedPaces(configs[0], &quiet)

	// Neither a reader nor a step stops at once, so they are not waited for.
	looks := make(chan look, len(configs))
	go lookAt(ctx, configs, stored, &quiet, looks)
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
func storedPaces(like Config, options *Options) map[paceKey]pace {
	paces := map[paceKey]pace{}
	chosen, err := resolve(like)
	if err != nil {
		return paces
	}
	entries, _ := os.ReadDir(options.Out)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), store.NamePrefix(chosen.data.Source.Name)) {
			continue
		}
		opened, result, err := Open(filepath.Join(options.Out, entry.Name()))
		if err != nil || !chosen.isLike(opened.Record) || deviceKind(result.Device) != deviceKind(options.Device) {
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

func (c choice) isLike(r store.Record) bool {
	dataset, _ := data.CutSetting(r.Data)
	return dataset == c.data.Source.Name && r.Options.String() == c.config.DataOptions.String() &&
		r.Net == c.net.Name && r.Pretrained == c.config.Pretrained && r.Freeze == c.config.Freeze &&
		r.Precision == c.config.Precision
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
func lookAt(ctx context.Context, configs []Config, stored map[paceKey]pace, options *Options, looks chan<- look) {
	defer close(looks)
	timed := map[int]pace{}
	for _, config := range configs {
		chosen, err := resolve(config)
		if err != nil || ctx.Err() != nil {
			return
		}
		loaded, err := options.Cache.load(ctx, chosen, options)
		if err != nil {
			return
		}
		e, err := prepareOrFind(ctx, chosen, loaded, options)
		if err != nil {
			looks <- look{}
			continue
		}
		l := look{
			checked:   true,
			finished:  e.stored(),
			epochs:    e.recipe.Epochs,
			examples:  len(e.split.Train),
			batchSize: e.config.BatchSize,
		}
		_, tried := timed[l.batchSize]
		if !l.finished && !tried && stored[paceKey{"base", l.batchSize}].work == 0 {
			timed[l.batchSize], _ = e.timeBase(ctx) // a run that fails has no time
		}
		l.timed = timed[l.batchSize]
		looks <- l
	}
}

func (l look) forecast(config Config, stored map[paceKey]pace) Forecast {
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
func (e *experiment) timeBase(ctx context.Context) (p pace, err error) {
	const moment = 300 * time.Millisecond
	defer device.Recover(&err)
	dev, err := e.options.open()
	if err != nil {
		return p, err
	}
	defer dev.Close()
	if err := dev.SetPrecision(cmp.Or(e.config.Precision, "fp32")); err != nil {
		return p, err
	}
	if e.head != nil { // its steps take as long whatever the features are
		e.head.Give(slices.Repeat([][]float32{make([]float32, e.body.Width())}, len(e.dataset.Labels)))
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var start time.Time
	first := 0.0
	job := train.Job{Device: dev, Split: e.split, Plan: e.plan, Recipe: e.recipe, BatchSize: e.config.BatchSize}
	job.Recipe.Epochs = max(job.Recipe.Epochs, 2) // an epoch may be one step
	job.OnStep = func(done float64) {
		if first == 0 {
			start, first = time.Now(), done
			return
		}
		p.seconds = time.Since(start).Seconds()
		p.work = (done - first) * float64(len(e.split.Train))
		if p.work > 0 && p.seconds > moment.Seconds() {
			stop()
		}
	}
	_, err = train.Fit(ctx, job)
	return p, err
}
