package run

import (
	"cmp"
	"context"
	"fmt"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run/frozen"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
)

// A frozen run's plan is that of a head. Its identity and folder are known without the features, so
// they are computed only when the head is trained or scored.

// openBody fits a pretrained net to a dataset, for its features. It also returns the hash of its files.
func openBody(
	ctx context.Context,
	net *model.Spec,
	pretrained string,
	dataset *data.Dataset,
	options *Options,
) (body *frozen.Body, hash string, err error) {
	task := model.Task{Dataset: dataset, Store: options.Store, Pretrained: pretrained, Frozen: true}
	plan, err := net.Plan(ctx, task)
	if err != nil {
		return nil, "", err
	}
	if plan.Weights == nil {
		return nil, "", usage.Errorf("%s has no pretrained weights to freeze", net.Name)
	}
	if hash, err = hashPretrained(plan); err != nil {
		return nil, "", err
	}
	identity := fmt.Sprint(hash, " ", net.Revision)
	if net.Revision == 0 {
		if identity, err = hashExecutable(); err != nil {
			return nil, "", err
		}
		identity += hash
	}
	return &frozen.Body{Plan: plan, Examples: dataset.Examples, Identity: identity}, hash, nil
}

// planFrozen is planNet for a frozen run.
func (t *task) planFrozen(ctx context.Context, net *model.Spec, pretrained string, options *Options) (err error) {
	if t.body, t.pretrainedHash, err = openBody(ctx, net, pretrained, t.dataset, options); err != nil {
		return err
	}
	t.planHead(nil)
	return nil
}

// planHead takes the rows that the head will be trained on.
func (t *task) planHead(train []int) {
	t.head = frozen.NewHead(t.body, train)
	t.plan = t.head.Plan
}

// planStoredFrozen finds the pretrained model again, since the run's folder holds only the head.
func (r *storedRun) planStoredFrozen(ctx context.Context, net *model.Spec, options *Options) error {
	if err := r.planFrozen(ctx, net, r.record.Pretrained, options); err != nil {
		return fmt.Errorf("%s is frozen, and needs its pretrained model: %w", r.folder, err)
	}
	if r.pretrainedHash != r.record.Hashes["pretrained"] {
		return fmt.Errorf("%s is frozen, and its pretrained model %s has changed since; restore that, "+
			"or train a new run", r.folder, r.record.Net)
	}
	return nil
}

// extract gives a frozen run's head its features, and does nothing for other runs.
func (t *task) extract(ctx context.Context, work frozen.Work) error {
	if t.head == nil {
		return nil
	}
	features, err := t.body.Features(ctx, work)
	t.head.Give(features)
	return err
}

// extractFirst takes the threads of a sweep's other jobs too, since they wait for the same features.
func (e *experiment) extractFirst(ctx context.Context, dev *tensor.Device) (err error) {
	if o := e.options; e.head != nil && o.Jobs > 1 && dev.Name() == "cpu" {
		if dev, err = tensor.Open("cpu", min(o.Threads*o.Jobs, tensor.Cores())); err != nil {
			return err
		}
		defer dev.Close()
		if err := dev.SetPrecision(cmp.Or(e.config.Precision, "fp32")); err != nil {
			return err
		}
	}
	return e.extract(ctx, e.options.featureWork(dev, e.config.Precision))
}

// featureWork takes the precision that the device is set to, as a record would have it.
func (o *Options) featureWork(dev *tensor.Device, precision string) frozen.Work {
	return frozen.Work{
		Device:    dev,
		Precision: precision,
		Cache:     o.FeatureDir,
		Log:       o.logf,
		Progress:  o.Store.Progress,
	}
}
