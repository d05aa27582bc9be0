package run

import (
	"context"

	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// train fits the net, from the folder's checkpoint if it has one.
func (e *experiment) train(ctx context.Context, dev *tensor.Device) (*train.Outcome, error) {
	o := e.env
	epochs := &store.EpochLog{Folder: e.work}
	job := train.Job{
		Device:          dev,
		Split:           e.split,
		Plan:            e.Plan,
		Recipe:          e.recipe,
		Method:          e.Hooks,
		Seed:            e.Config.Seed,
		BatchSize:       e.Config.BatchSize,
		Checkpoint:      e.work.Path(store.Checkpoint),
		CheckpointEvery: o.CheckpointEvery,
		Probes:          probeStore{e},
		Judge:           e.judge,
		OnResume:        o.OnResume,
		OnStep:          o.OnStep(setup.Training{Name: e.Method.Name, Auxiliary: e.teaches, Epochs: e.recipe.Epochs}),
		OnEpoch: func(history []train.Epoch) error {
			if o.OnEpoch != nil {
				o.OnEpoch(history[len(history)-1], e.recipe.Epochs)
			}
			return epochs.Update(history)
		},
	}
	if e.first != nil {
		job.Until = e.first.until
		o.Logf("refitting on all %d examples, up to epoch %d", len(e.split.Train), job.Until)
	}
	if e.teacher != nil {
		work := e.featureWork(dev)
		job.Teacher = &teacherOn{Run: e.teacher.Run, work: work}
	}
	if e.Data.Setting.Imbalance > 1 {
		o.Logf("the imbalance leaves %d training examples", len(e.split.Train))
	}
	o.Logf("training %s with %s for %d epochs on %s, in %s",
		e.Net.Name, e.Method.Name, e.recipe.Epochs, dev, e.folder)

	outcome, err := train.Fit(ctx, job)
	if err != nil {
		_ = epochs.Flush() // why the run stopped matters more
	}
	return outcome, err
}
