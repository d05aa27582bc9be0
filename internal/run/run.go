// Package run is a run's life, which goes one way:
//
//	resolve.go    check the config, and look up its names; defaultnet.go chooses a net that is left out
//	load.go       read the data, and fit the net to it; freeze.go does so for a frozen one
//	prepare.go    split the data, and settle the recipe, the method and its teacher
//	identify.go   write down all that decides the result; its hash names the folder
//	open.go       lock that folder, unless it holds the result
//	train.go      train, with teacher.go, probes.go and control.go for the trainings that come first
//	finish.go     score, and store the result
//
// result.go, intact.go, stored.go, evaluate.go, examples.go, predict.go and evaluatepath.go read a
// finished run back. outline.go describes a run before it trains, and estimate.go guesses its time.
// outside.go is the shorter life of a run whose net lives elsewhere.
// The root package declares the released types, and converts them to those here.
package run

import (
	"cmp"
	"context"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/tensor"
)

// Version is the release's version.
const Version = "0.2.0"

// Train returns a config's stored result, or makes it.
func Train(ctx context.Context, config Config, options *Options) (*Result, error) {
	chosen, err := resolveWithNet(ctx, config, options)
	if err != nil {
		return nil, err
	}
	if every := options.CheckpointEvery; every < 0 {
		return nil, usage.Errorf("the time between checkpoints must be above 0, not %v", every)
	}
	e, result, err := attempt(ctx, chosen, options)
	if e != nil && err != nil {
		return nil, e.explainShortage(ctx, err)
	}
	return result, err
}

// attempt also returns the prepared run, if it came that far. By then the device's memory is free again.
func attempt(ctx context.Context, chosen choice, options *Options) (e *experiment, _ *Result, err error) {
	defer device.Recover(&err)
	dev, err := options.open()
	if err != nil {
		return nil, nil, err
	}
	defer dev.Close()
	if err := dev.SetPrecision(cmp.Or(chosen.config.Precision, "fp32")); err != nil {
		return nil, nil, err
	}
	loaded, err := options.Cache.load(ctx, chosen, options)
	if err != nil {
		return nil, nil, err
	}
	if e, err = prepareOrFind(ctx, chosen, loaded, options); err != nil {
		return nil, nil, err
	}
	result, err := e.complete(ctx, dev)
	return e, result, err
}

// complete takes a prepared run, or its teacher, the rest of the way.
func (e *experiment) complete(ctx context.Context, dev *tensor.Device) (*Result, error) {
	if result, err := e.lookUp(); result != nil || err != nil {
		return result, err
	}
	unlock, err := e.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	// The process that held the lock may have stored it.
	if result, err := e.lookUp(); result != nil || err != nil {
		return result, err
	}
	result, err := e.produce(ctx, dev)
	if err != nil && ctx.Err() == nil && !e.folder.Replacement().Finished() {
		_ = e.folder.DropReplacement() // the old result stands, and why the new one failed matters more
	}
	return result, err
}

// produce trains the run in its locked folder.
func (e *experiment) produce(ctx context.Context, dev *tensor.Device) (_ *Result, err error) {
	defer device.Recover(&err)
	if err := e.extractFirst(ctx, dev); err != nil {
		return nil, err
	}
	if err := e.foreseeShortage(ctx, dev); err != nil {
		return nil, err
	}
	if err := e.takeBudget(ctx, dev); err != nil {
		return nil, err
	}
	if err := e.open(); err != nil {
		return nil, err
	}
	taught, err := e.trainTeacher(ctx, dev)
	if err != nil {
		return nil, err
	}
	outcome, err := e.train(ctx, dev)
	if err != nil {
		return nil, err
	}
	defer outcome.Net.Free()
	// Scoring is short beside training, which an interruption here would set back.
	return e.finish(context.WithoutCancel(ctx), dev, outcome, taught)
}

// Locate returns the folder that Train uses for a config.
func Locate(ctx context.Context, config Config, options *Options) (dir string, err error) {
	outline, err := OutlineOf(ctx, config, options)
	if err != nil {
		return "", err
	}
	return outline.Dir, nil
}
