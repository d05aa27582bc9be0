package run

import (
	"fmt"
	"time"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// Options is curbench.Options with its defaults filled in. Cache and the callbacks may be nil.
type Options struct {
	Store           data.Store
	FeatureDir      string
	Out             string
	Device          string
	Threads         int
	CheckpointEvery time.Duration
	Rerun           bool
	Wait            bool
	Jobs            int
	Cache           *Cache

	Log        func(message string)
	OnEpoch    func(epoch train.Epoch, epochs int)
	OnTraining func(Training)
	OnWait     func(dir string)
}

// OptionsOf fills in a curbench.Options. That package sets it, so that the packages above it can take
// its type and call this package, with no method that users would see.
var OptionsOf func(released any) *Options

// Training is curbench.Training.
type Training struct {
	Name      string
	Auxiliary bool
	Done      float64
	Epochs    int
}

// forPrerequisite returns the options of a run that another needs first.
func (o *Options) forPrerequisite() *Options {
	first := *o
	first.Rerun = false
	first.Wait = true
	return &first
}

// onStep returns the callback of a job, or nil if nobody listens.
func (o *Options) onStep(t Training) func(epochsDone float64) {
	if o.OnTraining == nil {
		return nil
	}
	return func(done float64) {
		t.Done = done
		o.OnTraining(t)
	}
}

func (o *Options) onResume(epoch, done, examples int) {
	if examples == 0 {
		o.logf("resuming after epoch %d", epoch-1)
	} else {
		o.logf("resuming in epoch %d, after %d of its %d examples", epoch, done, examples)
	}
}

// onWait returns what to call before waiting for a folder's lock.
func (o *Options) onWait(folder store.Folder) func() {
	return func() {
		if o.OnWait != nil {
			o.OnWait(string(folder))
		}
	}
}

func (o *Options) logf(format string, args ...any) {
	if o.Log != nil {
		o.Log(fmt.Sprintf(format, args...))
	}
}

func (o *Options) open() (*tensor.Device, error) {
	dev, err := tensor.Open(o.Device, o.Threads)
	if err == nil && dev.Notice() != "" {
		o.logf("%s", dev.Notice())
	}
	return dev, err
}

// WaitingFor is the message for a run that waits for a folder's lock.
func WaitingFor(dir string) string { return "waiting for another run that is working on " + dir }
