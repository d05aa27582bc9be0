package recommend

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"
	"time"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/pool"
	"github.com/curbench-go/curbench/internal/store"
)

// workers is the track on which runs are really trained.
type workers struct {
	ctx     context.Context
	options curbench.Options
	pool    *pool.Pool
	budget  float64
	began   time.Time
	// earlier is the time that earlier calls spent.
	earlier float64
	ended   chan finish

	// These are changed only within the pool's Tell.
	said []string
	// lateToWarn is set by the warning of long runs, and by the end of the first run.
	lateToWarn bool
}

func newWorkers(ctx context.Context, options curbench.Options, began time.Time, budget float64) (*workers, error) {
	options.Cache = nil // the nets take turns, so each needs its own
	p, err := pool.New(options)
	if err != nil {
		return nil, err
	}
	return &workers{ctx: ctx, options: options, pool: p, budget: budget, began: began}, nil
}

// hire divides the machine, and returns the number of jobs.
func (w *workers) hire(candidates []*candidate) int {
	var configs []curbench.Config
	for _, c := range candidates {
		configs = append(configs, c.config)
	}
	w.options.Jobs = w.pool.Hire(configs)
	w.ended = make(chan finish, w.options.Jobs)
	return w.options.Jobs
}

// loading returns the options under which a net's data is first read. Each net says the same of the
// data, and that is shown once.
func (w *workers) loading(net string) curbench.Options {
	options := w.silent(net)
	options.Log = func(message string) {
		w.pool.Tell(func() {
			if w.options.Log != nil && !slices.Contains(w.said, message) {
				w.said = append(w.said, message)
				w.options.Log(message)
			}
		})
	}
	return options
}

func (w *workers) silent(net string) curbench.Options { return w.pool.Options(net) }

func (w *workers) now() float64 { return w.earlier + time.Since(w.began).Seconds() }

func (w *workers) interrupted() bool { return w.ctx.Err() != nil }

func (w *workers) wait() finish { return <-w.ended }

func (w *workers) start(t trial, stopAt float64) {
	config := t.config
	config.Seed = t.seed
	var p pace
	onTraining := func(training curbench.Training) {
		if w.options.Progress != nil {
			w.options.Progress("budget", int64(1000*w.now()), int64(1000*w.budget))
		}
		if !training.Auxiliary {
			p.note(training.Done / float64(training.Epochs))
			w.warnOfLongRuns(p)
		}
	}
	deadline := w.began.Add(duration(stopAt - w.earlier))
	w.pool.Go(func(worker pool.Worker) {
		attempt := func(worker pool.Worker) finish {
			result, err := within(w.ctx, deadline, w.grace(), func(ctx context.Context) (*curbench.Result, error) {
				return worker.Train(ctx, config, onTraining)
			})
			return finishOf(t, result, err)
		}
		ended := attempt(worker)
		if isOfStorage(ended.err) && !w.interrupted() {
			w.log(fmt.Sprintf("training %v again: %v", t.candidate, ended.err))
			if errors.Is(ended.err, store.ErrDamaged) {
				worker = worker.Rerunning()
			}
			ended = attempt(worker)
		}
		w.pool.Tell(func() {
			ended.whole = p.whole()
			w.lateToWarn = true
		})
		w.ended <- ended
	})
}

// finishOf reads what a comparison needs of a run that has ended.
func finishOf(t trial, result *curbench.Result, err error) finish {
	if err == nil && hasMethod(t.candidate) { // its scores decide how many seeds it gets
		err = store.Folder(result.Dir).MarkSequential()
	}
	var folder *store.Opened
	if err == nil {
		folder, err = store.Folder(result.Dir).Open()
	}
	if err != nil {
		return finish{trial: t, err: err}
	}
	heldOut, err := compare.ReadHeldOut(folder, result)
	if errors.Is(err, fs.ErrNotExist) { // an earlier release's run, without the weights to make predictions
		err = nil
	}
	return finish{trial: t, result: result, heldOut: heldOut, err: err}
}

// isOfStorage reports whether an error is the disk's or a stored file's, and so says nothing of a candidate.
func isOfStorage(err error) bool {
	_, ofPath := errors.AsType[*fs.PathError](err)
	_, ofSystem := errors.AsType[syscall.Errno](err)
	return ofPath || ofSystem || errors.Is(err, store.ErrDamaged)
}

// warnOfLongRuns speaks once, so that the user need not wait for the budget to end.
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
		w.pool.Tell(func() { w.options.Log(message) })
	}
}

func (w *workers) close() { w.pool.Close() }

// grace is how long work that is out of time may take to save its checkpoint.
func (w *workers) grace() time.Duration { return duration(overrun * w.budget) }

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
