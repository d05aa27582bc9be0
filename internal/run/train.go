package run

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// train fits the net, from the folder's checkpoint if it has one.
func (e *experiment) train(ctx context.Context, dev *tensor.Device) (*train.Outcome, error) {
	o := e.options
	epochs := &epochLog{folder: e.work}
	e.judge = &runJudge{run: e, dev: dev}
	job := train.Job{
		Device:          dev,
		Split:           e.split,
		Plan:            e.plan,
		Recipe:          e.recipe,
		Method:          e.hooks,
		Seed:            e.config.Seed,
		BatchSize:       e.config.BatchSize,
		Checkpoint:      e.work.Path(store.Checkpoint),
		CheckpointEvery: o.CheckpointEvery,
		Probes:          probeStore{e},
		Judge:           e.judge,
		OnResume:        o.onResume,
		OnStep:          o.onStep(Training{Name: e.method.Name, Auxiliary: e.teaches, Epochs: e.recipe.Epochs}),
		OnEpoch: func(history []train.Epoch) error {
			if o.OnEpoch != nil {
				o.OnEpoch(history[len(history)-1], e.recipe.Epochs)
			}
			return epochs.update(history)
		},
	}
	if e.teacher != nil {
		work := o.featureWork(dev, e.config.Precision)
		job.Teacher = &teacherOn{storedRun: e.teacher.storedRun, work: work}
	}
	if e.data.Setting.Imbalance > 1 {
		o.logf("the imbalance leaves %d training examples", len(e.split.Train))
	}
	o.logf("training %s with %s for %d epochs on %s, in %s",
		e.net.Name, e.method.Name, e.recipe.Epochs, dev, e.folder)

	outcome, err := train.Fit(ctx, job)
	if err != nil {
		_ = epochs.flush() // why the run stopped matters more
	}
	return outcome, err
}

// epochLog keeps epochs.jsonl current while the run trains.
type epochLog struct {
	folder    store.Folder
	unwritten []train.Epoch // the whole history, if the file lacks its end
	written   time.Time
}

// update writes at most once a second, since replacing the file can take longer than a small epoch.
func (l *epochLog) update(history []train.Epoch) error {
	l.unwritten = history
	if time.Since(l.written) < time.Second {
		return nil
	}
	return l.flush()
}

func (l *epochLog) flush() error {
	history := l.unwritten
	if history == nil {
		return nil
	}
	l.unwritten = nil
	l.written = time.Now()
	return writeEpochs(l.folder, history)
}

func writeEpochs(folder store.Folder, history []train.Epoch) error {
	return folder.Write(store.Epochs, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		for _, epoch := range history {
			if err := encoder.Encode(epoch); err != nil {
				return err
			}
		}
		return nil
	})
}
