package text

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/archive"
)

// layout describes the files of a GLUE task. They are cut at tabs and line ends, and quotes are plain text.
type layout struct {
	texts   []string // the columns' names
	label   string
	classes []string

	impliedHeader string // of files that have none
	graded        bool   // the label is a score, which is rounded down
	votes         bool   // the annotators' labels, however many, stand between the texts and the label
}

// columns says where one file has what the layout names.
type columns struct {
	*layout
	count, labelAt int
	textsAt        []int
}

// columns returns nil unless the line is the header.
func (l *layout) columns(line string) *columns {
	names := strings.Split(strings.ToLower(strings.TrimSpace(line)), "\t")
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	c := &columns{layout: l, count: len(names), labelAt: slices.Index(names, l.label)}
	for _, name := range l.texts {
		c.textsAt = append(c.textsAt, slices.Index(names, name))
	}
	if c.labelAt < 0 || slices.Min(c.textsAt) < 0 {
		return nil
	}
	return c
}

func (l *layout) class(field string) int {
	field = strings.ToLower(strings.TrimSpace(field))
	if !l.graded {
		return slices.Index(l.classes, field)
	}
	if score, err := strconv.ParseFloat(field, 64); err == nil && score >= 0 && score <= float64(len(l.classes)-1) {
		return int(score)
	}
	return -1
}

// parse returns a negative label unless a row's texts and label are clear.
func (c *columns) parse(fields []string) (texts []string, label int) {
	for len(fields) > c.count && strings.TrimSpace(fields[len(fields)-1]) == "" {
		fields = fields[:len(fields)-1]
	}
	extra := len(fields) - c.count
	last := slices.Max(c.textsAt)
	labelAt := c.labelAt
	notAVote := func(field string) bool { return field != "" && c.class(field) < 0 }
	switch {
	case extra == 0:
	case extra > 0 && len(c.textsAt) == 1:
		// Only the one text can hold the tabs.
		fields = slices.Replace(fields, last, last+extra+1, strings.Join(fields[last:last+extra+1], "\t"))
	case c.votes && len(fields) > last+1 && !slices.ContainsFunc(fields[last+1:], notAVote):
		labelAt = len(fields) - 1
	default:
		return nil, -1
	}
	for _, at := range c.textsAt {
		texts = append(texts, fields[at])
	}
	return texts, c.class(fields[labelAt])
}

// builder collects the rows of a task's files.
type builder struct {
	layout
	ctx     context.Context
	dataset *data.Dataset
	set     *Set

	prefixes []string // of each row's id
	numbers  []int32
	skipped  int
	example  string // where the first skipped row is
}

func newBuilder(ctx context.Context, l layout) *builder {
	set := &Set{}
	return &builder{layout: l, ctx: ctx, set: set, dataset: &data.Dataset{Examples: set, Classes: l.classes}}
}

// add reads the rows of a file, or those that wanted accepts. A row's id is prefix and its number among them.
func (b *builder) add(files *archive.Files, name, prefix string, wanted func(fields []string) bool) ([]int, error) {
	d, first, number := b.dataset, len(b.dataset.Labels), int32(-1)
	columns := b.columns(b.impliedHeader)
	err := files.Lines(name, func(line string) error {
		if columns == nil {
			columns = b.columns(line)
			return nil
		}
		fields := strings.Split(line, "\t")
		if wanted != nil && !wanted(fields) {
			return nil
		}
		number++
		texts, label := columns.parse(fields)
		if label < 0 {
			b.skipped++
			if b.skipped == 1 {
				b.example = fmt.Sprintf("%.60q in %s", line, files.Where(name))
			}
			return nil
		}
		b.set.add(texts)
		d.Labels = append(d.Labels, label)
		b.prefixes = append(b.prefixes, prefix)
		b.numbers = append(b.numbers, number)
		return b.ctx.Err()
	})
	switch {
	case err != nil:
	case columns == nil:
		err = fmt.Errorf("%s has no header with the columns %q and %q, separated by tabs",
			files.Where(name), b.texts, b.label)
	case len(d.Labels) == first:
		err = fmt.Errorf("%s has no row with %d fields, separated by tabs, and one of the labels %v",
			files.Where(name), columns.count, b.classes)
	}
	return data.Span(first, len(d.Labels)), err
}

func (b *builder) finish() *data.Dataset {
	d := b.dataset
	d.ID = func(row int) string { return b.prefixes[row] + strconv.Itoa(int(b.numbers[row])) }
	if b.skipped > 0 {
		const warning = "skipped %d rows whose text or label is unclear, the first being %s"
		d.Warnings = []string{fmt.Sprintf(warning, b.skipped, b.example)}
	}
	return d
}
