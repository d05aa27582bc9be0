package run

import (
	"context"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/floating"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/model"
)

// A run on own data has its probabilities calibrated. That changes neither its weights nor its classes, and so
// none of its scores.

// calibrate uses the validation set.
func (e *experiment) calibrate(ctx context.Context, net *model.Net) error {
	c, err := e.fitCalibration(ctx, net, e.split.Valid, e.split.ValidLabels())
	if err != nil {
		return err
	}
	return e.writeCalibration(ctx, net, c)
}

// carryCalibration gives a refit that of the first run's net. It uses all examples that this one held out, with
// the labels that the refit has trained on.
func (e *experiment) carryCalibration(ctx context.Context, firstNet, net *model.Net) error {
	first := e.first
	var rows, labels []int
	for _, row := range slices.Concat(first.split.Valid, first.split.Test) {
		if i, kept := slices.BinarySearch(e.split.Train, row); kept {
			rows = append(rows, row)
			labels = append(labels, e.split.TrainLabels[i])
		}
	}
	c, err := first.fitCalibration(ctx, firstNet, rows, labels)
	if err != nil || c.Examples == 0 {
		return err
	}
	shared, _ := first.sampleLabelled(1000)
	from, err := firstNet.Logits(ctx, shared, first.record.BatchSize)
	if err != nil {
		return err
	}
	to, err := net.Logits(ctx, shared, e.record.BatchSize)
	if err != nil {
		return err
	}
	return e.writeCalibration(ctx, net, c.Carry(from, to))
}

func (e *experiment) fitCalibration(ctx context.Context, net *model.Net, rows, labels []int) (trained.Calibration, error) {
	none := trained.Uncalibrated(len(e.Dataset.Classes))
	if e.Dataset.Status != data.Own || len(rows) == 0 {
		return none, nil
	}
	logits, err := net.Logits(ctx, rows, e.record.BatchSize)
	if err != nil || !floating.AllFinite(slices.Concat(logits...)) {
		return none, err
	}
	if e.correctsLabels() {
		return trained.Sharpen(logits, labels), nil
	}
	return trained.Calibrate(logits, labels, net.Offset, !e.wantsBiases()), nil
}

// wantsBiases reports whether they are worth a class that is not the likeliest: where rare classes' probabilities
// hang on them, or the metric does not ask for the likeliest.
func (e *experiment) wantsBiases() bool {
	const lopsided = 0.8
	largest := float64(slices.Max(e.classSizes()))
	return e.Dataset.Metric == metric.BalancedAccuracy || largest > lopsided*float64(len(e.split.Train))
}

// correctsLabels reports whether the net aims at the true classes, while the held-out labels have the mistakes
// that it was to unlearn.
func (e *experiment) correctsLabels() bool {
	if setting := e.Data.Setting; setting.Noisy() && !setting.NoisyValid {
		return false
	}
	return slices.Contains(e.Method.Needs, method.NeedsJudge) || slices.Contains(e.Method.Needs, method.NeedsAnswers)
}

// writeCalibration first fits any biases to the net that they are for, unless a setting has changed the classes'
// shares of its labels.
func (e *experiment) writeCalibration(ctx context.Context, net *model.Net, c trained.Calibration) error {
	if c.Examples == 0 {
		return nil
	}
	if c.Biased() && e.Data.Setting == (data.Setting{}) {
		rows, labels := e.sampleLabelled(20_000)
		logits, err := net.Logits(ctx, rows, e.record.BatchSize)
		if err != nil || !floating.AllFinite(slices.Concat(logits...)) {
			return err
		}
		c = c.MatchShares(logits, labels)
	}
	return e.work.WriteJSON(store.Calibration, c)
}

// sampleLabelled returns training and validation rows, with the labels that the run has for them.
func (e *experiment) sampleLabelled(enough int) (rows, labels []int) {
	allRows := slices.Concat(e.split.Train, e.split.Valid)
	allLabels := slices.Concat(e.split.TrainLabels, e.split.ValidLabels())
	order := random.Seed(e.Config.Seed).For("calibration").Rand().Perm(len(allRows))
	for _, i := range order[:min(len(order), enough)] {
		rows = append(rows, allRows[i])
		labels = append(labels, allLabels[i])
	}
	return rows, labels
}
