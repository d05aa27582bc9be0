package trained

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/train"
)

// Examples selects what WriteExamples lists.
type Examples string

// The selections.
const (
	Trained  Examples = "trained"
	All      Examples = "all"
	Suspects Examples = "suspects"
)

// WriteExamples writes a finished run's record of its examples, as CSV. It calls warn if the net is too
// weak to have suspects.
func WriteExamples(
	ctx context.Context, w io.Writer, dir string, which Examples, env *setup.Env, warn func(string),
) error {
	folder, result, err := store.OpenResult(dir)
	if err != nil {
		return err
	}
	content, trained, err := folder.ReadExamples(result.TrainSize)
	if err != nil {
		return err
	}
	switch which {
	case Trained:
		_, err := w.Write(content)
		return err
	case All, Suspects:
	default:
		valid := []string{string(Trained), string(All), string(Suspects)}
		return usage.Unknown("selection", string(which), valid)
	}

	run, err := Open(ctx, dir, nil, env)
	if err != nil {
		return err
	}
	examples, err := run.trainedExamples(trained)
	if err != nil {
		return err
	}
	if which == All {
		labels := slices.Clone(run.Split.Dataset.Labels)
		for i, label := range run.Split.ValidLabels() {
			labels[run.Split.Valid[i]] = label
		}
		for row, split := range run.otherSplits() {
			label := labels[row]
			cells := store.ExampleRow(run.Split.Dataset, split, row, label, train.Example{})
			examples = append(examples, listedExample{row: row, label: label, cells: cells})
		}
	}
	err = run.withBest(ctx, env, func(net *model.Net) error {
		if which == Suspects {
			if err := run.warnIfWeak(ctx, net, warn); err != nil {
				return err
			}
		}
		return run.score(ctx, net, examples)
	})
	if err != nil {
		return err
	}
	if which == Suspects {
		slices.SortStableFunc(examples, func(a, b listedExample) int { return cmp.Compare(b.loss, a.loss) })
	}
	lines := [][]string{append(slices.Clone(store.ExampleColumns), "predicted_class")}
	for _, e := range examples {
		lines = append(lines, e.cells)
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// warnIfWeak asks the validation set, since a net agrees with what it was trained on however weak it is.
func (r *Run) warnIfWeak(ctx context.Context, net *model.Net, warn func(string)) error {
	if r.Record.Refit {
		warn(`a refit has no validation set to show whether it can tell wrong labels; "curbench audit" needs none`)
		return nil
	}
	logits, err := r.Logits(ctx, net, r.Split.Valid)
	if err != nil {
		return err
	}
	if agreement := judge.Agree(logits, r.Split.ValidLabels()); agreement.Weak() {
		warn(fmt.Sprintf("the net is too weak to tell wrong labels, so this list may be no better than "+
			"a random one: on the validation set %s; try \"curbench audit\"", agreement))
	}
	return nil
}

// listedExample is a line of WriteExamples.
type listedExample struct {
	row, label int
	loss       float64
	cells      []string
}

// trainedExamples takes the lines of the run's examples.csv.
func (r *Run) trainedExamples(lines [][]string) ([]listedExample, error) {
	if len(lines) != len(r.Split.Train) {
		return nil, r.Folder.Damaged(store.Examples, "it does not list the run's training examples")
	}
	examples := make([]listedExample, len(r.Split.Train))
	for id, row := range r.Split.Train {
		examples[id] = listedExample{row: row, label: r.Split.TrainLabels[id], cells: lines[id]}
	}
	return examples, nil
}

// score gives each example its loss under a net's calibrated probabilities, and a cell with the class that the net predicts.
func (r *Run) score(ctx context.Context, net *model.Net, examples []listedExample) error {
	var rows, labels []int
	for _, e := range examples {
		rows = append(rows, e.row)
		labels = append(labels, e.label)
	}
	logits, err := r.Logits(ctx, net, rows)
	if err != nil {
		return err
	}
	calibration, err := ReadCalibration(r.Opened, len(r.Dataset.Classes))
	if err != nil {
		return err
	}
	lossColumn := slices.Index(store.ExampleColumns, "loss")
	for i, loss := range train.CrossEntropy(calibration.apply(logits), labels) {
		e := &examples[i]
		e.loss = loss
		e.cells[lossColumn] = store.Decimal(loss)
		e.cells = append(e.cells, table.Cell(r.Dataset.Classes[metric.Predict(logits[i])]))
	}
	return nil
}

// otherSplits names the split of each row that was not trained on. Those that imbalance dropped are
// "unused".
func (r *Run) otherSplits() iter.Seq2[int, string] {
	splits := slices.Repeat([]string{"unused"}, len(r.Dataset.Labels))
	sets := map[string][]int{"train": r.Split.Train, "valid": r.Split.Valid, "test": r.Split.Test}
	maps.Copy(sets, r.Split.Dataset.More)
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		for _, row := range sets[name] {
			if splits[row] != "train" && (name == "train" || !r.Record.Refit) {
				splits[row] = name
			}
		}
	}
	return func(yield func(int, string) bool) {
		for row, split := range splits {
			if split != "train" && !yield(row, split) {
				return
			}
		}
	}
}
