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

// Assign gives each row the split that is named for it, and warns of classes that cannot be learned.
func Assign(d *data.Dataset, splits []string) error {
	divide(d, splits)
	if d.Train == nil {
		return errors.New("there is no training split")
	}
	trained, unseen := make([]bool, len(d.Classes)), Tally{}
	for _, row := range d.Train {
		trained[d.Labels[row]] = true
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
