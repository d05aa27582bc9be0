package text

import (
	"maps"
	"math"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// choice is which columns to read. Empty ones are yet to be found.
type choice struct {
	usertable.Columns
	// trained is the text columns of the net that is to predict. Labels are then not needed, unless it
	// is scored. trainedLabel is the column that was named for its training, if any.
	trained      []string
	scored       bool
	trainedLabel string
	// numbered says that the file has no header.
	numbered bool
}

func choiceOf(given data.Options) choice {
	c := choice{numbered: given.NoHeader}
	c.Inputs = append(c.Inputs, given.TextColumns...) // nil if there are none
	c.Ignored = given.IgnoreColumns
	c.Label = given.LabelColumn
	return c
}

func (c choice) lacksLabel() bool { return c.Label == "" && (c.trained == nil || c.scored) }

func (c choice) test(guess bool) table.HeaderTest {
	return func(names []string) bool {
		_, err := c.find(names, guess)
		return err == nil
	}
}

// find completes the choice from a header. With guess, the only column that is left over is the text.
func (c choice) find(header []string, guess bool) (_ choice, err error) {
	c.Columns = c.In(header)
	c.trainedLabel = table.Column(header, c.trainedLabel)
	if c.lacksLabel() && c.trainedLabel != "" && slices.Contains(header, c.trainedLabel) {
		c.Label = c.trainedLabel
	}
	if c.lacksLabel() {
		taken := slices.Concat(c.Inputs, c.trained, c.Ignored)
		if c.Label, err = usertable.Usual("label", header, usertable.LabelNames, taken, c.numbered); err != nil {
			return c, err
		}
	}
	if c.Inputs == nil {
		if c.Inputs, err = c.findTexts(header, guess); err != nil {
			return c, err
		}
	}
	if err := c.Check(header); err != nil {
		return c, err
	}
	// A row that has the label 1 must not pass for a header with the column 1.
	at := slices.IndexFunc(c.Names(), usertable.IsPosition)
	if at >= 0 && len(c.trained) > 0 && slices.ContainsFunc(header, usertable.IsOdd) {
		return c, usage.Errorf("no header has the column %q; name the text's with --text-column", c.Names()[at])
	}
	return c, nil
}

func (c choice) findTexts(header []string, guess bool) ([]string, error) {
	candidates := [][]string{c.trained}
	if len(c.trained) != 1 {
		candidates = append(candidates, usertable.PairNames...)
	}
	missing := func(name string) bool { return !slices.Contains(header, name) || slices.Contains(c.Ignored, name) }
	for _, names := range candidates {
		if len(names) > 0 && !slices.ContainsFunc(names, missing) {
			return names, nil
		}
	}
	if c.numbered && len(header) == len(c.trained) {
		return header, nil
	}
	name, err := usertable.Usual("text", header, usertable.TextNames, append([]string{c.Label}, c.Ignored...), c.numbered)
	if others := c.Others(header); err != nil && guess && c.Label != "" && len(others) == 1 {
		return others, nil
	}
	return []string{name}, err
}

// byContent completes the choice for a file without a header, if one column is left for the label, or two for
// the text and the label. Of two, the label's has at most half as many distinct values in the first rows.
func (c choice) byContent(path string, options table.Options) (choice, error) {
	if !c.lacksLabel() || usertable.IsPosition(c.trainedLabel) {
		return c, nil
	}
	if c.Inputs == nil && slices.ContainsFunc(c.trained, usertable.IsPosition) {
		c.Inputs = c.trained
	}
	values, err := sampleColumns(path, options)
	for _, name := range c.Inputs {
		delete(values, name)
	}
	left := slices.SortedFunc(maps.Keys(values), func(a, b string) int { return len(values[a]) - len(values[b]) })
	switch {
	case c.Inputs != nil && len(left) == 1:
		c.Label = left[0]
	case c.Inputs == nil && len(left) == 2 && 2*len(values[left[0]]) <= len(values[left[1]]):
		c.Label = left[0]
		c.Inputs = left[1:]
	}
	return c, err
}

// sampleColumns returns the distinct values in the first rows, for each column that has some.
func sampleColumns(path string, options table.Options) (map[string]map[string]bool, error) {
	t, err := table.Open(path, options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	rows, err := t.Sample(data.Span(0, len(t.Header)), math.MaxInt)
	values := map[string]map[string]bool{}
	for column, name := range t.Header {
		values[name] = map[string]bool{}
		for _, row := range rows {
			values[name][row[column]] = true
		}
		delete(values[name], "")
	}
	maps.DeleteFunc(values, func(_ string, cells map[string]bool) bool { return len(cells) == 0 })
	return values, err
}
