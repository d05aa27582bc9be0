package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"

	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// finish scores the last weights and the best, and stores the run.
func (e *experiment) finish(ctx context.Context, dev *tensor.Device, o *train.Outcome, taught lesson) (*store.Result, error) {
	_, rows := trained.Reported(e.split)
	logits, err := o.Net.Logits(ctx, rows, e.Config.BatchSize)
	if err != nil {
		return nil, err
	}
	last, _ := e.Dataset.Metric.Score(e.split.Dataset.LabelsOf(rows), logits)
	if err := o.Net.Load(o.Best); err != nil {
		return nil, err
	}
	best, answers, err := trained.Score(ctx, o.Net, e.split, e.Config.BatchSize)
	if err != nil {
		return nil, err
	}

	if err := e.calibrate(ctx, o.Net); err != nil {
		return nil, err
	}

	result := e.describe(dev, o, taught)
	result.TrueTest = e.split.HasTrueTest()
	result.Evaluation = *best
	result.Last = metric.Value(last)
	result.RunWarnings = append([]string{}, best.Warnings...)
	if e.matched != nil {
		result.ControlOf = e.matched.record.Name()
	}
	if e.split.TestErrs() {
		result.RunWarnings = append(result.RunWarnings, fmt.Sprintf("%d of the %d checked training labels were wrong, "+
			"and most test labels are unchecked, so the score rewards repeating the mistakes; "+
			`"curbench review --measure RUN" finds the true one`, e.split.Corrections(), len(e.split.Answers)))
	}
	e.judgeMethod(o, result)
	if err := e.judge.report(ctx, result); err != nil {
		return nil, err
	}
	result.Warnings = e.Warnings(result.RunWarnings)
	if err := e.work.WritePredictions(e.Dataset, answers); err != nil {
		return nil, err
	}
	return result, e.store(o, result)
}

// describe returns the result without its scores.
func (e *experiment) describe(dev *tensor.Device, o *train.Outcome, taught lesson) *store.Result {
	cost := e.totalCost(o, taught)
	return &store.Result{
		Format:          store.Format,
		Dir:             string(e.folder),
		Data:            e.record.Data,
		Net:             e.record.Net,
		Freeze:          e.record.Freeze,
		Words:           e.Plan.Head.Sparse.Inputs,
		Method:          e.record.Method,
		Seed:            e.record.Seed,
		Epochs:          e.record.Epochs,
		Params:          e.params,
		Reviews:         e.record.Reviews,
		ReviewBy:        e.record.ReviewBy,
		Privileged:      o.Privileged || taught.privileged,
		BestEpoch:       o.BestEpoch,
		NoiseAUC:        o.NoiseAUC,
		TrainSeconds:    o.Seconds,
		TeacherSeconds:  taught.seconds + o.ProbeSeconds,
		PeakMemoryBytes: o.PeakMemory,
		Parameters:      o.Net.Size(),
		TrainSize:       len(e.split.Train),
		ExamplesSeen:    o.ExamplesSeen,
		ForwardPasses:   cost.Forward,
		BackwardPasses:  cost.Backward,
		DataStatus:      e.Dataset.Status,
		Device:          dev.Name(),
		Precision:       e.precision(dev),
		Jobs:            e.env.Jobs,
		Machine:         machine() + ", " + dev.String(),
		Version:         Version,
	}
}

// store writes the result last, and only then gives up the checkpoint.
func (e *experiment) store(o *train.Outcome, result *store.Result) error {
	if err := e.work.WriteEpochs(o.History); err != nil {
		return err
	}
	if o.Best != nil {
		if err := e.work.Write(store.Best, o.Best.Write); err != nil {
			return err
		}
	}
	examples := func(w io.Writer) error { return store.WriteExamples(w, e.split, o.Examples) }
	if err := e.work.Write(store.Examples, examples); err != nil {
		return err
	}
	if e.checked.Answers != nil {
		answers := func(w io.Writer) error { return e.checked.Write(w, e.Dataset) }
		if err := e.work.Write(store.Decisions, answers); err != nil {
			return err
		}
	}
	if err := e.work.Seal(result); err != nil {
		return err
	}
	if e.work != e.folder {
		return e.folder.Replace()
	}
	return errors.Join(e.folder.RemoveCheckpoint(), e.folder.DropReplacement())
}

var processorName = regexp.MustCompile(`(?m)^model name\s*: (.+)$`)

// machine names the kind of machine, so that times from different ones are not compared unawares.
func machine() string {
	name := runtime.GOOS + "/" + runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	if match := processorName.FindSubmatch(info); match != nil {
		name += ", " + string(match[1])
	}
	return name
}
