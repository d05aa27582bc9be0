package run

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/curbench-go/curbench/internal/run/task"

	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// A method's control is plain training at the method's cost, with a learning rate that decays fully in
// that time (Kaddour et al., NeurIPS 2023). It has the method's number of epochs, made shorter or longer,
// so that both pick their best from as many validation scores.

var controlSpec = &method.Spec{Name: store.Control, Revision: 1}

// control is the method that trains one.
type control struct {
	examples int64 `state:"-"` // to train on, in all
}

// Select takes the epoch's part of a stream that goes through all examples, again and again.
func (m *control) Select(run *train.Run) (ids []int) {
	n, epochs := int64(run.Size()), int64(run.Epochs())
	until := func(epoch int) int64 { return max(m.examples, epochs) * int64(epoch) / epochs }
	for at, end := until(run.Epoch()-1), until(run.Epoch()); at < end; {
		rest := run.Rand("round", int(at/n)).Perm(run.Size())[at%n:]
		rest = rest[:min(int64(len(rest)), end-at)]
		ids = append(ids, rest...)
		at += int64(len(rest))
	}
	return ids
}

// prepareControl is prepare for a control. It counts its method's run by that one's config, so its
// folder is known before the cost is.
func prepareControl(ctx context.Context, chosen setup.Choice, loaded task.Task, env *setup.Env) (*experiment, error) {
	chosen.Config.Control = false
	matched, err := prepare(ctx, chosen, loaded, env.ForPrerequisite())
	if err != nil {
		return nil, err
	}
	e := *matched
	e.env = env
	e.matched = matched
	e.split = new(*matched.split) // each is given its simulated answers
	e.teacher = nil
	e.Method = controlSpec
	e.Hooks = &control{}
	e.params = map[string]any{"method": matched.Method.Name}
	e.Config.Schedule = setup.Cosine
	e.recipe = setup.Reschedule(e.recipe, setup.Cosine)
	if e.record, err = e.identify(); err != nil {
		return nil, err
	}
	e.record.Params = e.params
	e.record.Hashes[store.Control] = matched.record.Hash()
	e.folder = store.Folder(filepath.Join(env.Out, e.record.Name()))
	return &e, nil
}

// takeBudget gives a control the cost of its method's run, which is trained if it is missing.
func (e *experiment) takeBudget(ctx context.Context, dev *tensor.Device) error {
	if e.matched == nil {
		return nil
	}
	if !e.matched.folder.Finished() {
		e.env.Logf("%s comes first, to find its cost", e.matched.Method.Name)
	}
	result, err := e.matched.complete(ctx, dev)
	if err != nil {
		return fmt.Errorf("the run of %s: %w", e.matched.Method.Name, err)
	}
	passes := store.CostOf(result).Total()
	if passes == 0 {
		return fmt.Errorf("an earlier version trained %s or its teacher, and did not count the cost; "+
			"train it again with --rerun, without --control", e.matched.folder)
	}
	step := train.Cost{Forward: 1, Backward: 1}.Total()
	e.Hooks = &control{examples: (passes + step/2) / step}
	return nil
}

// totalCost is 0 if a part is not known.
func (e *experiment) totalCost(o *train.Outcome, taught lesson) train.Cost {
	if o.Cost.Total() == 0 || e.teacher != nil && taught.cost.Total() == 0 {
		return train.Cost{}
	}
	return o.Cost.Plus(taught.cost)
}
