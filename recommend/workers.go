package recommend

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/run"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/tensor"
)

// workers is the track on which runs are really trained.
type workers struct {
	ctx     context.Context
	options curbench.Options
	devices []string
	budget  float64
	began   time.Time
	// earlier is the time that earlier calls spent.
	earlier float64

	free  chan string // a device for each idle job
	ended chan finish

	mutex  sync.Mutex // of the callbacks, and of the fields below
	caches map[string]*curbench.Cache
	said   []string
	closed bool
	// lateToWarn is set by the warning of long runs, and by the end of the first run.
	lateToWarn bool
}

func newWorkers(ctx context.Context, options curbench.Options, began time.Time, budget float64) (*workers, error) {
	devices, err := tensor.Devices(options.Device, options.Threads)
	if err != nil {
		return nil, err
	}
	return &workers{
		ctx:     ctx,
		options: options,
		devices: devices,
		budget:  budget,
		began:   began,
		caches:  map[string]*curbench.Cache{},
	}, nil
}

// hire divides the machine, and returns the number of jobs.
func (w *workers) hire(candidates []*candidate) int {
	var configs []setup.Config
	for _, c := range candidates {
		configs = append(configs, c.config)
	}
	o := &w.options
	o.Jobs, o.Threads = run.Share(configs, w.devices, o.Jobs, o.Threads)
	w.free = make(chan string, o.Jobs)
	w.ended = make(chan finish, o.Jobs)
	for job := range o.Jobs {
		w.free <- w.devices[job%len(w.devices)]
	}
	return o.Jobs
}

// loading returns the options under which a net's data is first read. Each net says the same of the
// data, and that is shown once.
func (w *workers) loading(net string) curbench.Options {
	options := w.silent(net)
	options.Log = func(message string) {
		w.tell(func() {
			if w.options.Log != nil && !slices.Contains(w.said, message) {
				w.said = append(w.said, message)
				w.options.Log(message)
			}
		})
	}
	return options
}

// silent returns the options of a net's runs, which tell only of long tasks and of waiting.
func (w *workers) silent(net string) curbench.Options {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.caches[net] == nil {
		w.caches[net] = &curbench.Cache{}
	}
	options := w.options
	options.Cache = w.caches[net]
	options.Wait = true
	options.Log = nil
	options.OnEpoch = nil
	options.Progress = w.progress
	options.OnWait = func(dir string) {
		if w.options.OnWait == nil {
			w.log(setup.WaitingFor(dir))
		} else {
			w.tell(func() { w.options.OnWait(dir) })
		}
	}
	return options
}

func (w *workers) now() float64 { return w.earlier + time.Since(w.began).Seconds() }

func (w *workers) interrupted() bool { return w.ctx.Err() != nil }

func (w *workers) wait() finish { return <-w.ended }

func (w *workers) start(t trial, stopAt float64) {
	config := t.config
	config.Seed = t.seed
	var p pace
	options := w.silent(config.Net)
	options.Device = <-w.free
	options.OnTraining = func(training curbench.Training) {
		w.progress("budget", int64(1000*w.now()), int64(1000*w.budget))
		if !training.Auxiliary {
			w.tell(func() {
				p.note(training.Done / float64(training.Epochs))
				w.warnOfLongRuns(p)
			})
		}
	}
	deadline := w.began.Add(duration(stopAt - w.earlier))
	go func() {
		result, err := within(w.ctx, deadline, w.grace(), func(ctx context.Context) (*curbench.Result, error) {
			return curbench.Run(ctx, config, options)
		})
		if err == nil && hasMethod(t.candidate) { // its scores decide how many seeds it gets
			err = store.Folder(result.Dir).MarkSequential()
		}
		ended := finish{trial: t, result: result, err: err}
		w.tell(func() {
			ended.whole = p.whole()
			w.lateToWarn = true
		})
		w.free <- options.Device
		w.ended <- ended
	}()
}

// warnOfLongRuns speaks once, so that the user need not wait for the budget to end. The caller holds
// the mutex.
func (w *workers) warnOfLongRuns(p pace) {
	const settled = 5 * time.Second
	const fewestRuns = 16 // that race a little, and confirm a large gain
	needed := p.whole() * max(fewestRuns/float64(w.options.Jobs), 2)
	if w.lateToWarn || w.options.Log == nil || p.latest.Sub(p.start) < settled || needed < w.budget {
		return
	}
	w.lateToWarn = true
	w.options.Log(fmt.Sprintf("one run takes about %s, and an answer at least %s; give a larger --budget, or fewer --epochs",
		quantity.Roughly(p.whole()), quantity.Roughly(needed)))
}

func (w *workers) log(message string) {
	if w.options.Log != nil {
		w.tell(func() { w.options.Log(message) })
	}
}

func (w *workers) progress(task string, done, total int64) {
	if w.options.Progress != nil {
		w.tell(func() { w.options.Progress(task, done, total) })
	}
}

// tell calls back, unless Run has returned. Work that was given up may still be ending then.
func (w *workers) tell(callback func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !w.closed {
		callback()
	}
}

func (w *workers) close() { w.tell(func() { w.closed = true }) }

// grace is how long work that is out of time may take to save its checkpoint.
func (w *workers) grace() time.Duration { return duration(overrun * w.budget) }

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
