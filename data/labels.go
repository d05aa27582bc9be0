package data

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/declare/limit"
)

// NewDataset labels examples with words or numbers, and leaves them all in Train, to be split by each seed.
// Labels that differ only in letter case, in the spaces around them, in a full stop at the end or in how a
// number or a truth value is written are one class. The classes are sorted, by value if all are numbers.
func NewDataset(examples Examples, labels []string) (*Dataset, error) {
	return newDataset(examples, labels, false, "")
}

// NewDataset is the function of that name for a Format: it follows ExactLabels, and its note offers that.
func (o Options) NewDataset(examples Examples, labels []string) (*Dataset, error) {
	return newDataset(examples, labels, o.ExactLabels, " (--exact-labels keeps them apart)")
}

// newDataset makes one class of a label's spellings, unless they are exact. The offer ends the note that says so.
func newDataset(examples Examples, labels []string, exact bool, offer string) (*Dataset, error) {
	if examples.Len() != len(labels) {
		return nil, fmt.Errorf("there are %d examples and %d labels", examples.Len(), len(labels))
	}
	counts := map[string]int{}
	for _, name := range labels {
		counts[name]++
	}
	spellings := spellingsOf(counts, exact)
	if err := checkClassCount(len(spellings), labels); err != nil {
		return nil, err
	}

	d := &Dataset{
		Examples: examples,
		Labels:   make([]int, len(labels)),
		Train:    Span(0, len(labels)),
		Status:   Own,
	}
	classOf := map[string]int{}
	var lone []string
	for class, key := range sortClasses(slices.Collect(maps.Keys(spellings))) {
		names := spellings[key]
		d.Classes = append(d.Classes, strings.TrimSpace(names[0]))
		for _, name := range names {
			classOf[name] = class
			if d.Notes == nil && strings.TrimSpace(name) != d.Classes[class] {
				const note = "spellings such as %.40q and %.40q are one class%s"
				d.Notes = []string{fmt.Sprintf(note, d.Classes[class], name, offer)}
			}
		}
		if len(names) == 1 && counts[names[0]] == 1 {
			lone = append(lone, names[0])
		}
	}
	for row, name := range labels {
		d.Labels[row] = classOf[name]
	}
	if len(lone) > 0 {
		const warning = "%d of the classes, such as %.40q, may be slips: each has one example"
		d.Warnings = []string{fmt.Sprintf(warning, len(lone), lone[0])}
	}
	return d, nil
}

// spellingsOf returns those of each class, the most frequent first, under the key that the class is sorted by.
func spellingsOf(counts map[string]int, exact bool) map[string][]string {
	classKey, sortKey := labeltext.ClassKey, labeltext.Key
	if exact {
		classKey, sortKey = strings.TrimSpace, strings.TrimSpace
	}
	classes := map[string][]string{}
	for name := range counts {
		key := classKey(name)
		classes[key] = append(classes[key], name)
	}
	spellings := map[string][]string{}
	for _, names := range classes {
		slices.SortFunc(names, func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
		spellings[sortKey(names[0])] = names
	}
	return spellings
}

func checkClassCount(classes int, labels []string) error {
	switch {
	case classes == 0:
		return errors.New("there are no examples")
	case classes == 1:
		return fmt.Errorf("every example has the label %.40q, and training needs at least 2 classes", labels[0])
	case classes > max(2, len(labels)*9/10):
		return fmt.Errorf("the labels are all or nearly all distinct, like ids: %d among %d examples",
			classes, len(labels))
	case classes > limit.Classes:
		return fmt.Errorf("there are %d classes, and the limit is %d", classes, limit.Classes)
	}
	return nil
}

func sortClasses(keys []string) []string {
	slices.Sort(keys)
	if !slices.ContainsFunc(keys, func(key string) bool { return !labeltext.IsNumber(key) }) {
		slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(labeltext.Number(a), labeltext.Number(b)) })
	}
	return keys
}

// Summary says in one line what was read.
func (d *Dataset) Summary() string {
	const shown = 5
	names := fmt.Sprintf("%.24q", d.Classes[:min(len(d.Classes), shown)])
	names = names[1 : len(names)-1]
	if len(d.Classes) > shown {
		names += " …"
	}
	how := "as given"
	switch {
	case d.Times != nil:
		how = "cut by time"
	case d.Valid == nil:
		how = "split by the seed"
	}
	sizes := d.Sizes()
	line := fmt.Sprintf("%d examples in %d classes (%s): %d training, %d validation and %d test, %s",
		len(d.Labels), len(d.Classes), names, sizes.Train, sizes.Valid, sizes.Test, how)
	return strings.Join(slices.Concat([]string{line}, d.Notes, d.Warnings), "; ")
}
