package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

// grace is how long an interrupted hook may go on scoring. The state cannot be saved in the middle
// of a hook, so past that the run falls back on its last checkpoint.
const grace = 3 * time.Second

// Fit trains. If the context ends, it saves a checkpoint and returns the context's error.
func Fit(ctx context.Context, job Job) (outcome *Outcome, err error) {
	defer catch(&err)
	patient, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, giveUp) })()

	r := newRun(ctx, job)
	defer r.parts.stop()
	r.patient = patient
	if err := r.buildNet(); err != nil {
		return nil, err
	}
	if err := r.start(); err != nil {
		return nil, err
	}
	for r.Epoch() <= cmp.Or(job.Until, r.Epochs()) {
		if err := errors.Join(r.advance(), ctx.Err()); err != nil {
			return nil, r.stop(err)
		}
		if time.Since(r.lastSaved) >= job.CheckpointEvery {
			if err := r.save(); err != nil {
				return nil, err
			}
		}
	}
	r.optimizer.Forget(r.parameters()...)
	outcome = r.finish()
	outcome.Net = r.net
	outcome.Best = &r.best
	return outcome, nil
}

func (r *Run) buildNet() (err error) {
	r.net, err = r.job.Plan.Build(r.job.Device, r.Classes(), r.job.Seed)
	if err != nil {
		return err
	}
	r.scorer = ownScorer{r.net, r.job.BatchSize}
	r.optimizer = optim.New(r.job.Device, r.job.Recipe.Optimizer)
	r.inputs = r.net.NewBatch()
	r.Survey(r.trainable)
	return nil
}

// stop saves what can be saved before the run ends early.
func (r *Run) stop(cause error) error {
	err := r.save()
	if r.ctx.Err() == nil {
		return cause
	}
	if err != nil {
		return fmt.Errorf("interrupted, and %w", err)
	}
	return r.ctx.Err()
}

// advance does the smallest piece of work after which the state can be saved.
func (r *Run) advance() error {
	switch {
	case r.state.Pass.Order == nil:
		r.beginPass()
	case r.hasStep():
		r.train(r.nextBatch(r.job.BatchSize))
	default:
		return r.endPass(r.validate)
	}
	r.progress()
	return nil
}

// train takes the optimiser's step on a batch.
func (r *Run) train(b batch) {
	if len(b.ids) == 0 {
		return
	}
	view := data.View{
		Augment: true,
		Key:     uint64(r.passKey().For("augment")),
		Repeats: b.repeats,
		Share:   r.job.Device.Share,
	}
	if r.parts.Transform != nil {
		view.Images = r.parts.Transform(r)
		r.watchImages(view.Images)
	}
	r.inputs.Load(r.rows(b.ids), view)

	t := r.net.NewTape(tensor.Mode{Train: true, Record: true, Key: uint64(b.key)})
	step := r.newStep(t, b)
	defer step.release()
	features, logits := r.net.Forward(t, r.inputs)
	step.Logits = logits
	if t.Degenerate() {
		r.skip(b.slot, b.slot+len(b.ids))
		return
	}
	loss := step.objective()
	if loss == nil {
		return
	}
	if penalty := r.net.Penalty(t, features, logits); penalty != nil {
		loss = t.Add(loss, step.meanAsWeighed(penalty))
	}
	gradients := t.Backward(loss)
	r.optimizer.Step(r.parameters(), gradients, r.Rate())
	gradients.Free()
}

func (r *Run) parameters() []*tensor.Tensor { return nn.Parameters(r.net.Entries()) }

func (r *Run) validate() (metric.Value, error) {
	if !r.headIsWhole() {
		if r.Epoch() == r.Epochs() {
			return 0, fmt.Errorf("the method ends with a head of %d outputs for %d classes",
				r.net.Classes(), r.Classes())
		}
		return metric.Value(math.NaN()), nil
	}
	dataset, rows := r.job.Split.Dataset, r.job.Split.Valid
	if len(rows) == 0 {
		return metric.Value(math.NaN()), nil
	}
	r.requireRoom(len(rows))
	if r.offsets != nil {
		r.net.Offset = nil
	}
	logits, err := r.scorer.Logits(r.ctx, rows)
	if err != nil {
		return 0, err
	}
	r.requireFinite(logits...)
	if probe, ok := r.job.Method.(*probing); ok && probe.Probe.BestByLoss {
		return metric.Value(-stat.Mean(CrossEntropy(logits, r.job.Split.ValidLabels()), nil)), nil
	}
	if r.offsets != nil {
		offset, score := r.bestOffset(logits)
		r.net.Offset = offset
		return metric.Value(score), nil
	}
	if r.job.Recipe.ChoosesByBrier(r.job.Split) {
		r.brier = new(brier(logits, r.job.Split.ValidLabels()))
	}
	// An undefined score comes with its conventional value. The result warns of it, once.
	score, _ := dataset.Metric.Score(r.job.Split.ValidLabels(), logits)
	return metric.Value(score), nil
}
