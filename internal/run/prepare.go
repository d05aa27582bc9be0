package run

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/curbench-go/curbench/internal/run/task"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/forecast"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/model"
)

// experiment is a run that is ready to start.
type experiment struct {
	setup.Choice
	task.Task
	env     *setup.Env
	split   *data.Split
	checked task.Checked // a person's answers or, from when it trains, simulated ones
	recipe  model.Recipe
	params  map[string]any // all of the method's, of which the record may leave some out
	teacher *teacher
	judge   *runJudge   // from when it trains
	matched *experiment // the run whose cost it has, if it is a control
	first   *firstRun   // the run whose scores it has, if it is a refit
	teaches bool        // its weights are needed
	mends   bool        // it is trained again if it is damaged
	record  store.Record
	folder  store.Folder
	work    store.Folder // where it writes: its folder, or the replacement in that
	trial   *forecast.Trial
}

// prepare settles all that decides the result. It writes nothing.
func prepare(ctx context.Context, chosen setup.Choice, loaded task.Task, env *setup.Env) (e *experiment, err error) {
	if chosen.Config.Control {
		return prepareControl(ctx, chosen, loaded, env)
	}
	if chosen.Config.Precision == "int8" && !chosen.Config.Freeze {
		return nil, setup.ErrIntegers
	}
	e = &experiment{Choice: chosen, Task: loaded, env: env, recipe: loaded.Plan.Recipe}
	e.recipe.Epochs = cmp.Or(e.Config.Epochs, e.recipe.Epochs)
	e.recipe.Rate = cmp.Or(e.Config.LearningRate, e.recipe.Rate)
	e.recipe = setup.Reschedule(e.recipe, e.Config.Schedule)

	if e.Hooks, err = e.Method.Configure(e.Config.Params, e.recipe.Epochs); err != nil {
		return nil, err
	}
	e.params = map[string]any{}
	for _, field := range param.Fields(e.Hooks) {
		e.params[field.Name] = field.Value()
	}
	if err := e.MethodApplies(len(e.Dataset.Classes)); err != nil {
		return nil, err
	}

	if e.split, err = e.Divide(ctx, e.Data.Setting, e.Config.Seed, env); err != nil {
		return nil, fmt.Errorf("%s: %w", e.Data, err)
	}
	if e.Config.Refit {
		if err := e.prepareFirst(ctx, loaded); err != nil {
			return nil, err
		}
	}
	e.NoWords = e.Config.NoWords
	if err := e.prepareAnswers(); err != nil {
		return nil, err
	}
	e.Measure(e.split)
	if e.Plan == nil {
		if err := e.PlanNet(ctx, e.Net, e.Config.Pretrained, env); err != nil {
			return nil, err
		}
	}

	if e.teacher, err = e.findTeacher(ctx, loaded); err != nil {
		return nil, err
	}
	if e.record, err = e.identify(); err != nil {
		return nil, err
	}
	e.folder = store.Folder(filepath.Join(env.Out, e.record.Name()))
	e.trial = &forecast.Trial{Choice: e.Choice, Task: e.Task, Env: env, Split: e.split, Recipe: e.recipe}
	return e, nil
}
