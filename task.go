package curbench

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/model"
)

// task is a dataset that has been read, with the net that was fitted to it. Runs only read it.
type task struct {
	dataset *data.Dataset
	plan    *model.Plan

	dataHash, pretrainedHash string
}

func loadData(ctx context.Context, source *data.Source, how data.Options, options *Options) (t task, err error) {
	if t.dataset, err = source.Load(ctx, options.store(), how); err == nil {
		t.dataHash = t.dataset.Hash()
	}
	return t, err
}

func loadTask(ctx context.Context, n names, options *Options) (t task, err error) {
	if t, err = loadData(ctx, n.data.Source, n.config.DataOptions, options); err != nil {
		return t, err
	}
	options.logf("%s: %s", n.data.Source, t.dataset.Summary())
	if t.plan, err = n.net.Plan(ctx, model.Task{Dataset: t.dataset, Store: options.store(), Pretrained: n.config.Pretrained}); err != nil {
		return t, err
	}
	t.pretrainedHash, err = hashPretrained(t.plan)
	return t, err
}

// fitted returns the task with the statistics that its examples lack, measured on a training split.
func (t task) fitted(ctx context.Context, net *model.Spec, split *data.Split, pretrained string, options *Options) (_ task, err error) {
	if fitter, ok := t.dataset.Examples.(data.Fitter); ok {
		if examples := fitter.Fit(split.Train); examples != nil {
			t.dataset, t.plan = new(*t.dataset), nil
			t.dataset.Examples = examples
		}
	}
	if t.plan == nil {
		t.plan, err = net.Plan(ctx, model.Task{Dataset: t.dataset, Store: options.store(), Pretrained: pretrained})
	}
	return t, err
}

// Cache keeps the latest dataset in memory, so that runs on the same data and net read it once. The
// zero value is ready, and runs may share it at the same time.
type Cache struct {
	mutex sync.Mutex
	key   string
	task  task
	err   error
}

func (c *Cache) load(ctx context.Context, n names, options *Options) (task, error) {
	if c == nil {
		return loadTask(ctx, n, options)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	key := fmt.Sprintf("%#v", []any{n.data.Source.String(), n.config.DataOptions, n.net.Name, n.config.Pretrained, options.store().Dir})
	if key != c.key || errors.Is(c.err, context.Canceled) {
		c.key, c.task = key, task{}
		c.task, c.err = loadTask(ctx, n, options)
	}
	return c.task, c.err
}
