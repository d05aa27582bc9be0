// Package run is a run's life, which goes one way. Package setup checks its config, and task reads its data.
//
//	prepare.go    split the data, and settle the recipe, the method and its teacher
//	identify.go   write down all that decides the result; its hash names the folder
//	open.go       lock that folder, unless it holds the result
//	train.go      train, with answers.go, teacher.go, probes.go, judge.go, control.go and refit.go for what comes first
//	finish.go     score, have calibrate.go fit the probabilities, and store the result
//
// outline.go describes a run before it trains. outside.go is the shorter life of a run whose net lives
// elsewhere. Package trained puts a finished run to use.
package run

import (
	"cmp"
	"context"

	"github.com/curbench-go/curbench/internal/run/frozen"
	"github.com/curbench-go/curbench/internal/run/task"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/tensor"
)

// Version is the release's version.
const Version = "0.3.0"

// Train returns a config's stored result, or makes it.
func Train(ctx context.Context, config setup.Config, env *setup.Env) (*store.Result, error) {
	chosen, err := setup.ResolveWithNet(ctx, config, env)
	if err != nil {
		return nil, err
	}
	if every := env.CheckpointEvery; every < 0 {
		return nil, usage.Errorf("the time between checkpoints must be above 0, not %v", every)
	}
	e, result, err := attempt(ctx, chosen, env)
	if e != nil && err != nil {
		return nil, e.trial.ExplainShortage(ctx, err)
	}
	return result, err
}

// attempt also returns the prepared run, if it came that far. By then the device's memory is free again.
func attempt(ctx context.Context, chosen setup.Choice, env *setup.Env) (e *experiment, _ *store.Result, err error) {
	defer device.Recover(&err)
	dev, err := env.OpenDevice(chosen.Config.Precision)
	if err != nil {
		return nil, nil, err
	}
	defer dev.Close()
	loaded, err := task.Load(ctx, chosen, env)
	if err != nil {
		return nil, nil, err
	}
	if e, err = prepare(ctx, chosen, loaded, env); err != nil {
		return nil, nil, err
	}
	result, err := e.complete(ctx, dev)
	return e, result, err
}

// complete takes a prepared run, or its teacher, the rest of the way.
func (e *experiment) complete(ctx context.Context, dev *tensor.Device) (*store.Result, error) {
	if result, err := e.lookUp(ctx, dev); result != nil || err != nil {
		return result, err
	}
	unlock, err := e.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	// The process that held the lock may have stored it.
	if result, err := e.lookUp(ctx, dev); result != nil || err != nil {
		return result, err
	}
	result, err := e.produce(ctx, dev)
	if err != nil && ctx.Err() == nil && !e.folder.Replacement().Finished() {
		_ = e.folder.DropReplacement() // the old result stands, and why the new one failed matters more
	}
	return result, err
}

// produce trains the run in its locked folder.
func (e *experiment) produce(ctx context.Context, dev *tensor.Device) (_ *store.Result, err error) {
	defer device.Recover(&err)
	if err := e.extractFirst(ctx, dev); err != nil {
		return nil, err
	}
	if err := e.trial.ForeseeShortage(ctx, dev); err != nil {
		return nil, err
	}
	e.judge = &runJudge{run: e, dev: dev}
	if err := e.trainFirst(ctx, dev); err != nil {
		return nil, err
	}
	if err := e.askTheTruth(ctx); err != nil {
		return nil, err
	}
	if err := e.takeBudget(ctx, dev); err != nil {
		return nil, err
	}
	if err := e.chooseWords(ctx, dev); err != nil {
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
	if e.first != nil {
		return e.finishRefit(context.WithoutCancel(ctx), dev, outcome, taught)
	}
	return e.finish(context.WithoutCancel(ctx), dev, outcome, taught)
}

// Locate returns the folder that Train uses for a config.
func Locate(ctx context.Context, config setup.Config, env *setup.Env) (dir string, err error) {
	outline, err := OutlineOf(ctx, config, env)
	if err != nil {
		return "", err
	}
	return outline.Dir, nil
}

// extractFirst takes the threads of a sweep's other jobs too, since they wait for the same features.
func (e *experiment) extractFirst(ctx context.Context, dev *tensor.Device) (err error) {
	if o := e.env; e.Head != nil && o.Jobs > 1 && dev.Name() == "cpu" {
		if dev, err = tensor.Open("cpu", min(o.Threads*o.Jobs, tensor.Cores())); err != nil {
			return err
		}
		defer dev.Close()
		if err := dev.SetPrecision(cmp.Or(e.Config.Precision, "fp32")); err != nil {
			return err
		}
	}
	return e.Extract(ctx, e.featureWork(dev))
}

// featureWork leaves the choice of a precision to the body only in a frozen run.
func (e *experiment) featureWork(dev *tensor.Device) frozen.Work {
	if e.Body == nil {
		return task.FeatureWork(e.env, dev, cmp.Or(e.Config.Precision, "fp32"))
	}
	return task.FeatureWork(e.env, dev, e.Config.Precision)
}

// precision returns that in which the run is made on a device.
func (e *experiment) precision(dev *tensor.Device) string {
	if e.Body == nil {
		return e.featureWork(dev).Precision
	}
	return e.Body.Precision(e.featureWork(dev))
}
