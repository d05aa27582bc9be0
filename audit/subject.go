package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/formats/original"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/internal/run"
)

// subject is the data that is audited. Its examples are those of all splits, in the dataset's order.
type subject struct {
	*run.Labelled
	dataset *data.Dataset
	files   original.Files // nil if they cannot be copied
	options *run.Options
	key     random.Key
	// hasAttributes is true for graphs whose nodes have numbers, which no fixed feature sees.
	hasAttributes bool

	// Each example has an element in each. The labels have the setting's noise.
	rows, labels []int
	splits       []string
}

func read(ctx context.Context, config curbench.Config, options curbench.Options) (s *subject, err error) {
	s = &subject{
		options:       run.OptionsOf(options),
		key:           random.Seed(config.Seed).For("audit"),
		hasAttributes: config.DataOptions.NodeAttributes,
	}
	if config, err = config.WithNet(ctx, options); err != nil { // it may read the files in another way
		return nil, err
	}
	if s.Labelled, err = run.ReadLabelled(original.Ask(ctx, &s.files), run.Config(config), s.options); err != nil {
		return nil, err
	}
	s.dataset = s.Split.Dataset

	splits, labels := make([]string, len(s.dataset.Labels)), slices.Clone(s.dataset.Labels)
	place := func(split string, rows, given []int) {
		for i, row := range rows {
			splits[row] = split
			labels[row] = given[i]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.dataset.More)) {
		place(name, s.dataset.More[name], s.dataset.LabelsOf(s.dataset.More[name]))
	}
	place(userfiles.Test, s.Split.Test, s.dataset.LabelsOf(s.Split.Test))
	place(userfiles.Valid, s.Split.Valid, s.Split.ValidLabels())
	place(userfiles.Train, s.Split.Train, s.Split.TrainLabels)
	for row, split := range splits {
		if split != "" { // imbalance leaves some out
			s.rows = append(s.rows, row)
			s.labels = append(s.labels, labels[row])
			s.splits = append(s.splits, split)
		}
	}
	return s, nil
}

func (s *subject) id(i int) string { return s.dataset.RowID(s.rows[i]) }

// example puts the verdict on the example i into words. It is its own original unless it is a copy.
func (s *subject) example(i int, v verdict, original int) Example {
	const start = 100 // characters
	classes, row := s.dataset.Classes, s.rows[i]
	e := Example{
		ID:        s.id(i),
		Split:     s.splits[i],
		Label:     classes[s.labels[i]],
		Suggested: classes[v.suggested],
		Doubt:     v.doubt,
		Flagged:   v.flagged,
		row:       row,
	}
	if original != i {
		e.CopyOf = s.id(original)
	}
	if texts, ok := s.dataset.Examples.(*text.Set); ok {
		e.Text = shorten(strings.Join(strings.Fields(texts.Text(row)), " "), start)
	}
	if s.Name.Setting.Noisy() {
		e.OriginalLabel = classes[s.dataset.Labels[row]]
	}
	return e
}

// shorten ends a text with an ellipsis after so many characters.
func shorten(text string, most int) string {
	start := fmt.Sprintf("%.*s", most, text)
	if len(start) < len(text) {
		return start + "…"
	}
	return start
}

func (s *subject) logf(format string, args ...any) {
	if s.options.Log != nil {
		s.options.Log(fmt.Sprintf(format, args...))
	}
}
