package data

import (
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/metric"
)

// Positive returns the class that the metric takes as positive, or "" if it treats all alike.
func (d *Dataset) Positive() string {
	if d.Metric != metric.F1 && d.Metric != metric.ROCAUC || len(d.Classes) < 2 {
		return ""
	}
	return d.Classes[1]
}

// choosePositive puts the class that the user names second, where the metrics look for it.
func (s *Source) choosePositive(d *Dataset, o Options) error {
	binary := d.Metric == metric.F1 || d.Metric == metric.ROCAUC
	switch {
	case !binary && o.Positive != "":
		return usage.Errorf("--positive is for the metrics f1 and roc_auc, and this is %s; give --metric too", d.Metric)
	case !binary || o.Metric == "" && o.Positive == "":
		return nil
	case len(d.Classes) > 2:
		return usage.Errorf("%s is for two classes, and %s has %d; use accuracy or matthews", d.Metric, s, len(d.Classes))
	}

	note := "%s takes %q as the positive class; --positive names the other"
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
}
