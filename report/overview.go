package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/compare"
)

// overviewWidth is how many tables stand side by side, so that they can be read on an upright page.
const overviewWidth = 6

// overviews returns the tables as papers print them: a line for each method, and a column for each
// dataset and setting. If there are too many for one, each net has its own.
func (r *Report) overviews() (all []section) {
	tables := r.overviewed()
	parts := [][]*Table{tables}
	if len(tables) > overviewWidth {
		parts = groups(tables, func(t *Table) string { return t.Net })
	}
	for _, part := range parts {
		for columns := range slices.Chunk(part, overviewWidth) {
			all = append(all, overview(columns, r.options.Against))
		}
	}
	if len(all) > 1 {
		for i := range all {
			all[i].Title += fmt.Sprintf(" (%d of %d)", i+1, len(all))
		}
	}
	return all
}

// overviewed leaves out the tables that hold a teacher alone, unless there are no others.
func (r *Report) overviewed() []*Table {
	hasMethod := anyRow(func(r *Row) bool { return r.Method != "base" })
	if tables := filter(r.final, hasMethod); tables != nil {
		return tables
	}
	return r.final
}

func overview(tables []*Table, rival string) section {
	s := section{Title: "Methods by dataset", kind: acrossKind}
	headers := mapped(tables, func(t *Table) []string { return []string{t.Dataset, t.setting.String()} })
	// What all columns share is said once.
	for _, trait := range []func(*Table) string{
		func(t *Table) string { return t.Net },
		func(t *Table) string { return t.Variant },
		func(t *Table) string { return string(t.Metric) },
	} {
		differs := len(groups(tables, trait)) > 1
		for i, t := range tables {
			if differs && trait(t) != "" {
				headers[i] = append(headers[i], trait(t))
			}
		}
		if !differs && trait(tables[0]) != "" {
			s.Title += ", " + trait(tables[0])
		}
	}
	s.Lead = overviewLead(tables, rival)

	labels := methodLabels(tables)
	add(&s, labels, column{Name: "method", Words: true}, func(label string) string { return label })
	for i, t := range tables {
		s.Columns = append(s.Columns, t.overviewColumn(strings.Join(headers[i], ", "), labels))
	}
	return s
}

func overviewLead(tables []*Table, rival string) string {
	lead := "The mean ± standard deviation over the seeds, in percent. " +
		"▲ is better than " + rival + " and ▼ worse, at 5% with Holm's correction in each column."
	if slices.ContainsFunc(tables, anyRow(func(r *Row) bool { return r.Privileged })) {
		lead += " † marks a privileged method."
	}
	if slices.ContainsFunc(tables, (*Table).isTuned) {
		lead += " Best lr is each method's learning rate that is best on the validation set."
	}
	if slices.ContainsFunc(tables, (*Table).seedsDiffer) {
		lead += " The methods' numbers of seeds differ, and each test is on the seeds that both have."
	}
	return lead
}

func (t *Table) seedsDiffer() bool {
	return slices.ContainsFunc(t.Rows, func(r *Row) bool { return r.Seeds != t.Rows[0].Seeds })
}

// methodLabels puts base first.
func methodLabels(tables []*Table) []string {
	labels := mapped(rowsOf(tables), func(r *Row) string { return r.Label })
	place := func(label string) string { return fmt.Sprint(label != "base", " ", label) }
	slices.SortFunc(labels, func(a, b string) int { return cmp.Compare(place(a), place(b)) })
	return slices.Compact(labels)
}

func (t *Table) overviewColumn(name string, labels []string) column {
	c := column{Name: name}
	for _, label := range labels {
		r := t.Row(label)
		if r == nil || !r.Mean.Defined() {
			c.Cells = append(c.Cells, "–")
			continue
		}
		// The marks stand in front, so that the figures line up on the right.
		marks := compare.Mark(r.Verdict)
		if r.Privileged {
			marks = "†" + marks
		}
		c.Cells = append(c.Cells, strings.TrimSpace(marks+" "+spread(r.Mean, r.Std)))
	}
	return c
}
