// Package userfiles holds what the readers of users' own files share: the names of splits, and the count of what
// was left out.
package userfiles

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/quantity"
)

// The splits. Mismatched is MNLI's second validation set.
const (
	Train      = "train"
	Valid      = "valid"
	Test       = "test"
	Mismatched = "mismatched"
)

var splitWords = map[string]string{
	"train": Train, "training": Train, "val": Valid, "valid": Valid, "validation": Valid, "dev": Valid,
	"test": Test, "testing": Test, "t10k": Test,
}

// SplitCalled returns the split that a word stands for, or "".
func SplitCalled(word string) string { return splitWords[strings.ToLower(strings.TrimSpace(word))] }

// SplitIn returns the split that a file's name mentions last, or "".
func SplitIn(name string) (split string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		if word == Mismatched && split == Valid {
			return Mismatched
		}
		split = cmp.Or(splitWords[word], splitWords[strings.TrimRight(word, "0123456789")], split)
	}
	return split
}

// Hidden reports whether a file is one that systems and editors leave about.
func Hidden(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{"thumbs.db", "desktop.ini", "__macosx", "@eadir"}, name)
}

// Assign gives each row the split that is named for it, and warns of classes that cannot be learned. It
// refuses a split that has no others.
func Assign(d *data.Dataset, splits []string) error {
	divide(d, splits)
	if d.Train == nil {
		return errors.New("there is no training split")
	}
	trained, unseen := make([]bool, len(d.Classes)), Tally{}
	for _, row := range d.Train {
		trained[d.Labels[row]] = true
	}
	for _, split := range []struct {
		name string
		rows []int
	}{{"validation", d.Valid}, {"test", d.Test}, {Mismatched, d.More[Mismatched]}} {
		isTrained := func(row int) bool { return trained[d.Labels[row]] }
		if len(split.rows) > 0 && !slices.ContainsFunc(split.rows, isTrained) {
			return fmt.Errorf("the %s split shares no class with the training split: it has %.40q, and that has "+
				"%.40q; write the labels alike, or give --unlabelled for one that stands for none",
				split.name, someClasses(d, split.rows), someClasses(d, d.Train))
		}
	}
	for class, name := range d.Classes {
		if !trained[class] {
			unseen.Add(strconv.Quote(name))
		}
	}
	if unseen.count > 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("the training split lacks %d of the classes, first %s", unseen.count, unseen.first))
	}
	return nil
}

// someClasses names the first few classes that some rows have.
func someClasses(d *data.Dataset, rows []int) (names []string) {
	const shown = 5
	classes := slices.Compact(slices.Sorted(slices.Values(d.LabelsOf(rows))))
	for _, class := range classes[:min(len(classes), shown)] {
		names = append(names, d.Classes[class])
	}
	return names
}

// Tally counts things of one kind that were skipped.
type Tally struct {
	count int
	first string
}

// Counted returns the tally of things that were not met one by one.
func Counted(count int, first string) Tally { return Tally{count, first} }

// Add counts one, by where it is.
func (t *Tally) Add(where string) {
	t.count++
	if t.count == 1 {
		t.first = where
	}
}

// Total returns how many there are, and where the first is.
func (t Tally) Total() (count int, first string) { return t.count, t.first }

// Warning returns none, or one such as: skipped 2 rows without a label (first: …).
func (t Tally) Warning(noun, why string) []string {
	if t.count == 0 {
		return nil
	}
	return []string{fmt.Sprintf("skipped %s %s (first: %s)", quantity.Count(t.count, noun), why, t.first)}
}
