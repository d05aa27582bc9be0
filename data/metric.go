package data

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/metric"
)

// chooseMetric gives own data balanced_accuracy if always naming one class would pass for a good accuracy.
func (s *Source) chooseMetric(d *Dataset, o Options) {
	const lopsided = 0.8
	if d.Metric = cmp.Or(o.Metric, d.Metric, s.Metric); d.Metric != "" {
		return
	}
	d.Metric = metric.Accuracy
	sizes := d.classSizes(Span(0, len(d.Labels)))
	if share := float64(slices.Max(sizes)) / float64(len(d.Labels)); share > lopsided && d.Status == Own {
		d.Metric = metric.BalancedAccuracy
		d.Notes = append(d.Notes, fmt.Sprintf("%.0f%% of the labels are %.40q, so the score is %s",
			100*share, d.Classes[d.largestClass()], d.Metric))
	}
}

func (d *Dataset) classSizes(rows []int) []int {
	return lists.Count[int](d.LabelsOf(rows), len(d.Classes))
}

// largestClass returns the first among equals.
func (d *Dataset) largestClass() int {
	sizes := d.classSizes(Span(0, len(d.Labels)))
	return slices.Index(sizes, slices.Max(sizes))
}

// Positive returns the class that the metric takes as positive, or "" if it treats all alike.
func (d *Dataset) Positive() string {
	if !d.Metric.IsBinary() || len(d.Classes) < 2 {
		return ""
	}
	return d.Classes[1]
}

// choosePositive puts the class that the user names second, where the metrics look for it.
func (s *Source) choosePositive(d *Dataset, o Options) error {
	binary := d.Metric.IsBinary()
	switch {
	case !binary && o.Positive != "":
		return usage.Errorf("--positive is for the metrics f1, roc_auc and average_precision, and this is %s; give --metric too", d.Metric)
	case !binary || o.Metric == "" && o.Positive == "":
		return nil
	case len(d.Classes) > 2:
		return usage.Errorf("%s is for two classes, and %s has %d; use balanced_accuracy or macro_f1", d.Metric, s, len(d.Classes))
	}

	note := "%s takes %q as the positive class; --positive names the other"
	if o.Positive == "" && d.Metric == metric.AveragePrecision && d.largestClass() == 1 {
		d.swapClasses() // it is about the rare one
	}
	if o.Positive != "" {
		note = "%s takes %q as the positive class"
		class := slices.Index(d.Classes, o.Positive)
		if class < 0 {
			key := labeltext.Key(o.Positive)
			class = slices.IndexFunc(d.Classes, func(name string) bool { return labeltext.Key(name) == key })
		}
		if class < 0 {
			return usage.Unknown("class", o.Positive, d.Classes)
		}
		if class == 0 {
			d.swapClasses()
		}
	}
	d.Notes = append(d.Notes, fmt.Sprintf(note, d.Metric, d.Positive()))
	return nil
}

// swapClasses renumbers two classes, in slices of the dataset's own.
func (d *Dataset) swapClasses() {
	d.Classes = []string{d.Classes[1], d.Classes[0]}
	d.Labels = slices.Clone(d.Labels)
	for row, label := range d.Labels {
		d.Labels[row] = 1 - label
	}
	d.Truth = slices.Clone(d.Truth)
	for row, label := range d.Truth {
		if label != Unknown {
			d.Truth[row] = 1 - label
		}
	}
}
