package text

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// choice is which columns to read, by their folded names. Empty ones are yet to be found.
type choice struct {
	texts []string
	label string
	// trained is the text columns of the net that is to predict. Labels are then not needed, unless it
	// is scored. trainedLabel is the column that was named for its training, if any.
	trained      []string
	scored       bool
	trainedLabel string
	// numbered says that the file has no header.
	numbered bool
}

func (c choice) lacksLabel() bool { return c.label == "" && (c.trained == nil || c.scored) }

func (c choice) test(guess bool) table.HeaderTest {
	return func(names []string) bool {
		_, err := c.find(names, guess)
		return err == nil
	}
}

// find completes the choice from a header. With guess, the only column that is left over is the text.
func (c choice) find(header []string, guess bool) (_ choice, err error) {
	if c.lacksLabel() && c.trainedLabel != "" && slices.Contains(header, c.trainedLabel) {
		c.label = c.trainedLabel
	}
	if c.lacksLabel() {
		taken := slices.Concat(c.texts, c.trained)
		if c.label, err = usertable.Usual(header, usertable.LabelNames, taken, c.numbered); err != nil {
			return c, fmt.Errorf("%w the label; name it with --label-column", err)
		}
	}
	if c.texts == nil {
		if c.texts, err = c.findTexts(header, guess); err != nil {
			return c, fmt.Errorf("%w the text; name it with --text-column", err)
		}
	}
	names := c.columns().Names()
	for i, name := range names {
		at := slices.Index(header, name)
		switch {
		case at < 0:
			return c, usage.Unknown("column", name, header)
		case slices.Contains(header[at+1:], name):
			return c, fmt.Errorf("two columns are called %q", name)
		case slices.Contains(names[:i], name):
			return c, usage.Errorf("the column %q is named twice", name)
		case len(c.trained) > 0 && usertable.IsPosition(name) && slices.ContainsFunc(header, usertable.IsOdd):
			// A row that has the label 1 must not pass for a header with the column 1.
			return c, usage.Errorf("no header has the column %q; name the text's with --text-column", name)
		}
	}
	return c, nil
}

func (c choice) columns() usertable.Columns {
	return usertable.Columns{Inputs: c.texts, Label: c.label}
}

func (c choice) findTexts(header []string, guess bool) ([]string, error) {
	candidates := [][]string{c.trained}
	if len(c.trained) != 1 {
		candidates = append(candidates, usertable.PairNames...)
	}
	missing := func(name string) bool { return !slices.Contains(header, name) }
	for _, names := range candidates {
		if len(names) > 0 && !slices.ContainsFunc(names, missing) {
			return names, nil
		}
	}
	if c.numbered && len(header) == len(c.trained) {
		return header, nil
	}
	name, err := usertable.Usual(header, usertable.TextNames, []string{c.label}, c.numbered)
	others := slices.DeleteFunc(slices.Clone(header), func(name string) bool {
		return name == c.label || usertable.IsAside(name)
	})
	if err != nil && guess && c.label != "" && len(others) == 1 {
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
	if c.texts == nil && slices.ContainsFunc(c.trained, usertable.IsPosition) {
		c.texts = c.trained
	}
	values, err := sampleColumns(path, options)
	for _, name := range c.texts {
		delete(values, name)
	}
	left := slices.SortedFunc(maps.Keys(values), func(a, b string) int { return len(values[a]) - len(values[b]) })
	switch {
	case c.texts != nil && len(left) == 1:
		c.label = left[0]
	case c.texts == nil && len(left) == 2 && 2*len(values[left[0]]) <= len(values[left[1]]):
		c.label = left[0]
		c.texts = left[1:]
	}
	return c, err
}

// sampleColumns returns the distinct values in the first rows, for each column that has some.
func sampleColumns(path string, options table.Options) (map[string]map[string]bool, error) {
	const sample = 1000
	t, err := table.Open(path, options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	values := map[string]map[string]bool{}
	enough := errors.New("enough rows")
	rows := 0
	err = t.Each(data.Span(0, len(t.Header)), func(fields []string, _ int) error {
		for column, field := range fields {
			name := t.Header[column]
			if field == "" {
				continue
			}
			if values[name] == nil {
				values[name] = map[string]bool{}
			}
			values[name][field] = true
		}
		rows++
		if rows == sample {
			return enough
		}
		return nil
	})
	if errors.Is(err, enough) {
		err = nil
	}
	return values, err
}
