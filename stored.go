package curbench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/device"
	"github.com/curbench-go/curbench/internal/runfolder"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
)

// storedRun is a finished run with its data.
type storedRun struct {
	task
	folder runfolder.Folder
	record runfolder.Record
	split  *data.Split
}

// openRun reads the run's data, unless the caller has it already.
func openRun(ctx context.Context, dir string, loaded *task, options *Options) (run *storedRun, err error) {
	run = &storedRun{folder: runfolder.Folder(dir)}
	if run.record, err = run.folder.Record(); err != nil {
		return nil, err
	}
	name, net, err := lookUpTask(Config{Data: run.record.Data, Net: run.record.Net})
	if err != nil {
		return nil, fmt.Errorf("%s was made by another program: %v", dir, err) //nolint:errorlint // not the caller's mistake
	}
	if loaded != nil {
		run.task = *loaded
	} else if run.task, err = loadData(ctx, name.Source, options); err != nil {
		return nil, err
	}
	if run.dataHash != run.record.Hashes["data"] {
		return nil, fmt.Errorf("%s was trained on other data: on %s as it was then", dir, name.Source.Name)
	}
	if run.plan, err = net.Plan(ctx, model.Task{Dataset: run.dataset, Store: options.store(), Pretrained: run.folder.Path(runfolder.Model)}); err != nil {
		return nil, err
	}
	run.split, err = run.dataset.Split(name.Setting, run.record.Seed)
	return run, err
}

// withBest lends the net with the best weights to a function, on a device of its own.
func (r *storedRun) withBest(options *Options, use func(net *model.Net) error) (err error) {
	defer device.Recover(&err)
	dev, err := options.open()
	if err != nil {
		return err
	}
	defer dev.Close()
	_ = dev.SetPrecision(cmp.Or(r.record.Precision, "fp32")) // a device without it scores in fp32
	net, err := r.best(dev)
	if err != nil {
		return err
	}
	return use(net)
}

func (r *storedRun) best(dev *tensor.Device) (*model.Net, error) {
	path := r.folder.Path(runfolder.Best)
	best, err := weights.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the weights of %s were not kept; repeat its run with --rerun", r.folder)
	} else if err != nil {
		return nil, err
	}
	net, err := r.plan.Restore(dev, len(r.dataset.Classes), best)
	if err != nil {
		return nil, fmt.Errorf("%s does not fit the net: %w", path, err)
	}
	return net, nil
}
