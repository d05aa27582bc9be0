package usertable

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/declare/limit"
)

// meanings turns the cells of a column into labels, each distinct cell once.
type meanings struct {
	keyOf      func(label string) string
	unlabelled []string        // as the user gave them
	met        map[string]bool // by key, the labels that stand for none: whether a row had it
	nulls      []string        // the spellings of a missing value among these labels

	exact      bool // the user says that each spelling is a class
	verbatim   bool // so does the user or the current file, of those of a missing value
	categories bool // the first file says that its numbers are classes

	// Hugging Face's files hold numbers, and declare their names.
	declared []string // by the first file, whose order the classes keep
	names    []string // in the current file
	hasOwn   bool     // the current file declares names

	known map[string]string // by cell, in the current file
	where map[string]string // the first place of each label, as far as they can be classes
}

func newMeanings(options data.Options, nulls []string) *meanings {
	m := &meanings{
		keyOf:      labeltext.Key,
		unlabelled: options.Unlabelled,
		nulls:      nulls,
		exact:      options.ExactLabels,
		met:        map[string]bool{},
		where:      map[string]string{},
	}
	if options.ExactLabels {
		m.keyOf = strings.TrimSpace
	}
	for _, name := range options.Unlabelled {
		m.met[m.keyOf(name)] = false
	}
	return m
}

// startFile takes the names that a file declares. The first file says whether classes have such names, and
// its names serve the files that declare none.
func (m *meanings) startFile(classes table.ClassNames, first bool) {
	names := classes.ByNumber
	if first {
		m.declared = names
		m.categories = classes.Categories
	}
	m.verbatim = m.exact || classes.Verbatim
	m.known = map[string]string{}
	m.hasOwn = names != nil
	m.names = m.declared
	if m.declared != nil && m.hasOwn {
		m.names = names
	}
}

// of returns a cell's label, or "" if it has none.
func (m *meanings) of(cell string, where func() string) (string, error) {
	if name, ok := m.known[cell]; ok {
		return name, nil
	}
	cell = strings.Clone(cell) // that lets go of the rest of the row
	name, err := m.interpret(cell)
	m.known[cell] = name
	if m.where[name] == "" && len(m.where) <= limit.Classes {
		m.where[name] = where()
	}
	return name, err
}

func (m *meanings) interpret(cell string) (string, error) {
	missing := !m.verbatim && (labeltext.Absent(cell) || slices.Contains(m.nulls, cell))
	if m.standsForNone(cell) || cell == "" || missing {
		return "", nil
	}
	if m.names == nil && !m.hasOwn {
		return cell, nil
	}
	number, err := strconv.Atoi(labeltext.Key(cell))
	switch {
	case err != nil || !m.hasOwn && slices.Contains(m.names, cell):
		return cell, nil
	case number == -1:
		return "", nil
	case m.names == nil:
		return cell, nil
	case number < 0 || number >= len(m.names):
		return "", fmt.Errorf("the label is %d, and the Parquet metadata names the classes 0 to %d",
			number, len(m.names)-1)
	case m.standsForNone(m.names[number]):
		return "", nil
	}
	return cmp.Or(strings.TrimSpace(m.names[number]), cell), nil
}

func (m *meanings) standsForNone(name string) bool {
	if len(m.met) == 0 {
		return false
	}
	key := m.keyOf(name)
	_, listed := m.met[key]
	if listed {
		m.met[key] = true
	}
	return listed
}

// unmet returns the labels that the user says stand for none, and that no row had.
func (m *meanings) unmet() []string {
	return slices.DeleteFunc(slices.Clone(m.unlabelled), func(name string) bool { return m.met[m.keyOf(name)] })
}

// distinct keeps the first of each label.
func distinct(labels []string) (kept []string) {
	seen := map[string]bool{}
	for _, name := range labels {
		if !seen[name] {
			seen[name] = true
			kept = append(kept, name)
		}
	}
	return kept
}
