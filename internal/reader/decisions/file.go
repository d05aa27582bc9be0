package decisions

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
)

// Line is the cells of one decision. All but the id may be empty.
type Line struct {
	ID, Label, Decision, NewLabel, Purpose string
	// These are an audit's.
	Flagged, Suggested, Doubt string
}

// File is one that is being read.
type File struct {
	Path   string
	Header []string

	table        *table.File
	checkVersion func(named string) error
}

func (r *Reader) open(path string, read func(f *File) error) error {
	isHeader := func(names []string) bool {
		decides := func(name string) bool { return name == "decision" || name == "label" || name == "flagged" }
		return slices.Contains(names, "id") && slices.ContainsFunc(names, decides)
	}
	t, err := table.Open(path, table.Options{}, isHeader)
	if err != nil {
		return err
	}
	defer t.Close()
	checkVersion, err := r.versionCheck(path)
	if err != nil {
		return err
	}
	f := &File{Path: path, table: t, checkVersion: checkVersion}
	for _, name := range t.Header {
		f.Header = append(f.Header, Column(name))
	}
	return read(f)
}

// Column returns a header's name in its one spelling, such as new_label for "New Label".
func Column(name string) string { return strings.ReplaceAll(table.Fold(name), " ", "_") }

// Has reports whether the file has all of some columns.
func (f *File) Has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(f.Header, name) })
}

// Each visits the lines. An error is returned with its line's number.
func (f *File) Each(visit func(Line) error) error {
	var l Line
	var version string
	cells := map[string]*string{
		"id": &l.ID, "label": &l.Label, "decision": &l.Decision, "new_label": &l.NewLabel,
		"flagged": &l.Flagged, "suggested": &l.Suggested, "doubt": &l.Doubt, VersionColumn: &version,
		PurposeColumn: &l.Purpose,
	}
	var columns []int
	for column, name := range f.Header {
		if cells[name] != nil {
			columns = append(columns, column)
		}
	}
	return f.table.Each(columns, func(fields []string, _ int) error {
		for i, column := range columns {
			*cells[f.Header[column]] = fields[i]
		}
		if l.ID == "id" && l.Label == "label" { // the header again, where two files were joined
			return f.checkJoined(columns, fields)
		}
		if err := f.checkVersion(version); err != nil {
			return err
		}
		return visit(l)
	})
}

// checkJoined refuses a second header under which decisions would be looked for in the wrong columns.
func (f *File) checkJoined(columns []int, names []string) error {
	for i, column := range columns {
		want := f.Header[column]
		mayLack := names[i] == "" && (want == VersionColumn || want == PurposeColumn)
		if Column(names[i]) != want && !mayLack {
			return fmt.Errorf("this header lacks %q where the first one has it; join only files with the same columns", want)
		}
	}
	return nil
}

// Write writes answers as a Reader takes them, in the order of their rows. It is given each row's label, and
// the rows that were decided in bulk.
func Write(w io.Writer, d *data.Dataset, labels []int, answers data.Answers, bulk map[int]bool) error {
	lines := [][]string{{"id", "label", "decision", "new_label", PurposeColumn}}
	for _, row := range slices.Sorted(maps.Keys(answers)) {
		decision, newLabel := Words(answers[row], labels[row], d.Classes)
		purpose := ""
		if bulk[row] {
			purpose = InBulk
		}
		lines = append(lines, []string{
			table.Cell(d.RowID(row)), table.Cell(d.Classes[labels[row]]), decision, table.Cell(newLabel), purpose,
		})
	}
	if len(bulk) == 0 {
		for i, cells := range lines {
			lines[i] = cells[:len(cells)-1]
		}
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// Words puts an answer about a label into the cells decision and new_label.
func Words(answer, label int, classes []string) (decision, newLabel string) {
	switch answer {
	case label:
		return "keep", ""
	case data.Dropped:
		return "drop", ""
	case data.Skipped:
		return "skip", ""
	}
	return "relabel", classes[answer]
}
