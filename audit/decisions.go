package audit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/codec/relabel"
	"github.com/curbench-go/curbench/internal/codec/table"
)

// decisions reads what a user decided. The page saves the columns id, label, decision and new_label, and
// the audit's own CSV has flagged and suggested in place of the last two.
type decisions struct {
	dataset *data.Dataset
	// These know a name also with the apostrophe that guards a spreadsheet's cell.
	rows, classes map[string]int
	byFlags       bool

	decided relabel.Changes // with those that keep their class
}

func readDecisions(path string, dataset *data.Dataset) (relabel.Changes, error) {
	decides := func(names []string) bool {
		has := func(name string) bool { return slices.Contains(names, name) }
		return has("id") && (has("decision") || has("flagged") && has("suggested"))
	}
	t, err := table.Open(path, table.Options{}, decides)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	if !decides(t.Header) {
		return nil, fmt.Errorf(`%s has no header with the columns "id" and "decision"; it starts %.40q`, path, t.Header)
	}
	d := newDecisions(dataset)
	d.byFlags = !slices.Contains(t.Header, "decision")
	names := []string{"id", "label", "decision", "new_label"}
	if d.byFlags {
		names = []string{"id", "label", "flagged", "suggested"}
	}
	var columns, places []int
	for place, name := range names {
		if column := slices.Index(t.Header, name); column >= 0 {
			columns = append(columns, column)
			places = append(places, place)
		}
	}
	err = t.Each(columns, func(fields []string, _ int) error {
		var cells [4]string
		for i, place := range places {
			cells[place] = fields[i]
		}
		return d.add(cells[0], cells[1], strings.ToLower(cells[2]), cells[3])
	})
	maps.DeleteFunc(d.decided, func(row int, class string) bool { return class == d.classOf(row) })
	return d.decided, err
}

func newDecisions(dataset *data.Dataset) *decisions {
	d := &decisions{
		dataset: dataset,
		rows:    map[string]int{},
		classes: map[string]int{},
		decided: relabel.Changes{},
	}
	// The later spelling is the more exact, and wins.
	for _, spell := range []func(string) string{labeltext.Key, table.Cell, strings.TrimSpace} {
		for class, name := range dataset.Classes {
			d.classes[spell(name)] = class
		}
	}
	for _, spell := range []func(string) string{table.Cell, strings.TrimSpace} {
		for row := range dataset.Labels {
			d.rows[spell(dataset.RowID(row))] = row
		}
	}
	return d
}

func (d *decisions) classOf(row int) string { return d.dataset.Classes[d.dataset.Labels[row]] }

// class returns "" for a name that is no class's.
func (d *decisions) class(name string) string {
	for _, spelling := range []string{name, labeltext.Key(name)} {
		if class, ok := d.classes[spelling]; ok {
			return d.dataset.Classes[class]
		}
	}
	return ""
}

// add takes a line. The label may be empty.
func (d *decisions) add(id, label, decision, newLabel string) error {
	if decision == "" && (d.byFlags || newLabel == "") || id == "id" && label == "label" {
		return nil // undecided, or the header again where two files were joined
	}
	row, ok := d.rows[id]
	if !ok {
		return fmt.Errorf("no example has the id %.80q; give the data and the flags that were audited", id)
	}
	if label != "" && d.class(label) != d.classOf(row) {
		return fmt.Errorf("the example %.80q has the label %.40q, not %.40q; give the data and the flags "+
			"that were audited", id, d.classOf(row), label)
	}
	class, err := d.outcome(row, decision, newLabel)
	if err != nil {
		return err
	}
	if earlier, twice := d.decided[row]; twice && earlier != class {
		return fmt.Errorf("the example %.80q has two different decisions", id)
	}
	d.decided[row] = class
	return nil
}

// outcome returns the class that the row is to have, or relabel.Drop.
func (d *decisions) outcome(row int, decision, newLabel string) (string, error) {
	if d.byFlags {
		flagged, err := strconv.ParseBool(decision)
		if err != nil {
			return "", fmt.Errorf("flagged is %.40q, not true or false", decision)
		}
		decision = "keep"
		if flagged {
			decision = "relabel"
		}
	}
	switch {
	case decision == "keep":
		return d.classOf(row), nil
	case decision == "drop":
		return relabel.Drop, nil
	case decision != "relabel":
		return "", fmt.Errorf("the decision is %.40q, not keep, relabel or drop", decision)
	case newLabel == "":
		return "", errors.New("the decision is relabel, and there is no new label")
	case d.class(newLabel) == "":
		return "", fmt.Errorf("the new label %.40q is none of the data's classes", newLabel)
	}
	return d.class(newLabel), nil
}
