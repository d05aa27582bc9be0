// Package task is a dataset that has been read, with the net that was fitted to it.
package task

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/reader/decisions"
	"github.com/curbench-go/curbench/internal/run/frozen"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/model"
)

// Task is a dataset that has been read, with the net that was fitted to it. Runs only read it.
type Task struct {
	Dataset  *data.Dataset
	DataHash string
	// LabelsHash is that of the human labels that Divide read, and of a person's answers.
	LabelsHash string

	Plan           *model.Plan
	PretrainedHash string

	// Body and Head are nil unless the net is frozen; see freeze.go.
	Body *frozen.Body
	Head *frozen.Head
	// NoWords keeps the heads that are planned from now on to the features of a text.
	NoWords bool
}

// Load reads a choice's data and fits the net to it, unless the environment's cache has them.
func Load(ctx context.Context, chosen setup.Choice, env *setup.Env) (Task, error) {
	key := fmt.Sprintf("%q %#v %q %q %t %q", chosen.Data.Source, chosen.Config.DataOptions,
		chosen.Net.Name, chosen.Config.Pretrained, chosen.Config.Freeze, env.Store.Dir)
	return setup.Cached(env.Cache, key, func() (Task, error) { return loadTask(ctx, chosen, env) })
}

func loadTask(ctx context.Context, chosen setup.Choice, env *setup.Env) (Task, error) {
	if !chosen.Config.Freeze { // a bad test image must not turn up after the training
		chosen.Data.Source = chosen.Data.Source.Verified()
	}
	t, err := LoadChosen(ctx, chosen, env)
	if err != nil {
		return t, err
	}
	env.Logf("%s: %s", chosen.Data.Source, t.Dataset.Summary())
	plan := t.planTrained
	if chosen.Config.Freeze {
		plan = t.PlanFrozen
	}
	if err := plan(ctx, chosen.Net, chosen.Config.Pretrained, env); err != nil {
		return t, err
	}
	for _, warning := range t.Plan.Warnings {
		env.Logf("%s: %s", chosen.Net.Name, warning)
	}
	return t, nil
}

// LoadChosen is LoadData for a choice, which may have read its data already.
func LoadChosen(ctx context.Context, chosen setup.Choice, env *setup.Env) (Task, error) {
	source, how := chosen.Data.Source, chosen.Config.DataOptions
	if chosen.Read != nil {
		return taskOf(chosen.Read, source, how, env)
	}
	return LoadData(ctx, source, how, env)
}

// LoadData returns a task without a net.
func LoadData(ctx context.Context, source *data.Source, how data.Options, env *setup.Env) (Task, error) {
	dataset, err := source.Load(ctx, env.Store, how)
	if err != nil {
		return Task{}, err
	}
	return taskOf(dataset, source, how, env)
}

func taskOf(dataset *data.Dataset, source *data.Source, how data.Options, env *setup.Env) (Task, error) {
	if how.Truth != "" {
		subject := decisions.Subject{Source: source, Dataset: dataset, CacheDir: env.Store.CacheDir}
		if err := readTruth(subject, how.Truth); err != nil {
			return Task{}, err
		}
	}
	return Task{Dataset: dataset, DataHash: dataset.Hash()}, nil
}

// planTrained is planNet for a run that has yet to be identified.
func (t *Task) planTrained(ctx context.Context, net *model.Spec, pretrained string, env *setup.Env) (err error) {
	if err := t.PlanNet(ctx, net, pretrained, env); err != nil {
		return err
	}
	t.PretrainedHash, _, err = hashPretrained(t.Plan)
	return err
}

// PlanNet fits a net that is not frozen to the dataset.
func (t *Task) PlanNet(ctx context.Context, net *model.Spec, pretrained string, env *setup.Env) (err error) {
	t.Plan, err = net.Plan(ctx, model.Task{
		Dataset:    t.Dataset,
		Store:      env.Store,
		Pretrained: pretrained,
	})
	return err
}

// Measure gives the examples the statistics that they lack, from a training split. That leaves the
// Task without a plan, since the one that it had reads the old examples.
func (t *Task) Measure(split *data.Split) {
	if t.Body != nil {
		if texts, ok := t.Dataset.Examples.(*text.Set); ok && texts.OtherColumns() != nil {
			t.replaceExamples(texts.FitOthers(split.Train))
		}
		t.planHead(split.Train)
		return
	}
	fitter, ok := t.Dataset.Examples.(data.Fitter)
	if !ok {
		return
	}
	if examples := fitter.Fit(split.Train); examples != nil {
		t.replaceExamples(examples)
		t.Plan = nil
	}
}

func (t *Task) replaceExamples(examples data.Examples) {
	dataset := *t.Dataset // other runs share the original
	dataset.Examples = examples
	t.Dataset = &dataset
}

// Divide splits the task's data, and reads the human labels that the setting may need.
func (t *Task) Divide(ctx context.Context, s data.Setting, seed int64, env *setup.Env) (*data.Split, error) {
	labelled, hash, err := t.Dataset.WithLabelsFor(ctx, env.Store, s)
	if err != nil {
		return nil, err
	}
	t.LabelsHash = hash
	return labelled.Split(s, seed)
}

// HashExecutable stands in for the revision of a method or net that has none. It is taken once, so
// that a rebuild during a sweep is not mistaken for the code that runs.
var HashExecutable = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return atomicfile.Hash(path)
})

// hashPretrained returns "" for a plan that starts from no file. It also returns the hash of each file of weights.
func hashPretrained(plan *model.Plan) (hash string, sums []string, err error) {
	if plan.Weights == nil && len(plan.Files) == 0 {
		return "", nil, nil
	}
	h := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(plan.Files)) {
		_, _ = fmt.Fprintf(h, "%s %x\n", name, sha256.Sum256(plan.Files[name]))
	}
	if plan.Weights != nil {
		path, err := plan.Weights()
		if err != nil {
			return "", nil, err
		}
		files, err := weights.Files(path)
		if err != nil {
			return "", nil, err
		}
		for _, file := range files {
			sum, err := atomicfile.Hash(file)
			if err != nil {
				return "", nil, err
			}
			_, _ = fmt.Fprintln(h, sum)
			sums = append(sums, sum)
		}
	}
	return hex.EncodeToString(h.Sum(nil)), sums, nil
}

// Warnings returns those about the data and the net, and then a run's own. Only its own are taken from a
// stored result, since a flag may have answered one of the others and left the run the same.
func (t *Task) Warnings(own []string) []string {
	return slices.Concat(t.Dataset.Warnings, t.Plan.Warnings, own)
}
