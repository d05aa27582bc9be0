package run

import (
	"context"

	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/tensor"
)

// chooseWords settles whether a frozen head reads words, by the labels that it will be trained on. A run that
// resumes keeps its choice, which another device might make otherwise.
func (e *experiment) chooseWords(ctx context.Context, dev *tensor.Device) error {
	if !e.MayReadWords() {
		return nil
	}
	begun := trained.Run{Task: e.Task, Folder: e.folder}
	if e.folder.Finished() {
		begun.Folder = e.folder.Replacement()
	}
	if begun.Folder.Has(store.Checkpoint) && !e.env.Rerun {
		_ = begun.RestoreWords() // if they are damaged, choosing again is the best that can be done
	}
	return e.Head.ChooseWords(ctx, e.featureWork(dev), e.split, e.Config.BatchSize)
}
