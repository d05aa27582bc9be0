package task

import (
	"context"
	"fmt"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run/frozen"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
)

// A frozen run's plan is that of a head. Its identity and folder are known without the features, so
// they are computed only when the head is trained or scored.

// OpenBody fits a pretrained net to a dataset, for its features. It also returns the hash of its files.
func OpenBody(
	ctx context.Context,
	net *model.Spec,
	pretrained string,
	dataset *data.Dataset,
	env *setup.Env,
) (body *frozen.Body, hash string, err error) {
	fit := model.Task{Dataset: dataset, Store: env.Store, Pretrained: pretrained, Frozen: true}
	plan, err := net.Plan(ctx, fit)
	if err != nil {
		return nil, "", err
	}
	if plan.Weights == nil {
		return nil, "", usage.Errorf("%s has no pretrained weights to freeze", net.Name)
	}
	hash, sums, err := hashPretrained(plan)
	if err != nil {
		return nil, "", err
	}
	identity := fmt.Sprint(hash, " ", net.Revision)
	if net.Revision == 0 {
		if identity, err = HashExecutable(); err != nil {
			return nil, "", err
		}
		identity += hash
	}
	body = frozen.NewBody(plan, dataset, identity)
	body.BearsIntegers = plan.FitsIntegers && len(sums) == 1 && model.BearsIntegers(sums[0])
	return body, hash, nil
}

// PlanFrozen is planNet for a frozen run.
func (t *Task) PlanFrozen(ctx context.Context, net *model.Spec, pretrained string, env *setup.Env) (err error) {
	if t.Body, t.PretrainedHash, err = OpenBody(ctx, net, pretrained, t.Dataset, env); err != nil {
		return err
	}
	t.planHead(nil)
	return nil
}

// planHead takes the rows that the head will be trained on.
func (t *Task) planHead(train []int) {
	t.Head = frozen.NewHead(t.Body, t.Dataset, train, !t.NoWords)
	t.Plan = t.Head.Plan
}

// Extract gives a frozen run's head its features, and does nothing for other runs.
func (t *Task) Extract(ctx context.Context, work frozen.Work) error {
	if t.Head == nil {
		return nil
	}
	features, err := t.Body.Features(ctx, work)
	if err == nil {
		t.Head.Give(features)
	}
	return err
}

// MayReadWords reports whether the net is a frozen one whose head may read the words of a text too.
func (t *Task) MayReadWords() bool { return t.Head != nil && t.Head.MayReadWords() }

// FeatureWork takes the precision that the device is set to, or "" for a body's default.
func FeatureWork(env *setup.Env, dev *tensor.Device, precision string) frozen.Work {
	return frozen.Work{
		Device:    dev,
		Precision: precision,
		Cache:     env.Store.CacheDir,
		Log:       env.Logf,
		Progress:  env.Store.Progress,
	}
}

// JudgeFeatures returns those of a pretrained body, which may be nil, and those that need no net unless they would
// add nothing to them. Their statistics come from the given rows.
func JudgeFeatures(
	ctx context.Context, body *frozen.Body, work frozen.Work, examples data.Examples, rows []int,
) (all []describe.Features, err error) {
	if body == nil {
		fixed, err := describe.Fixed(examples, rows)
		return []describe.Features{fixed}, err
	}
	features, err := body.Describe(ctx, work, rows)
	if err != nil {
		return nil, err
	}
	all = append(all, features)
	if fixed, lacking := describe.Fixed(examples, rows); lacking == nil && fixed.BesideNet {
		all = append(all, fixed)
	}
	return all, nil
}
