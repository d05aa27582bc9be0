package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/tokenizer"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/formats/reading"
	"github.com/curbench-go/curbench/internal/maths/floating"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run/frozen"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/model"
)

// storedRun is a finished run with its data.
type storedRun struct {
	task
	folder store.Folder
	record store.Record
	split  *data.Split
	// opened is nil for a teacher that may have yet to be trained.
	opened *store.Opened
}

func (r *storedRun) readRecord() (err error) {
	if r.opened, err = r.folder.Open(); err != nil {
		return err
	}
	r.record = r.opened.Record
	if r.record.Outside {
		return usage.Errorf("%s was trained in a loop of your own, so it holds neither the net "+
			"nor the data", r.folder)
	}
	return nil
}

// openRun reads the run's data, unless the caller has it already.
func openRun(ctx context.Context, dir string, loaded *task, options *Options) (run *storedRun, err error) {
	run = &storedRun{folder: store.Folder(dir)}
	if err := run.readRecord(); err != nil {
		return nil, err
	}
	net, err := model.Find(run.record.Net)
	if err != nil {
		return nil, run.alien(err)
	}
	name, setting := data.CutSetting(run.record.Data)
	if loaded != nil {
		run.task = task{dataset: loaded.dataset, dataHash: loaded.dataHash}
	} else if run.task, err = run.readData(ctx, name, net.Domain, options); err != nil {
		return nil, err
	}
	if run.dataHash != run.record.Hashes["data"] {
		return nil, fmt.Errorf("%s was trained on other data: on %s as it was then", dir, name)
	}
	if run.split, err = run.divide(ctx, setting, run.record.Seed, options); err != nil {
		return nil, err
	}
	if run.labelsHash != run.record.Hashes[store.Labels] {
		return nil, fmt.Errorf("%s was trained on other human labels than those in %s", dir, options.Store.Dir)
	}
	if !run.record.Freeze {
		run.measure(run.split)
	}
	return run, run.planStored(ctx, net, options)
}

// planStored fits the net from the files that the run keeps, and reads them as the run did.
func (r *storedRun) planStored(ctx context.Context, net *model.Spec, options *Options) error {
	if err := r.opened.Verify(store.Model); err != nil {
		return err
	}
	if r.record.Freeze {
		return r.planStoredFrozen(ctx, net, options)
	}
	if !r.folder.Has(store.Model + "/" + tokenizer.RevisionFile) {
		ctx = reading.AsFirst(ctx)
	}
	return r.planNet(ctx, net, r.folder.Path(store.Model), options)
}

func (r *storedRun) alien(cause error) error {
	//nolint:errorlint // it is not the caller's mistake
	return fmt.Errorf("%s was made by another program: %v", r.folder, cause)
}

// readData looks for a user's own data where it lay, and then under the same name in the data folder.
func (r *storedRun) readData(
	ctx context.Context,
	name string,
	domain data.Domain,
	options *Options,
) (task, error) {
	if lay := r.record.Path; lay != "" {
		name = lay
		if _, err := os.Stat(name); err != nil {
			// Join would drop a "./", and the file might then be taken for a dataset's name.
			name = options.Store.Dir + string(filepath.Separator) + filepath.Base(lay)
		}
		if _, err := os.Stat(name); err != nil {
			return task{}, fmt.Errorf("the run's data is no longer at %s; "+
				"give the folder that now holds %s with --data-dir", lay, filepath.Base(lay))
		}
	}
	parsed, err := data.ParseName(name)
	if err != nil {
		return task{}, r.alien(err)
	}
	source := parsed.Source.As(domain)
	if strings.Contains(r.record.Net, "/") { // a pretrained model
		source = source.Streamed()
	}
	t, err := loadData(ctx, source, r.record.Options, options)
	if err == nil && t.dataHash == r.record.Hashes["data"] || ctx.Err() != nil {
		return t, err
	}
	// The run may be from before a fix that changed how these files are read.
	first, failed := loadData(reading.AsFirst(ctx), source, r.record.Options, options)
	if failed == nil && first.dataHash == r.record.Hashes["data"] {
		return first, nil
	}
	return t, err
}

// withBest lends the net with the best weights to a function, on a device of its own.
func (r *storedRun) withBest(ctx context.Context, options *Options, use func(net *model.Net) error) (err error) {
	defer device.Recover(&err)
	dev, err := options.open()
	if err != nil {
		return err
	}
	defer dev.Close()
	precision := r.record.Precision
	if dev.SetPrecision(cmp.Or(precision, "fp32")) != nil {
		precision = "" // a device without it scores in fp32
	}
	net, err := r.best(ctx, options.featureWork(dev, precision))
	if err != nil {
		return err
	}
	return use(net)
}

func (r *storedRun) best(ctx context.Context, work frozen.Work) (*model.Net, error) {
	best, err := readBest(r.folder)
	if err != nil {
		return nil, err
	}
	if err := r.extract(ctx, work); err != nil {
		return nil, err
	}
	net, err := r.plan.Restore(work.Device, len(r.dataset.Classes), best)
	if err != nil {
		return nil, r.folder.Damaged(store.Best, "it does not fit the net: "+err.Error())
	}
	return net, nil
}

func readBest(folder store.Folder) (*weights.File, error) {
	if !folder.Has(store.Best) {
		return nil, fmt.Errorf("the weights of %s were not kept; repeat its run with --rerun", folder)
	}
	if err := folder.Verify(store.Best); err != nil {
		return nil, err
	}
	best, err := weights.Read(folder.Path(store.Best))
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, err
	}
	if err != nil {
		return nil, folder.Damaged(store.Best, "it is cut short, or is not a safetensors file")
	}
	for _, array := range best.Arrays {
		if !folder.Sealed() && !floating.AllFinite(array.Values) {
			return nil, folder.Damaged(store.Best, "some of its weights are not numbers")
		}
	}
	return best, nil
}

// logits refuses those that are not finite, which is all that shows of some damage to a run without
// checksums.
func (r *storedRun) logits(ctx context.Context, net *model.Net, rows []int) ([][]float32, error) {
	logits, err := net.Logits(ctx, rows, r.record.BatchSize)
	if err != nil {
		return nil, err
	}
	for i, row := range logits {
		switch {
		case floating.AllFinite(row):
		case r.folder.Sealed():
			return nil, fmt.Errorf("the net's scores for the example %s are not finite", r.dataset.RowID(rows[i]))
		default:
			return nil, r.folder.Damaged(store.Best, "the net's scores are not finite")
		}
	}
	return logits, nil
}
