package run

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/floating"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
)

// TestSet is an outside net's answers on its owner's test examples.
type TestSet struct {
	Labels []int `json:"labels"`
	// Groups has a number from 0 on for each example, which those share that are not independent.
	Groups []int       `json:"groups"`
	Logits [][]float32 `json:"-"`
}

// CheckTestSet says why Finish could not score it. It takes nil.
func (o *Outside) CheckTestSet(t *TestSet) error {
	switch {
	case t == nil:
		return nil
	case !slices.Contains(metric.All(), o.Dataset.Metric):
		return usage.Errorf("logits can be scored by one of %v, and not by %q; give that score as test=…",
			metric.All(), o.Dataset.Metric)
	case len(t.Logits) == 0 || len(t.Logits[0]) != o.Classes():
		return usage.Errorf("the test logits need a column for each of the %d classes", o.Classes())
	case slices.ContainsFunc(t.Labels, func(label int) bool { return label < 0 || label >= o.Classes() }):
		return usage.Errorf("the test labels must be from 0 to %d", o.Classes()-1)
	case len(t.Groups) != len(t.Labels):
		return usage.Errorf("there are %d groups for %d test labels", len(t.Groups), len(t.Labels))
	}
	return checkRows("the test logits", t.Logits, len(t.Labels), floating.AllFinite)
}

// firstRow numbers a test set's rows by its labels. Reports tell by the rows whether two runs had the
// same examples, and the labels are all that we see of those.
func (t *TestSet) firstRow() int { return int(crc32.ChecksumIEEE(fmt.Append(nil, t.Labels)) >> 2) }

func (o *Outside) answers(t *TestSet) store.HeldOut {
	sample := o.Dataset.Metric.Sample(t.Labels, t.Logits)
	sample.Groups = t.Groups
	first := t.firstRow()
	return store.HeldOut{Sample: sample, Rows: data.Span(first, first+len(t.Labels))}
}

// score gives a result the test set's score, and all that goes with it on own data.
func (o *Outside) score(t *TestSet, result *store.Result) {
	sample := o.answers(t).Sample
	score, err := o.Dataset.Metric.Scorer(sample)(nil)
	if err != nil {
		result.RunWarnings = append(result.RunWarnings, fmt.Sprintf("on the test set, %v", err))
	}
	result.Test = metric.Value(score)
	result.Score = result.Test
	result.Positive = o.Dataset.Positive()
	trained.Detail(&result.Evaluation, o.Dataset, sample)
}

func (o *Outside) writePredictions(t *TestSet) error {
	first := t.firstRow()
	byPlace := &data.Dataset{ID: func(row int) string { return strconv.Itoa(row - first) }}
	return o.work.WritePredictions(byPlace, o.answers(t))
}
