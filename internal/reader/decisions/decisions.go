// Package decisions reads what a person decided of some labels. A file has the columns id, label, decision
// and new_label, or else id and label alone, which gives those examples' true labels.
package decisions

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/codec/table"
)

// AsDecided is the advice for a file that seems to be about other data.
const AsDecided = "give the data and the flags that the decisions were made on"

// PurposeColumn is empty but for the decisions that are set apart, by one of the two words below.
const (
	PurposeColumn = "purpose"
	ToMeasure     = "measure"
	InBulk        = "bulk"
)

// Reader gathers the answers of some files.
type Reader struct {
	Subject
	// Answers is by the dataset's rows.
	Answers data.Answers
	// Bulk has the rows of those Answers that were given to many examples at once, unseen.
	Bulk map[int]bool
	// Measured has the answers that are for scoring a run. Nothing may be trained on them.
	Measured data.Answers
	// Flags, unless nil, reads an audit's CSV, which has flagged and suggested in place of decision and
	// new_label.
	Flags func(f *File) error

	labels []int // as the person saw them, by row
	// These know a name also with the apostrophe that guards a spreadsheet's cell.
	rowByID, classByName map[string]int
}

// NewReader takes each row's label as it was given.
func (s Subject) NewReader(labels []int) *Reader {
	r := &Reader{
		Subject:     s,
		Answers:     data.Answers{},
		Bulk:        map[int]bool{},
		Measured:    data.Answers{},
		labels:      labels,
		rowByID:     map[string]int{},
		classByName: map[string]int{},
	}
	// The later spelling is the more exact, and wins.
	for _, spell := range []func(string) string{labeltext.ClassKey, labeltext.Key, table.Cell, strings.TrimSpace} {
		for class, name := range s.Dataset.Classes {
			r.classByName[spell(name)] = class
		}
	}
	for _, spell := range []func(string) string{table.Cell, strings.TrimSpace} {
		for row := range labels {
			r.rowByID[spell(s.Dataset.RowID(row))] = row
		}
	}
	return r
}

// Labels returns each row's as it was given.
func (r *Reader) Labels() []int { return r.labels }

// Read adds the decisions of some files.
func (r *Reader) Read(paths ...string) error {
	for _, path := range paths {
		if err := r.open(path, r.readDecisions); err != nil {
			return err
		}
	}
	return nil
}

// ReadTruth adds the true labels of a file with the columns id and label, whatever others it has.
func (r *Reader) ReadTruth(path string) error {
	return r.open(path, func(f *File) error {
		if !f.Has("id", "label") {
			return fmt.Errorf(`%s has no header with the columns "id" and "label"; it starts %.40q`, path, f.Header)
		}
		if f.Has("decision") {
			return f.Each(r.Add)
		}
		return f.Each(r.addTruth)
	})
}

func (r *Reader) readDecisions(f *File) error {
	isFlags := f.Has("id", "flagged", "suggested")
	isOther := func(name string) bool { return !slices.Contains([]string{"id", "label", VersionColumn, ""}, name) }
	switch {
	case f.Has("id", "decision"):
		return f.Each(r.Add)
	case isFlags && r.Flags != nil:
		return r.Flags(f)
	case isFlags:
		return fmt.Errorf("%s has an audit's flags, of which nobody can tell who checked them; "+
			`give it a column "decision", or decide with "curbench review"`, f.Path)
	case f.Has("id", "label") && !slices.ContainsFunc(f.Header, isOther):
		return f.Each(r.addTruth)
	}
	return fmt.Errorf(`%s has no header with the columns "id" and "decision", or with "id" and "label" alone; `+
		"it starts %.40q", f.Path, f.Header)
}

// Class finds a class by any spelling of its name.
func (r *Reader) Class(name string) (class int, ok bool) {
	for _, spelling := range []string{name, labeltext.Key(name), labeltext.ClassKey(name)} {
		if class, ok = r.classByName[spelling]; ok {
			return class, true
		}
	}
	return 0, false
}

// Row finds the example of a line, and checks its label if the line has one.
func (r *Reader) Row(l Line) (int, error) {
	row, ok := r.rowByID[l.ID]
	if whole, hadPoint := strings.CutSuffix(l.ID, ".0"); !ok && hadPoint { // as pandas writes a whole number
		row, ok = r.rowByID[whole]
	}
	if !ok {
		return 0, fmt.Errorf("no example has the id %.80q; %s", l.ID, AsDecided)
	}
	if class, ok := r.Class(l.Label); l.Label != "" && (!ok || class != r.labels[row]) {
		return 0, fmt.Errorf("the example %.80q has the label %.40q, not %.40q; %s",
			l.ID, r.Dataset.Classes[r.labels[row]], l.Label, AsDecided)
	}
	return row, nil
}

func (r *Reader) addTruth(l Line) error {
	if _, ok := r.Class(l.Label); !ok && l.Label != "" {
		return fmt.Errorf("the label %.40q is none of the data's classes", l.Label)
	}
	return r.Add(Line{ID: l.ID, NewLabel: l.Label})
}

// Add takes one decision. A line without one is passed over, and any other decision overrules a skip. One
// that a person has seen overrules one in bulk.
func (r *Reader) Add(l Line) error {
	if l.Decision == "" && l.NewLabel == "" {
		return nil
	}
	row, err := r.Row(l)
	if err != nil {
		return err
	}
	answer, err := r.answerOf(row, l)
	if err != nil {
		return err
	}
	answers, purpose := r.Answers, strings.ToLower(l.Purpose)
	if purpose == ToMeasure {
		answers = r.Measured
	}
	earlier, twice := answers[row]
	isBulk, wasBulk := purpose == InBulk, purpose != ToMeasure && r.Bulk[row]
	switch {
	case !twice || earlier == data.Skipped:
	case answer == data.Skipped || isBulk && !wasBulk:
		return nil
	case answer != earlier && isBulk == wasBulk:
		return fmt.Errorf("the example %.80q has two different decisions", l.ID)
	}
	answers[row] = answer
	if isBulk {
		r.Bulk[row] = true
	} else if purpose != ToMeasure {
		delete(r.Bulk, row)
	}
	return nil
}

func (r *Reader) answerOf(row int, l Line) (int, error) {
	switch decision := strings.ToLower(l.Decision); decision {
	case "keep":
		return r.labels[row], nil
	case "drop":
		return data.Dropped, nil
	case "skip":
		return data.Skipped, nil
	case "relabel", "":
	default:
		return 0, fmt.Errorf("the decision is %.40q, not keep, relabel, drop or skip", decision)
	}
	class, ok := r.Class(l.NewLabel)
	switch {
	case l.NewLabel == "":
		return 0, errors.New("the decision is relabel, and there is no new label in the column new_label")
	case !ok:
		return 0, fmt.Errorf("the new label %.40q is none of the data's classes", l.NewLabel)
	}
	return class, nil
}
