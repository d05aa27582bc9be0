package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/codec/relabel"
	"github.com/curbench-go/curbench/internal/codec/table"
)

// decisions reads what a person decided. The page saves the columns id, label, decision and new_label, and
// the audit's own CSV has flagged and suggested in place of the last two.
type decisions struct {
	*subject
	// These know a name also with the apostrophe that guards a spreadsheet's cell.
	rowByID, classByName map[string]int

	decided relabel.Changes // with those that keep their class
}

// line is the cells of one decision. All but the id may be empty.
type line struct{ id, label, decision, newLabel, flagged, suggested, doubt, version string }

func (s *subject) readDecisions(ctx context.Context, paths []string) (relabel.Changes, error) {
	d := &decisions{subject: s, rowByID: map[string]int{}, classByName: map[string]int{}, decided: relabel.Changes{}}
	// The later spelling is the more exact, and wins.
	for _, spell := range []func(string) string{labeltext.Key, table.Cell, strings.TrimSpace} {
		for class, name := range s.dataset.Classes {
			d.classByName[spell(name)] = class
		}
	}
	for _, spell := range []func(string) string{table.Cell, strings.TrimSpace} {
		for row := range s.dataset.Labels {
			d.rowByID[spell(s.dataset.RowID(row))] = row
		}
	}
	for _, path := range paths {
		if err := d.read(ctx, path); err != nil {
			return nil, err
		}
	}
	return d.decided, nil
}

func (d *decisions) read(ctx context.Context, path string) error {
	decides := func(names []string) bool {
		has := func(name string) bool { return slices.Contains(names, name) }
		return has("id") && (has("decision") || has("flagged") && has("suggested"))
	}
	t, err := table.Open(path, table.Options{}, decides)
	if err != nil {
		return err
	}
	defer t.Close()
	if !decides(t.Header) {
		return fmt.Errorf(`%s has no header with the columns "id" and "decision"; it starts %.40q`, path, t.Header)
	}
	checkVersion, err := d.versionCheck(path)
	if err != nil {
		return err
	}
	byFlags := !slices.Contains(t.Header, "decision")
	var edits *edits
	if byFlags && slices.Contains(t.Header, "doubt") {
		if edits, err = d.newEdits(ctx); err != nil {
			return err
		}
	}
	err = eachLine(t, func(l line) error {
		if err := checkVersion(l.version); err != nil {
			return err
		}
		if byFlags {
			return d.addFlag(l, edits)
		}
		return d.add(l)
	})
	if err == nil && edits != nil && !edits.any() {
		return fmt.Errorf("%s is the audit's own CSV, with no flag or suggestion changed, so it holds no "+
			"person's decision; edit it, or save decisions from the page of --output", path)
	}
	return err
}

func eachLine(t *table.File, visit func(line) error) error {
	var l line
	cells := map[string]*string{
		"id": &l.id, "label": &l.label, "decision": &l.decision, "new_label": &l.newLabel,
		"flagged": &l.flagged, "suggested": &l.suggested, "doubt": &l.doubt, versionColumn: &l.version,
	}
	var columns []int
	for column, name := range t.Header {
		if cells[name] != nil {
			columns = append(columns, column)
		}
	}
	return t.Each(columns, func(fields []string, _ int) error {
		for i, column := range columns {
			*cells[t.Header[column]] = fields[i]
		}
		if l.id == "id" && l.label == "label" { // the header again, where two files were joined
			return nil
		}
		return visit(l)
	})
}

// class returns "" for a name that is no class's.
func (d *decisions) class(name string) string {
	for _, spelling := range []string{name, labeltext.Key(name)} {
		if class, ok := d.classByName[spelling]; ok {
			return d.dataset.Classes[class]
		}
	}
	return ""
}

const asAudited = "give the data and the flags that were audited"

func (d *decisions) rowOf(l line) (int, error) {
	row, ok := d.rowByID[l.id]
	switch {
	case !ok:
		return 0, fmt.Errorf("no example has the id %.80q; %s", l.id, asAudited)
	case l.label != "" && d.class(l.label) != d.classOf(row):
		return 0, fmt.Errorf("the example %.80q has the label %.40q, not %.40q; %s", l.id, d.classOf(row), l.label, asAudited)
	}
	return row, nil
}

func (d *decisions) add(l line) error {
	decision := strings.ToLower(l.decision)
	if decision == "skip" || decision == "" && l.newLabel == "" {
		return nil
	}
	row, err := d.rowOf(l)
	if err != nil {
		return err
	}
	class, err := d.outcome(row, decision, l.newLabel)
	if err != nil {
		return err
	}
	if earlier, twice := d.decided[row]; twice && earlier != class {
		return fmt.Errorf("the example %.80q has two different decisions", l.id)
	}
	d.decided[row] = class
	return nil
}

// outcome returns the class that the row is to have, or relabel.Drop.
func (d *decisions) outcome(row int, decision, newLabel string) (string, error) {
	switch {
	case decision == "keep":
		return d.classOf(row), nil
	case decision == "drop":
		return relabel.Drop, nil
	case decision != "relabel":
		return "", fmt.Errorf("the decision is %.40q, not keep, relabel, drop or skip", decision)
	case newLabel == "":
		return "", errors.New("the decision is relabel, and there is no new label")
	case d.class(newLabel) == "":
		return "", fmt.Errorf("the new label %.40q is none of the data's classes", newLabel)
	}
	return d.class(newLabel), nil
}
