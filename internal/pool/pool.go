// Package pool is the one scheduler of runs. It divides the devices and the cores among workers, has
// their runs share data and wait for each other, and calls the user back one call at a time.
package pool

import (
	"context"
	"fmt"
	"sync"

	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/tensor"
)

// Pool trains runs side by side, once Hire has given it workers.
type Pool struct {
	Devices []string

	asked         setup.Options
	jobs, threads int
	idle          chan Worker

	mutex  sync.Mutex // of the callbacks, and of the fields below
	caches map[string]*setup.Cache
	closed bool
}

// New takes Jobs as the number of runs side by side, and Threads as that of each run. All runs share
// the options' Cache, and without one those of each net share their own.
func New(options setup.Options) (*Pool, error) {
	if options.Jobs < 0 {
		return nil, usage.Errorf("the number of jobs must be above 0, not %d", options.Jobs)
	}
	devices, err := tensor.Devices(options.Device, options.Threads)
	if err != nil {
		return nil, err
	}
	return &Pool{
		Devices: devices,
		asked:   options,
		jobs:    options.Jobs,
		threads: options.Threads,
		caches:  map[string]*setup.Cache{},
	}, nil
}

// Hire divides the machine for some checked configs, while none is running, and returns the number
// of workers.
func (p *Pool) Hire(configs []setup.Config) int {
	p.jobs, p.threads = share(configs, p.Devices, p.asked.Jobs, p.asked.Threads)
	p.idle = make(chan Worker, p.jobs)
	for job := range p.jobs {
		p.idle <- Worker{pool: p, device: p.Devices[job%len(p.Devices)]}
	}
	return p.jobs
}

// Options returns those of a net's runs, which tell only of long tasks and of waiting.
func (p *Pool) Options(net string) setup.Options {
	options := p.asked
	options.Jobs, options.Threads = p.jobs, p.threads
	options.Wait = true
	options.Log = nil
	options.OnEpoch = nil
	options.Progress = p.Progress
	options.OnWait = func(dir string) { p.Tell(func() { setup.NewEnv(p.asked).Waiting(dir) }) }
	if options.Cache == nil {
		options.Cache = p.cache(net)
	}
	return options
}

func (p *Pool) cache(net string) *setup.Cache {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.caches[net] == nil {
		p.caches[net] = &setup.Cache{}
	}
	return p.caches[net]
}

// Go waits for an idle worker, and starts work for it. It is idle again when the work returns.
func (p *Pool) Go(work func(Worker)) {
	idle := p.idle
	worker := <-idle
	go func() {
		work(worker)
		idle <- worker
	}()
}

// Tell calls back, one call at a time, unless the pool is closed.
func (p *Pool) Tell(callback func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !p.closed {
		callback()
	}
}

// Progress tells the options' Progress, if there is one.
func (p *Pool) Progress(task string, done, total int64) {
	if p.asked.Progress != nil {
		p.Tell(func() { p.asked.Progress(task, done, total) })
	}
}

// Close ends the callbacks, since work that was given up may still be running.
func (p *Pool) Close() { p.Tell(func() { p.closed = true }) }

// Worker is a share of the machine.
type Worker struct {
	pool   *Pool
	device string
	rerun  bool
}

// Rerunning returns a worker whose runs replace those that are stored, and mend what they build on.
func (w Worker) Rerunning() Worker {
	w.rerun = true
	return w
}

// Train does one run. onTraining is told of its steps, and is called as by Tell.
func (w Worker) Train(
	ctx context.Context,
	config setup.Config,
	onTraining func(setup.Training),
) (*store.Result, error) {
	options := w.pool.Options(config.Net)
	options.Device = w.device
	options.Rerun = options.Rerun || w.rerun
	options.OnTraining = func(t setup.Training) { w.pool.Tell(func() { onTraining(t) }) }
	return Guarded(func() (*store.Result, error) { return run.Train(ctx, config, setup.NewEnv(options)) })
}

// Guarded keeps a bug in one method or reader from ending all other runs.
func Guarded[T any](work func() (T, error)) (_ T, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("panic: %v; \"curbench run\" shows where", failure)
		}
	}()
	return work()
}
