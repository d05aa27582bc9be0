package text

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// survey is what the first table of texts shows of its other columns.
type survey struct {
	header []string
	label  string
	// others is all but the texts, the labels, ids, splits and the ignored. The candidates among
	// them may be inputs.
	others, candidates []string
	// group is a column that only the other columns show to hold the ids of groups, if any does.
	group    string
	warnings []string
}

// survey comes after the texts have been read.
func (c *collector) survey(ctx context.Context, request data.Request) (*survey, error) {
	given := request.Options
	open := func() (*table.File, error) {
		return c.Open(tables.FirstFile(request.Path), table.Options{NoHeader: given.NoHeader, Encoding: given.Encoding})
	}
	t, err := open()
	if err != nil {
		return nil, err
	}
	defer t.Close()
	for _, name := range slices.Concat(given.IgnoreColumns, given.CategoryColumns) {
		if name = table.Column(t.Header, name); !slices.Contains(t.Header, name) {
			return nil, usertable.UnknownColumn(name, t.Header)
		} else if slices.Contains(c.Names(), name) {
			return nil, usage.Errorf("the column %q holds the text or the labels, and cannot be anything else", name)
		}
	}
	s := &survey{header: t.Header, label: c.Label}
	s.others = slices.DeleteFunc(c.Others(t.Header), func(name string) bool { return slices.Contains(c.Inputs, name) })
	// Without a header, new rows would not say which column is which.
	if len(s.others) == 0 || given.NoHeader {
		return s, nil
	}

	first := sampleOf(t)
	for _, name := range s.others {
		switch {
		case isNamed(t, []string{given.GroupColumn, given.TimeColumn}, name):
		case !slices.Contains(c.shared, name) || usertable.Columns{Inputs: []string{name}}.Check(t.Header) != nil:
		case isNamed(t, given.CategoryColumns, name):
			s.candidates = append(s.candidates, name)
		case usertable.NamesRater(name): // a new example has none
		case nameImages(first[name]):
			s.warnings = append(s.warnings, fmt.Sprintf("a text net does not read the images in the column %.40q; "+
				"--image-column trains on them instead", name))
		case first.prose(name) > 0 && len(c.Inputs) == 1:
			s.warnings = append(s.warnings, fmt.Sprintf("left out the column %.40q, which is free text too; "+
				"give --text-column twice to read both", name))
		default:
			s.candidates = append(s.candidates, name)
		}
	}

	whole, err := open()
	if err != nil {
		return nil, err
	}
	defer whole.Close()
	tallies, err := s.tally(ctx, whole)
	s.candidates = slices.DeleteFunc(s.candidates, func(name string) bool {
		return err == nil && !isNamed(t, given.CategoryColumns, name) && tallies[name].restates(name, s.label)
	})
	return s, err
}

// tally counts a column's rows by the hashes of their value and their label.
type tally map[[2]uint64]int

// tally reads all the rows, since a file may be sorted by class.
func (s *survey) tally(ctx context.Context, t *table.File) (map[string]tally, error) {
	const mostValues = 10_000 // more restate no label
	tallies := map[string]tally{}
	for _, name := range s.candidates {
		tallies[name] = tally{}
	}
	seed := maphash.MakeSeed()
	t.Lists = len(s.candidates)
	t.SkipsObjects = true
	err := t.Each(t.Places(append(slices.Clone(s.candidates), s.label)), func(cells []string, _ int) error {
		label := cells[len(s.candidates)]
		if labeltext.Absent(label) {
			return nil
		}
		class := maphash.String(seed, labeltext.Key(label))
		for i, name := range s.candidates {
			if counts := tallies[name]; counts != nil {
				counts[[2]uint64{maphash.String(seed, cells[i]), class}]++
				if len(counts) > mostValues {
					tallies[name] = nil
				}
			}
		}
		return ctx.Err()
	})
	return tallies, err
}

// verdicts are the words for what labels are often made from.
var verdicts = strings.Fields("rating star sentiment polarity target")

// restates reports whether a column tells nothing but the label. It does if the label gives its value, as
// with a constant. It also does if it gives the label and is named as labels are, like a rating beside a
// sentiment. An amount that gives the label is neither.
func (t tally) restates(name, label string) bool {
	const value, class = 0, 1
	words := wordsOfName(name)
	if slices.Contains(words, "label") {
		return true
	}
	isLabels := func(word string) bool {
		return slices.Contains(wordsOfName(label), word) || slices.Contains(verdicts, word) || name == "score"
	}
	switch {
	case t == nil:
		return false
	case t.gives(class, value) >= 0.9:
		return true
	}
	return slices.ContainsFunc(words, isLabels) && t.gives(value, class) >= 0.75
}

// gives returns the share of the mistakes in guessing one side that knowing the other saves (Goodman and
// Kruskal's lambda). What only one row has is not known beforehand, and saves none.
func (t tally) gives(known, guessed int) float64 {
	sizes, best := map[uint64]int{}, map[uint64]int{}
	totals := map[uint64]int{}
	rows, largest := 0, 0
	for pair, count := range t {
		sizes[pair[known]] += count
		best[pair[known]] = max(best[pair[known]], count)
		totals[pair[guessed]] += count
		largest = max(largest, totals[pair[guessed]])
		rows += count
	}
	if largest == rows {
		return 1
	}
	right := 0.0
	for key, count := range best {
		if sizes[key] > 1 {
			right += float64(count)
		} else {
			right += float64(largest) / float64(rows)
		}
	}
	return (right - float64(largest)) / float64(rows-largest)
}
