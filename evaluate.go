package curbench

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/runfolder"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
)

// Evaluation is the scores of one set of weights.
type Evaluation struct {
	Metric metric.Metric `json:"metric"`
	Valid  metric.Value  `json:"valid"`
	// Test is undefined for a dataset without test labels. Score is Test or, for such a dataset, Valid.
	Test  metric.Value `json:"test"`
	Score metric.Value `json:"score"`
	// Scores holds those on the dataset's further sets, and "recall/CLASS" on the set of Score.
	Scores   map[string]metric.Value `json:"scores"`
	Warnings []string                `json:"warnings,omitempty"`
}

// Evaluate scores the best weights of a finished run again.
func Evaluate(ctx context.Context, dir string, options Options) (*Evaluation, error) {
	run, err := openRun(ctx, dir, &options)
	if err != nil {
		return nil, err
	}
	defer run.dev.Close()
	return evaluate(ctx, run.net, run.split, run.record.BatchSize)
}

// storedRun is a finished run with its data, and its best weights on a device.
type storedRun struct {
	record record
	split  *data.Split
	dev    *tensor.Device
	net    *model.Net
}

func readRecord(dir string) (r record, err error) {
	if err := runfolder.Folder(dir).RequireFinished(); err != nil {
		return r, err
	}
	if err = runfolder.Folder(dir).ReadJSON(runfolder.Config, &r); err == nil && r.BatchSize < 1 {
		err = fmt.Errorf("%s is damaged: it has no batch size", runfolder.Folder(dir).Path(runfolder.Config))
	}
	return r, err
}

func openRun(ctx context.Context, dir string, options *Options) (run *storedRun, err error) {
	run = &storedRun{}
	if run.record, err = readRecord(dir); err != nil {
		return nil, err
	}
	name, net, err := lookUpTask(Config{Data: run.record.Data, Net: run.record.Net})
	if err != nil {
		return nil, fmt.Errorf("%s was made by another program: %v", dir, err) //nolint:errorlint // not the caller's mistake
	}
	t, err := planTask(ctx, name.Source, net, runfolder.Folder(dir).Path(runfolder.Model), options)
	if err != nil {
		return nil, err
	}
	if t.dataHash != run.record.Hashes["data"] {
		return nil, fmt.Errorf("the %s in %s is not the data that %s was trained on", name.Source.Name, options.store().Dir, dir)
	}
	if run.split, err = t.dataset.Split(name.Setting, run.record.Seed); err != nil {
		return nil, err
	}
	if run.dev, err = tensor.Open(options.Device, options.Threads); err != nil {
		return nil, err
	}
	if run.net, err = loadBest(run.dev, t, dir); err != nil {
		run.dev.Close()
		return nil, err
	}
	return run, nil
}

func loadBest(dev *tensor.Device, t task, dir string) (*model.Net, error) {
	path := runfolder.Folder(dir).Path(runfolder.Best)
	best, err := weights.Read(path)
	if err != nil {
		return nil, err
	}
	net, err := t.plan.Restore(dev, len(t.dataset.Classes), best)
	if err != nil {
		return nil, fmt.Errorf("%s does not fit the net: %w", path, err)
	}
	return net, nil
}

// reported returns the set whose score is the run's.
func reported(split *data.Split) (name string, rows []int) {
	if len(split.Test) == 0 {
		return "validation", split.Valid
	}
	return "test", split.Test
}

func evaluate(ctx context.Context, net *model.Net, split *data.Split, batchSize int) (*Evaluation, error) {
	d := split.Dataset
	e := &Evaluation{Metric: d.Metric, Test: metric.Value(math.NaN()), Scores: map[string]metric.Value{}, Warnings: slices.Clone(d.Warnings)}
	sets := map[string][]int{"validation": split.Valid, "test": split.Test}
	maps.Copy(sets, d.More)
	main, _ := reported(split)
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		if len(sets[name]) == 0 {
			continue
		}
		logits, err := net.Logits(ctx, sets[name], batchSize)
		if err != nil {
			return nil, err
		}
		labels := d.LabelsOf(sets[name])
		score, err := d.Metric.Score(labels, logits)
		if err != nil {
			e.Warnings = append(e.Warnings, fmt.Sprintf("on the %s set, %v", name, err))
		}
		switch name {
		case "validation":
			e.Valid = metric.Value(score)
		case "test":
			e.Test = metric.Value(score)
		default:
			e.Scores[name] = metric.Value(score)
		}
		if name == main {
			e.Score = metric.Value(score)
			e.addRecalls(d.Classes, labels, logits)
		}
	}
	return e, nil
}

func (e *Evaluation) addRecalls(classes []string, labels []int, logits [][]float32) {
	found, present := make([]float64, len(classes)), make([]float64, len(classes))
	for i, label := range labels {
		if present[label]++; metric.Predict(logits[i]) == label {
			found[label]++
		}
	}
	for c, class := range classes {
		e.Scores["recall/"+class] = metric.Value(found[c] / present[c])
	}
}
