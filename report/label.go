package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/method"
)

// label names each row by its parameters that are not the default, and sorts the rows.
func (t *Table) label() {
	for _, rows := range groups(t.Rows, func(r *Row) string { return r.Method }) {
		spec, err := method.Lookup(rows[0].Method)
		if err != nil {
			labelByDifferences(rows)
		} else {
			labelByDefaults(rows, spec, t.shared.Epochs)
		}
	}
	for _, alike := range groups(t.Rows, func(r *Row) string { return r.Label }) {
		if len(alike) == 1 {
			continue
		}
		for _, r := range alike { // their code or files differ
			r.Label += fmt.Sprintf(" #%.6s", methodHash(r.runs[0].record))
		}
	}
	place := func(r *Row) string { return fmt.Sprint(r.Method != "base", r.Privileged, " ", r.Label) }
	slices.SortFunc(t.Rows, func(a, b *Row) int { return cmp.Compare(place(a), place(b)) })
}

// methodHash leaves out what a table's runs share, so that a method has the same one on every task.
func methodHash(record store.Record) string {
	own := store.Record{MethodRevision: record.MethodRevision, Hashes: withoutSeed(record).Hashes}
	own.Params = record.Params
	for key := range shared(record).Hashes {
		delete(own.Hashes, key)
	}
	return own.Hash()
}

func labelByDefaults(rows []*Row, spec *method.Spec, epochs int) {
	hooks := spec.New()
	_ = param.Apply(hooks, spec.Name, nil, epochs) // it only scales
	fields := param.Fields(hooks)
	for _, r := range rows {
		values := r.paramTexts()
		for _, field := range fields {
			// A record leaves out a later parameter that is at its old behaviour.
			if _, stored := values[field.Name]; !stored && field.Was != nil {
				values[field.Name] = *field.Was
			}
			if values[field.Name] == field.String() {
				delete(values, field.Name)
			}
		}
		r.labelWith(values)
	}
}

// labelByDifferences is for another program's method, whose defaults are not known here.
func labelByDifferences(rows []*Row) {
	for _, r := range rows {
		values := r.paramTexts()
		maps.DeleteFunc(values, func(key, _ string) bool {
			return len(groups(rows, func(r *Row) string { return param.Format(r.Params[key]) })) == 1
		})
		r.labelWith(values)
	}
}

func (r *Row) paramTexts() map[string]string {
	texts := map[string]string{}
	for key, value := range r.Params {
		texts[key] = param.Format(value)
	}
	return texts
}

func (r *Row) labelWith(params map[string]string) {
	r.Label = r.Method
	for _, key := range slices.Sorted(maps.Keys(params)) {
		r.Label += fmt.Sprintf(" %s=%s", key, params[key])
	}
}

// codeTwins names the rows that differ only by the method's revision or by the program's build.
func (t *Table) codeTwins() (cases []string) {
	withoutCode := func(r *Row) string {
		record := withoutSeed(r.runs[0].record)
		record.MethodRevision = 0
		delete(record.Hashes, store.Executable)
		delete(record.Hashes, store.Source)
		return record.Hash()
	}
	for _, twins := range groups(t.Rows, withoutCode) {
		if len(twins) == 1 {
			continue
		}
		names := mapped(twins, func(r *Row) string { return fmt.Sprintf("%s (%s)", r.Label, code(r.runs[0].record)) })
		cases = append(cases, strings.Join(names, " and ")+" in "+t.title())
	}
	return cases
}

func code(record store.Record) string {
	var parts []string
	if record.MethodRevision != 0 {
		parts = append(parts, fmt.Sprint("revision ", record.MethodRevision))
	}
	if source := record.Hashes[store.Source]; source != "" {
		return fmt.Sprintf("source %.6s", source)
	}
	if build := record.Hashes[store.Executable]; build != "" {
		parts = append(parts, fmt.Sprintf("build %.6s", build))
	}
	return strings.Join(parts, ", ")
}
