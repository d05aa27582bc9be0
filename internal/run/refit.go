package run

import (
	"context"
	"encoding/json"
	"io"
	"math"

	"github.com/curbench-go/curbench/internal/run/task"
	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// A refit trains on all labelled rows. That leaves nothing to choose by or to score on, so an ordinary run comes
// first, and the refit takes over its choices and its scores.

// firstRun is that ordinary run.
type firstRun struct {
	*experiment
	// These are set by trainFirst.
	result *store.Result
	until  int // the refit's last epoch
}

// prepareFirst takes the task as it was loaded.
func (e *experiment) prepareFirst(ctx context.Context, loaded task.Task) error {
	chosen := e.Choice
	chosen.Config.Refit = false
	first, err := prepare(ctx, chosen, loaded, e.env.ForPrerequisite())
	if err != nil {
		return err
	}
	first.teaches = true
	first.mends = e.env.Rerun
	e.first = &firstRun{experiment: first}
	e.split = e.Dataset.Unsplit()
	return nil
}

// trainFirst gives a refit all that the first run settles.
func (e *experiment) trainFirst(ctx context.Context, dev *tensor.Device) (err error) {
	first := e.first
	if first == nil {
		return nil
	}
	if !first.folder.Finished() {
		e.env.Logf("a run with held-out examples comes first, for the score")
	}
	if first.result, err = first.complete(ctx, dev); err != nil {
		return err
	}
	if first.until, err = first.lastEpoch(); err != nil {
		return err
	}
	if e.MayReadWords() {
		e.Head.SettleWords(first.result.Words > 0)
	}
	if e.Config.Reviews == 0 {
		return nil
	}
	first.judge = &runJudge{run: first.experiment, dev: dev}
	if err := first.askTheTruth(ctx); err != nil {
		return err
	}
	e.checked, err = task.Check(e.split, first.checked.Answers, nil)
	return err
}

// lastEpoch is the first run's best. But the end of a decayed schedule is steadier than an epoch which was picked
// from many, so it takes that unless it scored clearly lower. The Brier score's choice is steady itself.
func (first *firstRun) lastEpoch() (int, error) {
	best, recipe := first.result.BestEpoch, first.recipe
	if !recipe.Decays() || recipe.ChoosesByBrier(first.split) {
		return best, nil
	}
	folder, err := first.folder.Open()
	if err != nil {
		return 0, err
	}
	var last train.Epoch
	err = folder.EachEpoch(func(_ int, line string) bool { return json.Unmarshal([]byte(line), &last) == nil })
	// This is twice the standard error of the difference between two nets that disagree on a tenth.
	if margin := 2 * math.Sqrt(0.1/float64(len(first.split.Valid))); float64(first.result.Valid-last.Valid) > margin {
		return best, err
	}
	return recipe.Epochs, err
}

// finishRefit stores the net that was trained, with the first run's scores and predictions.
func (e *experiment) finishRefit(ctx context.Context, dev *tensor.Device, o *train.Outcome, taught lesson) (*store.Result, error) {
	first := e.first
	stored := trained.Run{Task: first.Task, Folder: first.folder}
	firstNet, err := stored.Best(ctx, trained.WorkIn(first.result.Precision, e.env, dev))
	if err != nil {
		return nil, err
	}
	defer firstNet.Free()
	if firstNet.Offset != nil { // validation may have chosen it
		o.Net.Offset = firstNet.Offset
		o.Best = &model.Snapshot{}
		o.Net.Save(o.Best)
	}
	if err := e.carryCalibration(ctx, firstNet, o.Net); err != nil {
		return nil, err
	}
	_, answers, err := trained.Score(ctx, firstNet, first.split, first.record.BatchSize)
	if err != nil {
		return nil, err
	}
	if err := e.work.WritePredictions(e.Dataset, answers); err != nil {
		return nil, err
	}
	seen := func(w io.Writer) error { return trained.WriteSeen(w, e.Dataset.Examples, e.split.Train) }
	if err := e.work.Write(store.Seen, seen); err != nil {
		return nil, err
	}

	result := e.describe(dev, o, taught)
	result.Evaluation = first.result.Evaluation
	result.RefitOf = first.record.Name()
	result.TrueTest = first.result.TrueTest
	result.Privileged = first.result.Privileged
	result.Last = first.result.Last
	result.NoiseAUC = first.result.NoiseAUC
	result.Judge = first.result.Judge
	result.AsBase, result.Starved = first.result.AsBase, first.result.Starved
	result.RunWarnings = first.result.RunWarnings
	result.Warnings = e.Warnings(result.RunWarnings)
	return result, e.store(o, result)
}
