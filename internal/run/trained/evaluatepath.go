package trained

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/maths/copies"
	"github.com/curbench-go/curbench/internal/maths/groups"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/model"
)

// EvaluateOptions is PredictOptions for new data with labels.
var EvaluateOptions = func() map[string][]data.Domain {
	options := maps.Clone(PredictOptions)
	options["label-column"] = []data.Domain{data.Text, data.Tabular, data.Vision}
	options["metric"] = data.Domains()
	return options
}()

// EvaluatePath scores the best weights of a finished run on the labelled examples in a file or folder.
func EvaluatePath(
	ctx context.Context,
	dir, path string,
	how data.Options,
	env *setup.Env,
) (e *store.Evaluation, err error) {
	p, err := openPredictor(dir)
	if err != nil {
		return nil, err
	}
	result, err := p.Opened.Result()
	if err != nil {
		return nil, err
	}
	if how, err = p.checkOptions(how, EvaluateOptions); err != nil {
		return nil, err
	}
	chosen := how.Metric
	if err := checkMetric(chosen, p.card.Classes); err != nil {
		return nil, err
	}
	trained := p.Record.DataOptions
	how.Unlabelled = trained.Unlabelled
	how.ExactLabels = trained.ExactLabels
	request := data.Request{Store: env.Store, Path: path, Options: how, Form: p.card.Inputs, Scoring: &trained}
	d, err := data.Read(ctx, p.card.Domain, request)
	if err != nil {
		return nil, err
	}
	d.Metric = cmp.Or(chosen, result.Metric)
	d.Status = data.Own
	d.Groups = groups.Join(d.Groups, copies.Among(d.Examples))
	split, err := p.heldOut(d, result.Metric)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	env.Logf("%s: %s", path, strings.Join(append([]string{describeScored(split)}, d.Notes...), "; "))

	m, err := p.load(ctx, env)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	err = m.use(ctx, d, func(net *model.Net) error {
		if err := p.checkUnseen(path, split); err != nil {
			return err
		}
		logits := func(rows []int) ([][]float32, error) { return p.allLogits(ctx, net, rows, env) }
		e, _, err = scoreSets(split, logits)
		return err
	})
	if err != nil {
		return nil, err
	}
	e.Warnings = slices.Concat(d.Warnings, e.Warnings)
	return e, nil
}

// heldOut gives the examples the run's classes, and returns those to score: the validation and test sets
// if the files name some, and otherwise all, as a test set.
func (p *predictor) heldOut(d *data.Dataset, trainedWith metric.Metric) (*data.Split, error) {
	if len(d.Labels) != d.Examples.Len() {
		return nil, errors.New("the reader of its format gives no labels to score")
	}
	if len(d.Valid)+len(d.Test) == 0 {
		d.Train = nil
		d.Test = data.Span(0, len(d.Labels))
	}
	classOf := p.classFinder(trainedWith)
	classes := make([]int, len(d.Classes))
	for i, spelling := range d.Classes {
		classes[i] = classOf(spelling)
	}

	var unknown []string
	skipped := 0
	known := func(rows []int) (kept []int) {
		for _, row := range slices.Sorted(slices.Values(rows)) {
			if classes[d.Labels[row]] >= 0 {
				kept = append(kept, row)
				continue
			}
			skipped++
			spelling := d.Classes[d.Labels[row]]
			if len(unknown) <= namesShown && !slices.Contains(unknown, spelling) {
				unknown = append(unknown, spelling)
			}
		}
		return kept
	}
	split := &data.Split{Dataset: d, Train: d.Train, Valid: known(d.Valid), Test: known(d.Test)}
	for name, rows := range d.More {
		d.More[name] = known(rows)
	}
	if len(split.Valid)+len(split.Test) == 0 {
		return nil, fmt.Errorf("none of its labels (%s) is one of the run's classes (%s); give the labels as "+
			"they were in training", someOf(unknown), someOf(p.card.Classes))
	}
	if skipped > 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("the scores leave out %s with a label that the run never "+
			"saw (%s)", quantity.Count(skipped, "example"), someOf(unknown)))
	}
	for row, spelling := range d.Labels {
		d.Labels[row] = classes[spelling]
	}
	return split, nil
}

// classFinder reads a label as training would have. It gives −1 for one that is none of the classes.
func (p *predictor) classFinder(score metric.Metric) func(spelling string) int {
	classes, exact := p.card.Classes, p.Record.DataOptions.ExactLabels
	byName, byKey := map[string]int{}, map[string]int{}
	for class, name := range slices.Backward(classes) {
		byName[name] = class
		byKey[labeltext.ClassKey(name)] = class
	}
	// The grades of STS-B, and of tables in older runs, were rounded down, and then scored by Spearman unless
	// the user chose otherwise.
	isOther := func(name string) bool { return labeltext.Number(name) != math.Floor(labeltext.Number(name)) }
	graded := (score == metric.Spearman || p.Record.DataOptions.Metric != "" && len(classes) > 2) &&
		!slices.ContainsFunc(classes, isOther)

	return func(spelling string) int {
		if class, ok := byName[strings.TrimSpace(spelling)]; ok {
			return class
		}
		key := labeltext.ClassKey(spelling)
		if grade := labeltext.Number(strings.Replace(key, ",", ".", 1)); graded && !math.IsNaN(grade) {
			key = strconv.FormatFloat(math.Floor(grade), 'f', -1, 64)
		}
		if class, ok := byKey[key]; ok && !exact {
			return class
		}
		return -1
	}
}

const namesShown = 10

func someOf(names []string) string {
	text := fmt.Sprintf("%.40q", names[:min(len(names), namesShown)])
	text = text[1 : len(text)-1]
	if len(names) > namesShown {
		text += " …"
	}
	return text
}

func describeScored(split *data.Split) string {
	if len(split.Train)+len(split.Valid) == 0 {
		return "scoring " + quantity.Count(len(split.Test), "example")
	}
	return fmt.Sprintf("scoring its %d validation and %d test examples, and not the %d for training",
		len(split.Valid), len(split.Test), len(split.Train))
}
