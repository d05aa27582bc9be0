// Package trained puts a finished run to use: it scores, predicts, lists its examples and exports its net.
package trained

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/curbench-go/curbench/internal/reader/decisions"
	"github.com/curbench-go/curbench/internal/run/task"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/tensor"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/maths/floating"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run/frozen"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/model"
)

// Run is a finished run with its data.
type Run struct {
	task.Task
	Folder store.Folder
	Record store.Record
	Split  *data.Split
	// Opened is nil for a teacher that may have yet to be trained.
	Opened *store.Opened
}

func (r *Run) readRecord() (err error) {
	if r.Opened, err = r.Folder.Open(); err != nil {
		return err
	}
	r.Record = r.Opened.Record
	if r.Record.Outside {
		return usage.Errorf("%s was trained in a loop of your own, so it holds neither the net "+
			"nor the data", r.Folder)
	}
	return nil
}

// Open reads the run's data, unless the caller has it already.
func Open(ctx context.Context, dir string, loaded *task.Task, env *setup.Env) (run *Run, err error) {
	run = &Run{Folder: store.Folder(dir)}
	if err := run.readRecord(); err != nil {
		return nil, err
	}
	net, err := model.Find(run.Record.Net)
	if err != nil {
		return nil, run.alien(err)
	}
	name, setting := data.CutSetting(run.Record.Data)
	if loaded != nil {
		run.Task = task.Task{Dataset: loaded.Dataset, DataHash: loaded.DataHash}
	} else if run.Task, err = run.readData(ctx, net, env); err != nil {
		return nil, err
	}
	if run.DataHash != run.Record.Hashes["data"] {
		return nil, fmt.Errorf("%s was trained on other data: %s has changed since, or is now read or split "+
			"in another way; \"evaluate RUN PATH\" scores the run on any file, and --rerun trains it anew", dir, name)
	}
	if run.Split, err = run.Divide(ctx, setting, run.Record.Seed, env); err != nil {
		return nil, err
	}
	if run.Record.Refit {
		run.Split = run.Dataset.Unsplit()
	}
	if err := run.readAnswers(); err != nil {
		return nil, err
	}
	if run.LabelsHash != run.Record.Hashes[store.Labels] {
		return nil, fmt.Errorf("%s was trained on other human labels than those in %s", dir, env.Store.Dir)
	}
	if !run.Record.Freeze {
		run.Measure(run.Split)
	}
	if err := run.planStored(ctx, net, env); err != nil {
		return nil, err
	}
	if run.Record.Freeze { // its head is planned on its body
		run.Measure(run.Split)
	}
	return run, nil
}

// readAnswers takes those that the run keeps, since a person's file may have grown.
func (r *Run) readAnswers() error {
	if r.Record.Reviews == 0 {
		return nil
	}
	if err := r.Opened.Verify(store.Decisions); err != nil {
		return err
	}
	unchecked := r.LabelsHash
	_, err := r.ReadDecisions(r.Split, decisions.Subject{}, r.Folder.Path(store.Decisions))
	if r.Record.ReviewBy != setup.ByPerson { // simulated ones follow from the config
		r.LabelsHash = unchecked
	}
	return err
}

// planStored fits the net from the files that the run keeps, and reads them as the run did.
func (r *Run) planStored(ctx context.Context, net *model.Spec, env *setup.Env) (err error) {
	if err := r.Opened.Verify(store.Model); err != nil {
		return err
	}
	return r.planVerified(ctx, net, env)
}

func (r *Run) planVerified(ctx context.Context, net *model.Spec, env *setup.Env) (err error) {
	if r.Record.Freeze {
		return r.planStoredFrozen(ctx, net, env)
	}
	fit := model.Task{Dataset: r.Dataset, Store: env.Store, Pretrained: r.Folder.Path(store.Model), OfRun: true}
	r.Plan, err = net.Plan(ctx, fit)
	return err
}

func (r *Run) alien(cause error) error {
	//nolint:errorlint // it is not the caller's mistake
	return fmt.Errorf("%s was made by another program: %v", r.Folder, cause)
}

// DataOf returns the config that reads a run's data as the run did, without its setting. Unless a
// path is given, a user's own data is looked for where it lay, and then in the data folder.
func DataOf(run *store.Opened, path, dataDir string) (setup.Config, error) {
	record := run.Record
	if lay := record.Path; path == "" && lay != "" {
		path = lay
		if _, err := os.Stat(path); err != nil {
			// Join would drop a "./", and the file might then be taken for a dataset's name.
			path = dataDir + string(filepath.Separator) + filepath.Base(lay)
		}
		if _, err := os.Stat(path); err != nil {
			return setup.Config{}, fmt.Errorf("the run's data is no longer at %s; "+
				"give the folder that now holds %s with --data-dir", lay, filepath.Base(lay))
		}
	}
	result, err := run.Result()
	if err != nil {
		return setup.Config{}, err
	}
	how := record.DataOptions
	if result.Metric == metric.Accuracy { // it was once the default for uneven classes too
		how.Metric = result.Metric
	}
	name, _ := data.CutSetting(record.Data)
	return setup.Config{Data: cmp.Or(path, name), DataOptions: how, Net: record.Net, Seed: record.Seed}, nil
}

func (r *Run) readData(ctx context.Context, net *model.Spec, env *setup.Env) (task.Task, error) {
	config, err := DataOf(r.Opened, "", env.Store.Dir)
	if err != nil {
		return task.Task{}, err
	}
	parse := data.ParseRegistered
	if r.Record.Path != "" {
		parse = data.ParseName
	}
	parsed, err := parse(config.Data)
	if err != nil {
		return task.Task{}, r.alien(err)
	}
	source := parsed.Source.With(r.Record.DataOptions).As(net.Domain)
	if net.ByModel {
		source = source.Streamed()
	}
	loaded, err := task.LoadData(ctx, source, config.DataOptions, env)
	if err != nil && r.Record.Path != "" && ctx.Err() == nil {
		err = fmt.Errorf("the run's data cannot be read as it was, though \"evaluate RUN PATH\" may still score it: %w", err)
	}
	return loaded, err
}

// withBest lends the net with the best weights to a function, on a device of its own.
func (r *Run) withBest(ctx context.Context, env *setup.Env, use func(net *model.Net) error) (err error) {
	defer device.Recover(&err)
	precision, err := r.precision()
	if err != nil {
		return err
	}
	work, err := openDevice(precision, env)
	if err != nil {
		return err
	}
	defer work.Device.Close()
	net, err := r.Best(ctx, work)
	if err != nil {
		return err
	}
	return use(net)
}

// precision returns that in which the run was made.
func (r *Run) precision() (string, error) {
	if !r.Record.Freeze {
		return r.Record.Precision, nil
	}
	result, err := r.Opened.Result() // the record has only what the user chose
	if err != nil {
		return "", err
	}
	return result.Precision, nil
}

func openDevice(precision string, env *setup.Env) (frozen.Work, error) {
	dev, err := env.OpenDevice("")
	if err != nil {
		return frozen.Work{}, err
	}
	return WorkIn(precision, env, dev), nil
}

// WorkIn sets a device to the precision in which a run was made. A device without it scores in fp32.
func WorkIn(precision string, env *setup.Env, dev *tensor.Device) frozen.Work {
	if precision == "" || dev.SetPrecision(precision) != nil {
		precision = "fp32"
	}
	return task.FeatureWork(env, dev, precision)
}

// Best returns the net with the best weights.
func (r *Run) Best(ctx context.Context, work frozen.Work) (*model.Net, error) {
	best, err := r.Folder.ReadBest()
	if err != nil {
		return nil, err
	}
	if err := r.RestoreWords(); err != nil {
		return nil, err
	}
	if err := r.Extract(ctx, work); err != nil {
		return nil, err
	}
	net, err := r.Plan.Restore(work.Device, len(r.Dataset.Classes), best)
	if err != nil {
		return nil, r.Folder.Damaged(store.Best, "it does not fit the net: "+err.Error())
	}
	return net, nil
}

// RestoreWords gives a frozen head the terms that it was trained on, if it reads words.
func (r *Run) RestoreWords() error {
	if !r.MayReadWords() {
		return nil
	}
	name := path.Join(store.Model, frozen.WordsFile)
	content, err := r.Folder.Read(name)
	if err != nil {
		return err
	}
	if err := r.Head.RestoreWords(content); err != nil {
		return r.Folder.Damaged(name, err.Error())
	}
	return nil
}

// Logits refuses those that are not finite, which is all that shows of some damage to a run without
// checksums.
func (r *Run) Logits(ctx context.Context, net *model.Net, rows []int) ([][]float32, error) {
	logits, err := net.Logits(ctx, rows, r.Record.BatchSize)
	if err != nil {
		return nil, err
	}
	for i, row := range logits {
		switch {
		case floating.AllFinite(row):
		case r.Folder.Sealed():
			return nil, fmt.Errorf("the net's scores for the example %s are not finite", r.Dataset.RowID(rows[i]))
		default:
			return nil, r.Folder.Damaged(store.Best, "the net's scores are not finite")
		}
	}
	return logits, nil
}

// planStoredFrozen finds the pretrained model again, since the run's folder holds only the head.
func (r *Run) planStoredFrozen(ctx context.Context, net *model.Spec, env *setup.Env) error {
	r.NoWords = r.Record.Hashes[store.Words] == ""
	if err := r.PlanFrozen(ctx, net.OfRun(), r.Record.Pretrained, env); err != nil {
		return fmt.Errorf("%s is frozen, and needs its pretrained model: %w", r.Folder, err)
	}
	if r.PretrainedHash != r.Record.Hashes["pretrained"] {
		return fmt.Errorf("%s is frozen, and its pretrained model %s has changed since; restore that, "+
			"or train a new run", r.Folder, r.Record.Net)
	}
	return nil
}
