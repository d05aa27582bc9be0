package run

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/tensor"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/store"
)

// stored reports whether the folder holds all that is wanted of the run.
func (e *experiment) stored() bool {
	next := e.folder.Replacement()
	switch {
	case e.env.Rerun || !e.folder.Finished():
		return false
	case next.Finished() || next.Has(store.Checkpoint): // of a rerun that was interrupted
		return false
	case e.teaches && !e.folder.Has(store.Best):
		return false
	}
	return true
}

// lookUp returns neither a result nor an error if the run has to be trained.
func (e *experiment) lookUp(ctx context.Context, dev *tensor.Device) (*store.Result, error) {
	if !e.stored() {
		return nil, nil
	}
	result, err := e.storedResult()
	if e.mends && errors.Is(err, store.ErrDamaged) {
		return nil, nil
	}
	if err == nil && result.Classes == nil && e.Dataset.Status == data.Own {
		err = e.addDetails(ctx, dev, result)
	}
	return result, err
}

// addDetails is for a run of an earlier release, which kept no predictions. They are made from its weights
// and put beside them, so that it can be compared as a new run is.
func (e *experiment) addDetails(ctx context.Context, dev *tensor.Device, result *store.Result) error {
	folder, err := e.folder.Open()
	if err != nil {
		return err
	}
	answers, err := folder.HeldOut()
	if errors.Is(err, fs.ErrNotExist) {
		if !folder.Has(store.Best) {
			return nil
		}
		answers, err = e.predictAgain(ctx, dev, result)
	}
	if err == nil {
		trained.Detail(&result.Evaluation, e.Dataset, answers.Sample)
	}
	return err
}

func (e *experiment) predictAgain(ctx context.Context, dev *tensor.Device, result *store.Result) (store.HeldOut, error) {
	run := trained.Run{Task: e.Task, Folder: e.folder}
	net, err := run.Best(ctx, trained.WorkIn(result.Precision, e.env, dev))
	if err != nil {
		return store.HeldOut{}, err
	}
	defer net.Free()
	_, answers, err := trained.Score(ctx, net, e.split, e.Config.BatchSize)
	if err == nil {
		_ = e.folder.WritePredictions(e.Dataset, answers) // the folder may be read-only
	}
	return answers, err
}

// storedResult returns the folder's result, or what is damaged.
func (e *experiment) storedResult() (*store.Result, error) {
	folder, err := e.folder.Open()
	if err != nil {
		return nil, err
	}
	if folder.Record.Hash() != e.record.Hash() {
		return nil, e.folder.Damaged(store.ConfigFile, "it describes another run")
	}
	if e.teaches {
		if err := folder.CheckBest(); err != nil {
			return nil, err
		}
	}
	result, err := folder.Result()
	if err != nil {
		return nil, err
	}
	if err := folder.CheckFiles(result); err != nil {
		return nil, err
	}
	if result.RunWarnings == nil { // the first release kept all warnings in one list
		result.RunWarnings = slices.DeleteFunc(append([]string{}, result.Warnings...), func(w string) bool {
			return !strings.HasPrefix(w, "on the ") // as in "on the test set, …"
		})
	}
	result.Warnings = e.Warnings(result.RunWarnings)
	return result, nil
}

// lock also ends a replacement that another process left half done.
func (e *experiment) lock(ctx context.Context) (unlock func(), err error) {
	var onWait func(dir string)
	if e.env.Wait {
		onWait = e.env.Waiting
	}
	if unlock, err = e.folder.Lock(ctx, onWait); err != nil {
		return nil, err
	}
	if e.folder.Replacement().Finished() {
		if err := e.folder.Replace(); err != nil {
			unlock()
			return nil, err
		}
	}
	return unlock, nil
}

// open writes what is known before training into the locked folder or, if that has a result, into its
// replacement.
func (e *experiment) open() error {
	e.work = e.folder
	if e.folder.Finished() {
		e.work = e.folder.Replacement()
	}
	if e.env.Rerun {
		if err := errors.Join(e.folder.RemoveCheckpoint(), e.folder.DropReplacement()); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(e.work.Path(store.Model), 0o777); err != nil {
		return err
	}
	if err := e.work.WriteJSON(store.ConfigFile, e.record); err != nil {
		return err
	}
	for name, content := range e.Plan.Files {
		file := e.work.Path(path.Join(store.Model, name))
		if err := atomicfile.WriteBytes(file, content); err != nil {
			return err
		}
	}
	return e.writeCard()
}

func (e *experiment) writeCard() (err error) {
	card := store.Card{
		Format:       store.Format,
		Net:          e.record.Net,
		Domain:       e.Net.Domain,
		Classes:      e.Dataset.Classes,
		Architecture: e.Plan.Architecture,
	}
	if examples, ok := e.Dataset.Examples.(data.Portable); ok {
		if card.Inputs, err = json.Marshal(examples.Form()); err != nil {
			return err
		}
	}
	return e.work.WriteJSON(store.ModelCard, card)
}
