package setup

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/tensor"
)

// Env is Options with their defaults filled in, and what a run does with them.
type Env struct {
	Options
	Store data.Store
}

// NewEnv fills in the defaults.
func NewEnv(o Options) *Env {
	// Without a home there is no cache folder, and the path is relative to the working one.
	cache, _ := os.UserCacheDir()
	o.DataDir = cmp.Or(o.DataDir, os.Getenv("CURBENCH_DATA"), filepath.Join(cache, "curbench", "data"))
	o.FeatureDir = cmp.Or(o.FeatureDir, os.Getenv("CURBENCH_FEATURES"), filepath.Join(cache, "curbench", "features"))
	o.Out = cmp.Or(o.Out, "runs")
	o.CheckpointEvery = cmp.Or(o.CheckpointEvery, time.Minute)
	o.Jobs = max(o.Jobs, 1)
	store := data.Store{Dir: o.DataDir, CacheDir: o.FeatureDir, Offline: o.Offline, Progress: o.Progress}
	store.UnpackDir = filepath.Join(o.FeatureDir, "unpacked")
	return &Env{Options: o, Store: store}
}

// ForPrerequisite returns the environment of a run that another needs first.
func (e *Env) ForPrerequisite() *Env {
	first := *e
	first.Rerun = false
	first.Wait = true
	return &first
}

// OpenDevice returns the device that the user chose, set to a precision, or with "" to fp32.
func (e *Env) OpenDevice(precision string) (*tensor.Device, error) {
	dev, err := tensor.Open(e.Device, e.Threads)
	if err != nil {
		return nil, err
	}
	if dev.Notice() != "" {
		e.Logf("%s", dev.Notice())
	}
	if err := dev.SetPrecision(cmp.Or(precision, "fp32")); err != nil {
		dev.Close()
		return nil, err
	}
	return dev, nil
}

// Logf tells Log, if there is one.
func (e *Env) Logf(format string, args ...any) {
	if e.Log != nil {
		e.Log(fmt.Sprintf(format, args...))
	}
}

// OnStep returns the callback of a job, or nil if nobody listens.
func (e *Env) OnStep(t Training) func(epochsDone float64) {
	switch {
	case e.OnTraining != nil:
		return func(done float64) {
			t.Done = done
			e.OnTraining(t)
		}
	case e.Progress != nil:
		const parts = 10_000 // of an epoch
		return func(done float64) { e.Progress("training "+t.Name, int64(done*parts), int64(t.Epochs)*parts) }
	}
	return nil
}

// OnResume is the callback of a job.
func (e *Env) OnResume(epoch, done, examples int) {
	if examples == 0 {
		e.Logf("resuming after epoch %d", epoch-1)
	} else {
		e.Logf("resuming in epoch %d, after %d of its %d examples", epoch, done, examples)
	}
}

// Waiting says that the run starts to wait for a folder's lock.
func (e *Env) Waiting(dir string) {
	if e.OnWait != nil {
		e.OnWait(dir)
	} else {
		e.Logf("waiting for another run that is working on %s", dir)
	}
}
