// Package usertable reads examples from the rows of a user's tables. It knows the files, labels, splits
// and ids, and leaves the other columns to each domain's Collector.
package usertable

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/maths/groups"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
)

// Kind is one domain's way to read tables.
type Kind struct {
	// Known reports whether a file's name is that of such a table.
	Known func(path string) bool
	// Content is what an empty row is without, such as "text".
	Content      string
	NewCollector func(request data.Request) (Collector, error)
}

// Collector gathers the inputs of the examples. The files come one after another.
type Collector interface {
	// Open finds a file's header.
	Open(path string, options table.Options) (*table.File, error)
	// Choose finds the columns in the file that was opened last.
	Choose(t *table.File) (Columns, error)
	// HasInputs reports whether a header has all that an example needs but the label.
	HasInputs(header []string) bool
	// Add takes the cells of an example's inputs, which it must copy.
	Add(cells []string, place int) error
	// Finish returns the Examples, with Notes, Warnings and any Groups that they show. The first note says how
	// the inputs were read.
	Finish() (*data.Dataset, error)
}

// reader collects the rows of a user's tables.
type reader struct {
	Columns
	kind      Kind
	collector Collector
	request   data.Request
	options   table.Options
	separator rune // of the latest file

	// Each example has an element in each, but for labels and splits where there is no column of labels.
	ids, labels, splits []string
	meanings            *meanings

	idColumns []*idColumn
	time      *timeColumn // or nil

	files []readFile

	notes, warnings            []string
	noInput, noLabel, repeated userfiles.Tally
}

// Read is for data.Format.
func (k Kind) Read(ctx context.Context, request data.Request) (*data.Dataset, error) {
	r, err := k.readRows(ctx, request, nil)
	if err != nil {
		return nil, err
	}
	// Whether NA is a class shows only at the end.
	if nulls := labeltext.Nulls(distinct(r.labels)); len(nulls) > 0 {
		if r, err = k.readRows(ctx, request, nulls); err != nil {
			return nil, err
		}
	}
	grouping, times := r.findGroups(), r.findTimes()
	inputs, err := r.collector.Finish()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", request.Path, err)
	}
	inputs.Groups = groups.Join(grouping, inputs.Groups)
	inputs.Times = times
	if request.Scoring != nil {
		return r.finish(userfiles.ToScore(inputs.Examples, r.labels, r.splits), inputs), nil
	}
	if request.Form != nil {
		return r.finish(&data.Dataset{Examples: inputs.Examples}, inputs), nil
	}
	d, err := r.classify(inputs.Examples)
	if err != nil {
		return nil, err
	}
	if err := userfiles.Assign(r.finish(d, inputs), r.splits); err != nil {
		return nil, fmt.Errorf("%s: %w", request.Path, err)
	}
	return d, nil
}

// FirstFile returns the table that a dataset starts with, or "".
func (k Kind) FirstFile(path string) string {
	files, _, err := k.splitFiles(path)
	if err != nil {
		return ""
	}
	return files[0].path
}

// readRows takes the labels that stand for none, beside those that the user names.
func (k Kind) readRows(ctx context.Context, request data.Request, nulls []string) (*reader, error) {
	collector, err := k.NewCollector(request)
	if err != nil {
		return nil, err
	}
	given := request.Options
	r := &reader{kind: k, collector: collector, request: request, meanings: newMeanings(given, nulls)}
	r.options = table.Options{NoHeader: given.NoHeader, Encoding: given.Encoding, Memory: request.Rows}
	if !userfiles.NeedsLabels(request) {
		return r, r.readUnlabelled(ctx)
	}
	return r, r.readSplits(ctx)
}

func (r *reader) readSplits(ctx context.Context) error {
	files, warnings, err := r.kind.splitFiles(r.request.Path)
	if err != nil {
		return err
	}
	r.warnings = warnings
	for _, file := range files {
		if err := r.read(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readUnlabelled(ctx context.Context) error {
	if r.request.Rows != nil {
		return r.read(ctx, tableFile{path: r.request.Path})
	}
	tables := r.kind.tablesAt(r.request.Path)
	if len(tables) > 1 {
		return usage.Errorf("%s holds %d tables; give one of them", r.request.Path, len(tables))
	}
	r.options.EmptyRows = true // so that the predictions can be joined to the table by their rows' numbers
	return r.read(ctx, tableFile{path: tables[0]})
}

// finish gives the dataset its ids, and all that is to be said of the reading.
func (r *reader) finish(d, inputs *data.Dataset) *data.Dataset {
	ids := r.ids
	d.ID = func(row int) string { return ids[row] }
	d.Groups, d.Times = inputs.Groups, inputs.Times
	d.Origin = &Tables{path: r.request.Path, files: r.files}

	if r.Label != "" {
		inputs.Notes[0] += fmt.Sprintf(", labels from %q", r.Label)
	}
	d.Notes = slices.Concat(inputs.Notes, r.notes, d.Notes)
	d.Warnings = slices.Concat(
		d.Warnings,
		r.warnings,
		inputs.Warnings,
		r.noInput.Warning("row", "without "+r.kind.Content),
		r.noLabel.Warning("row", "without a label"),
		r.repeated.Warning("row", "repeating the header"),
	)
	return d
}

func (r *reader) warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

// read adds the examples of one file.
func (r *reader) read(ctx context.Context, file tableFile) (err error) {
	defer func() {
		if errors.Is(err, table.ErrEncoding) {
			err = fmt.Errorf("%w, or name its encoding, as in --encoding latin-1", err)
		}
	}()
	t, err := r.collector.Open(file.path, r.options)
	if err != nil {
		return err
	}
	defer t.Close()
	r.files = append(r.files, readFile{path: file.path, first: len(r.ids)})

	found, err := r.collector.Choose(t)
	if err != nil && file.split == userfiles.Test && r.collector.HasInputs(t.Header) {
		r.warn("skipped %s, which has no column %q", file.path, r.Label)
		return nil
	} else if err != nil {
		return r.explain(err, t, file)
	}
	r.Columns = found
	r.separator = t.Separator
	r.notePreamble(t, file)
	if progress := r.request.Progress; progress != nil {
		t.Progress = func(done, total int64) { progress("reading "+filepath.Base(file.path), done, total) }
	}

	numbers, err := r.readRows(ctx, t, file)
	latest := &r.files[len(r.files)-1]
	latest.label = r.Label
	latest.origin = table.Remember(t, numbers)
	if r.request.WriteBack && err == nil {
		return latest.origin.Survey(ctx)
	}
	return err
}

// explain adds the likely cause to an error about the columns.
func (r *reader) explain(err error, t *table.File, file tableFile) error {
	if undecoded := t.CheckHeader(); undecoded != nil {
		return undecoded
	}
	named := slices.ContainsFunc(t.Header, IsUsual) || r.request.Scoring != nil && r.collector.HasInputs(t.Header)
	if t.Separator != 0 && !t.Numbered() && !named {
		return fmt.Errorf("%s: %w; if the file has no header, give --no-header, which calls the columns "+
			"1, 2 and so on", file.path, err)
	}
	return fmt.Errorf("%s: %w", file.path, err)
}

func (r *reader) notePreamble(t *table.File, file tableFile) {
	if t.Preamble == 0 {
		return
	}
	note := fmt.Sprintf("%s has %s above its header", file.path, quantity.Count(t.Preamble, "line"))
	if r.request.Form == nil {
		r.notes = append(r.notes, note)
	} else { // predictions have no notes
		r.warn("%s; if it has no header, give --no-header", note)
	}
}
