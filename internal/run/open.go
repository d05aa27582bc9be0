package run

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/store"
)

// stored reports whether the folder holds all that is wanted of the run.
func (e *experiment) stored() bool {
	next := e.folder.Replacement()
	switch {
	case e.options.Rerun || !e.folder.Finished():
		return false
	case next.Finished() || next.Has(store.Checkpoint): // of a rerun that was interrupted
		return false
	case e.teaches && !e.folder.Has(store.Best):
		return false
	}
	return true
}

// lookUp returns neither a result nor an error if the run has to be trained.
func (e *experiment) lookUp() (*Result, error) {
	if !e.stored() {
		return nil, nil
	}
	result, err := e.storedResult()
	if e.mends && errors.Is(err, store.ErrDamaged) {
		return nil, nil
	}
	return result, err
}

// storedResult returns the folder's result, or what is damaged.
func (e *experiment) storedResult() (*Result, error) {
	folder, err := e.folder.Open()
	if err != nil {
		return nil, err
	}
	if folder.Record.Hash() != e.record.Hash() {
		return nil, e.folder.Damaged(store.Config, "it describes another run")
	}
	if e.teaches {
		if err := checkBest(folder); err != nil {
			return nil, err
		}
	}
	result, err := resultOf(folder)
	if err != nil {
		return nil, err
	}
	if err := checkFiles(folder, result); err != nil {
		return nil, err
	}
	if result.RunWarnings == nil {
		result.RunWarnings = earlierRunWarnings(result.Warnings)
	}
	result.Warnings = e.warnings(result.RunWarnings)
	return result, nil
}

// lock also ends a replacement that another process left half done.
func (e *experiment) lock(ctx context.Context) (unlock func(), err error) {
	var onWait func()
	if e.options.Wait {
		onWait = e.options.onWait(e.folder)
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
	if e.options.Rerun {
		if err := errors.Join(e.folder.RemoveCheckpoint(), e.folder.DropReplacement()); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(e.work.Path(store.Model), 0o777); err != nil {
		return err
	}
	if err := e.work.WriteJSON(store.Config, e.record); err != nil {
		return err
	}
	for name, content := range e.plan.Files {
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
		Domain:       e.net.Domain,
		Classes:      e.dataset.Classes,
		Architecture: e.plan.Architecture,
	}
	if examples, ok := e.dataset.Examples.(data.Portable); ok {
		if card.Inputs, err = json.Marshal(examples.Form()); err != nil {
			return err
		}
	}
	return e.work.WriteJSON(store.ModelCard, card)
}
