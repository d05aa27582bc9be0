package run

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/model"
)

// experiment is a run that is ready to start.
type experiment struct {
	choice
	task
	options *Options
	split   *data.Split
	recipe  model.Recipe
	params  map[string]any // all of the method's, of which the record may leave some out
	teacher *teacher
	judge   *runJudge   // from when it trains
	matched *experiment // the run whose cost it has, if it is a control
	teaches bool        // its weights are needed
	mends   bool        // it is trained again if it is damaged
	record  store.Record
	folder  store.Folder
	work    store.Folder // where it writes: its folder, or the replacement in that
	memory  *memoryLine  // nil until it has been measured
}

// prepare settles all that decides the result. It writes nothing.
func prepare(ctx context.Context, chosen choice, loaded task, options *Options) (e *experiment, err error) {
	if chosen.config.Control {
		return prepareControl(ctx, chosen, loaded, options)
	}
	e = &experiment{choice: chosen, task: loaded, options: options, recipe: loaded.plan.Recipe}
	e.recipe.Epochs = cmp.Or(e.config.Epochs, e.recipe.Epochs)
	e.recipe.Rate = cmp.Or(e.config.LearningRate, e.recipe.Rate)
	e.recipe = reschedule(e.recipe, e.config.Schedule)

	if e.hooks, err = e.method.Configure(e.config.Params, e.recipe.Epochs); err != nil {
		return nil, err
	}
	e.params = map[string]any{}
	for _, field := range param.Fields(e.hooks) {
		e.params[field.Name] = field.Value()
	}
	if err := e.methodApplies(len(e.dataset.Classes)); err != nil {
		return nil, err
	}

	if e.split, err = e.divide(ctx, e.data.Setting, e.config.Seed, options); err != nil {
		return nil, fmt.Errorf("%s: %w", e.data, err)
	}
	e.measure(e.split)
	if e.plan == nil {
		if err := e.planNet(ctx, e.net, e.config.Pretrained, options); err != nil {
			return nil, err
		}
	}

	if e.teacher, err = e.findTeacher(ctx, loaded); err != nil {
		return nil, err
	}
	if e.record, err = e.identify(); err != nil {
		return nil, err
	}
	e.folder = store.Folder(filepath.Join(options.Out, e.record.Name()))
	return e, nil
}
