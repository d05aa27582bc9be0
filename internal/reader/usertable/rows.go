package usertable

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
)

// fileRows adds the rows of one file to a reader.
type fileRows struct {
	*reader
	table *table.File
	file  tableFile

	// The fields of a row are the inputs, the label, and then any columns of ids, splits, groups and times.
	fields        []string // by their columns' names
	idAt, splitAt int      // or −1

	first   int   // the file's first example
	number  int   // of the next row
	numbers []int // of each example's row

	// Hugging Face's test sets have −1 for every label. So where −1 is no class yet, the rows of a test
	// file wait until one has another label.
	mayHide bool
	waiting []example
}

// example is a row that has all it needs. Its label and split are "" where there is no column of labels.
type example struct {
	fields        []string
	label, split  string
	place, number int
}

func standsIn(label string) bool { return label == "-1" || label == "-1.0" }

// readRows returns the number of each example's row.
func (r *reader) readRows(ctx context.Context, t *table.File, file tableFile) ([]int, error) {
	f := &fileRows{reader: r, table: t, file: file, fields: r.Names(), splitAt: -1, first: len(r.ids)}
	f.mayHide = file.split == userfiles.Test && !slices.ContainsFunc(r.labels, standsIn)
	f.idAt = f.optional(IDNames...)
	if file.split == "" && r.Label != "" {
		f.splitAt = f.optional("split")
	}
	if r.Label != "" {
		r.meanings.startFile(t.ClassNames(r.Label), f.first == 0)
		if err := cmp.Or(f.watchIDs(), f.watchTimes()); err != nil {
			return nil, err
		}
	}

	noLabel := r.noLabel
	err := t.Each(t.Places(f.fields), func(fields []string, place int) error {
		err := f.add(fields, place)
		f.number++
		return cmp.Or(err, ctx.Err())
	})
	switch {
	case err != nil:
		return nil, err
	case file.split == userfiles.Test && len(f.numbers) == 0:
		r.warn("skipped %s, which has no labels", file.path)
		r.noLabel = noLabel
		return nil, nil
	case len(f.numbers) == 0:
		return nil, fmt.Errorf("%s has no row with %s", file.path, r.needed())
	}
	if len(t.Unnamed) > 0 {
		r.warn("ignored the columns without a name, which are filled in %s (first: %s); a text that holds "+
			"%q needs quotes", quantity.Count(len(t.Unnamed), "row"), t.Where(t.Unnamed[0]), t.Separator)
	}
	f.checkHeader()
	// A table that is written back keeps its own ids.
	if fault := f.name(); fault != "" && !r.request.WriteBack {
		r.warn("the column %q of %s %s, so the rows' numbers are the ids", f.fields[f.idAt], file.path, fault)
	}
	return f.numbers, nil
}

// needed says what makes a row an example.
func (r *reader) needed() string {
	switch {
	case len(r.Inputs) <= 2:
		return fmt.Sprintf("%q filled in", r.Names())
	case r.Label == "":
		return r.kind.Content
	}
	return fmt.Sprintf("%s and %q filled in", r.kind.Content, r.Label)
}

// optional adds the first of some columns that the file has, and returns its place in a row's fields, or −1.
func (f *fileRows) optional(candidates ...string) int {
	for _, name := range candidates {
		if slices.Contains(f.table.Header, name) && !slices.Contains(f.fields, name) &&
			!slices.Contains(f.Ignored, name) {
			f.fields = append(slices.Clip(f.fields), name)
			return len(f.fields) - 1
		}
	}
	return -1
}

func (f *fileRows) add(fields []string, place int) error {
	inputs := fields[:len(f.Inputs)]
	if f.request.Rows == nil && f.repeatsHeader(fields) {
		f.repeated.Add(f.table.Where(place))
		return nil
	}
	if !f.request.EveryRow && !slices.ContainsFunc(inputs, func(cell string) bool { return cell != "" }) {
		f.noInput.Add(f.table.Where(place))
		return nil
	}
	e := example{fields: fields, place: place, number: f.number}
	if f.Label != "" {
		if err := f.label(&e); err != nil || e.label == "" {
			return err
		}
	}
	if f.mayHide && standsIn(e.label) {
		e.fields = slices.Clone(fields)
		f.waiting = append(f.waiting, e)
		return nil
	}
	for _, earlier := range f.waiting {
		if err := f.keep(earlier); err != nil {
			return err
		}
	}
	f.mayHide, f.waiting = false, nil
	return f.keep(e)
}

func (f *fileRows) keep(e example) error {
	id := ""
	if f.idAt >= 0 {
		id = strings.Clone(e.fields[f.idAt])
	}
	f.ids = append(f.ids, id)
	f.numbers = append(f.numbers, e.number)
	if f.Label != "" {
		f.labels = append(f.labels, e.label)
		f.splits = append(f.splits, e.split)
	}
	for _, c := range f.idColumns {
		c.add(e.fields)
	}
	if f.time != nil {
		if err := f.time.add(e.fields); err != nil {
			return err
		}
	}
	return f.collector.Add(e.fields[:len(f.Inputs)], e.place)
}

// repeatsHeader knows that under pandas' header 0,1,2 the same numbers may be a row to predict on.
func (f *fileRows) repeatsHeader(fields []string) bool {
	if f.table.Numbered() || len(fields) == 1 || !slices.EqualFunc(fields, f.fields, strings.EqualFold) {
		return false
	}
	return f.Label != "" || slices.ContainsFunc(fields, func(name string) bool { return !IsPosition(name) })
}

// label gives an example its label, if it has one, and its split.
func (f *fileRows) label(e *example) (err error) {
	e.label, err = f.meanings.of(e.fields[len(f.Inputs)], func() string { return f.table.Where(e.place) })
	if e.label == "" {
		f.noLabel.Add(f.table.Where(e.place))
		return err
	}
	e.split = cmp.Or(f.file.split, userfiles.Train)
	if f.splitAt >= 0 {
		e.split = userfiles.SplitCalled(e.fields[f.splitAt])
	}
	if e.split == "" {
		return fmt.Errorf(`the column "split" holds %.40q, not train, val or test; `+
			`rename it if it means something else`, e.fields[f.splitAt])
	}
	return nil
}

// checkHeader warns of a header that looks like an example: its label is a class, and its first input no name.
func (f *fileRows) checkHeader() {
	if f.Label == "" || f.table.Separator == 0 || IsUsual(f.Inputs[0]) || IsPosition(f.Inputs[0]) {
		return
	}
	if slices.ContainsFunc(f.labels[f.first:], func(name string) bool { return strings.EqualFold(name, f.Label) }) {
		f.warn("the header of %s looks like an example, since %q is also a label; "+
			"if the file has no header, give --no-header", f.file.path, f.Label)
	}
}

// name numbers the file's rows from 0 unless they have distinct ids, and marks those of all files but the
// first. It returns what is wrong with the ids that the file has.
func (f *fileRows) name() (fault string) {
	ids := f.ids[f.first:]
	given := slices.ContainsFunc(ids, func(id string) bool { return id != "" })
	if given {
		fault = idFault(ids)
	}
	prefix := ""
	if f.first > 0 {
		prefix = table.Stem(f.file.path) + ":"
	}
	for i := range ids {
		if !given || fault != "" {
			ids[i] = strconv.Itoa(f.numbers[i])
		}
		ids[i] = prefix + ids[i]
	}
	return fault
}

func idFault(ids []string) string {
	sorted := slices.Sorted(slices.Values(ids))
	for i := 1; i < len(sorted); i++ {
		if sorted[i] != "" && sorted[i] == sorted[i-1] {
			return fmt.Sprintf("repeats %.40q", sorted[i])
		}
	}
	if sorted[0] == "" {
		return "is empty in some rows"
	}
	return ""
}
