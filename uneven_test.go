package curbench_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
)

// uneven is a table in which one row in every is "alarm", and those have the larger x.
func uneven(t *testing.T, every int) curbench.Config {
	table := "x,label\n"
	for row := range 400 {
		label, x := "fine", float64(row*7%400)/400
		if row%every == 0 {
			label, x = "alarm", x+0.8
		}
		table += fmt.Sprintf("%.4f,%s\n", x, label)
	}
	folder := testenv.Folder(t, map[string]string{"a.csv": table})
	return curbench.Config{Data: filepath.Join(folder, "a.csv"), Net: "linear", Epochs: 5}
}

func TestALopsidedTableIsScoredByBalancedAccuracy(t *testing.T) {
	options := curbench.Options{Out: t.TempDir()}
	for every, want := range map[int]struct {
		metric  metric.Metric
		largest metric.Value
	}{5: {metric.Accuracy, 0.8}, 10: {metric.BalancedAccuracy, 0.5}} {
		r, err := curbench.Run(t.Context(), uneven(t, every), options)
		testenv.Must(t, err)
		if r.Metric != want.metric || *r.LargestClass != want.largest {
			t.Errorf("with 1 in %d the metric is %s, and the largest class scores %v", every, r.Metric, *r.LargestClass)
		}
		low, high := r.ScoreRange[0], r.ScoreRange[1]
		if low > r.Score || high < r.Score || high-low < 0.05 {
			t.Errorf("the score %v has the interval %v to %v", r.Score, low, high)
		}
		if alarm := r.Classes[0]; alarm.Name != "alarm" || alarm.Size != 40/every || alarm.Recall != r.Scores["recall/alarm"] {
			t.Errorf("the classes are %+v", r.Classes)
		}
		if lines := strings.Count(testenv.Read(t, r.Dir, "predictions.csv"), "\n"); lines != 41 {
			t.Errorf("the predictions have %d lines", lines)
		}
	}
}

func TestAveragePrecisionIsAboutTheRareClass(t *testing.T) {
	config, options := uneven(t, 10), curbench.Options{Out: t.TempDir()}
	config.DataOptions.Metric = metric.AveragePrecision
	r, err := curbench.Run(t.Context(), config, options)
	testenv.Must(t, err)
	if r.Positive != "alarm" || *r.LargestClass != 0.1 {
		t.Errorf("the positive class is %q, and the largest scores %v", r.Positive, *r.LargestClass)
	}
	e, err := curbench.EvaluateFiles(t.Context(), r.Dir, config.Data, data.Options{Metric: metric.Accuracy}, options)
	testenv.Must(t, err)
	if e.Metric != metric.Accuracy || *e.LargestClass != 0.9 {
		t.Errorf("by another metric it gives %+v", e)
	}
}
