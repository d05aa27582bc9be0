package text

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/maths/copies"
	"github.com/curbench-go/curbench/internal/maths/groups"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// tabularReading is a table as the nets for numbers and categories get it, with what its form says.
type tabularReading struct {
	dataset *data.Dataset
	Label   string `json:"label_column"`
	Columns []struct {
		Name string `json:"name"`
	} `json:"columns"`
}

func readTabular(ctx context.Context, request data.Request) (r tabularReading, err error) {
	request.Options.TextColumns = nil
	request.WriteBack = false
	request.EveryRow = false // a text without values beside it has no row in the table
	if r.dataset, err = data.Read(ctx, data.Tabular, request); err != nil || request.Form != nil {
		return r, err
	}
	saved, err := json.Marshal(r.dataset.Examples.(data.Portable).Form())
	if err != nil {
		return r, err
	}
	return r, json.Unmarshal(saved, &r)
}

func (r tabularReading) inputs() (names []string) {
	for _, column := range r.Columns {
		names = append(names, column.Name)
	}
	return names
}

// mentions reports whether a message is about a column.
func mentions(message, column string) bool {
	return strings.Contains(message, usertable.Quoted([]string{column})[0])
}

// addOthers takes the dataset of the texts that the collector has read. If the tables have further inputs,
// it returns one with those too.
func (c *collector) addOthers(ctx context.Context, request data.Request, d *data.Dataset) (*data.Dataset, error) {
	s, err := c.survey(ctx, request)
	if err != nil {
		return nil, err
	}
	read, err := s.readInputs(ctx, request)
	if err != nil {
		return nil, err
	}
	if len(s.candidates) > 0 {
		request.Options.GroupColumn = cmp.Or(request.Options.GroupColumn, s.group)
		if d, c, err = readTexts(ctx, request, s.candidates); err != nil {
			return nil, err
		}
		if err := c.join(d, read.dataset); err != nil {
			return nil, err
		}
		d.Groups = groups.Join(d.Groups, c.set.sameTexts())
	}
	unread := slices.DeleteFunc(s.others, func(name string) bool { return slices.Contains(s.candidates, name) })
	if len(unread) > 0 {
		d.Notes[0] += ", no input from " + usertable.Listed(usertable.Quoted(unread))
	}
	d.Warnings = append(d.Warnings, s.warnings...)
	return d, nil
}

// readInputs reads the candidates as tabular data, until none is left that such a reading leaves out
// or refuses.
func (s *survey) readInputs(ctx context.Context, request data.Request) (read tabularReading, err error) {
	given := request.Options
	request.Options.LabelColumn = s.label
	request.Options.GroupColumn = ""
	request.Options.TimeColumn = ""
	isCandidate := func(name string) bool { return slices.Contains(s.candidates, name) }
	for before := 0; len(s.candidates) != before && len(s.candidates) > 0; {
		before = len(s.candidates)
		request.Options.IgnoreColumns = slices.DeleteFunc(slices.Clone(s.header), func(name string) bool {
			return name == s.label || usertable.IsAside(name) || isCandidate(name)
		})
		request.Options.CategoryColumns = slices.DeleteFunc(slices.Clone(given.CategoryColumns), func(name string) bool {
			return !isCandidate(table.Column(s.header, name))
		})
		read, err = readTabular(ctx, request)
		if err == nil {
			s.keep(read)
			continue
		}
		if ctx.Err() != nil {
			return read, err
		}
		s.leaveOut(err)
	}
	return read, nil
}

// keep narrows the candidates to a reading's inputs.
func (s *survey) keep(read tabularReading) {
	inputs := read.inputs()
	for _, name := range s.candidates {
		groupsBy := func(note string) bool { return isGroupsNote(note) && mentions(note, name) }
		if !slices.Contains(inputs, name) && slices.ContainsFunc(read.dataset.Notes, groupsBy) {
			s.group = cmp.Or(s.group, name)
		}
	}
	s.candidates = inputs
}

func isGroupsNote(note string) bool { return strings.Contains(note, "in one split") }

// leaveOut drops the candidates that a refusal is about, or else all. The texts can be read without them.
func (s *survey) leaveOut(refusal error) {
	message := refusal.Error()
	left := slices.DeleteFunc(slices.Clone(s.candidates), func(name string) bool { return mentions(message, name) })
	if len(left) == len(s.candidates) {
		left = nil
	}
	// Nothing is lost with ids, or with columns that are filled in for one class alone.
	if !strings.Contains(message, "left out") && !mentions(message, s.label) {
		s.warnings = append(s.warnings, "left out what cannot be read beside the text: "+message)
	}
	s.candidates = left
}

// addTrainedOthers gives the texts that the collector has read the other columns that their net reads.
func (c *collector) addTrainedOthers(ctx context.Context, request data.Request, d *data.Dataset) error {
	if !slices.Contains(c.filled, true) {
		return c.join(d, &data.Dataset{})
	}
	var trained form
	if err := json.Unmarshal(request.Form, &trained); err != nil {
		return err
	}
	request.Form = trained.Others.Table
	request.Options.LabelColumn = c.Label
	read, err := readTabular(ctx, request)
	if err != nil {
		return err
	}
	return c.join(d, read.dataset)
}

// join takes the tabular reading of the columns beside the texts. It has the same rows in the same order,
// but for those without a value.
func (c *collector) join(d, read *data.Dataset) error {
	o := &others{names: c.beside, files: d.Origin.(describe.Previewer)}
	o.table, _ = read.Examples.(*tabular.Set)
	count := 0
	for _, filled := range c.filled {
		if filled {
			o.rows = append(o.rows, count)
			count++
		} else {
			o.rows = append(o.rows, -1)
		}
	}
	if o.table != nil && o.table.Len() != count {
		return usage.Errorf("%d texts have values beside them, and those columns have %d rows; "+
			"leave them out with --ignore-column", count, o.table.Len())
	}
	c.set.others = o

	// What it says of the files and the labels has been said already, and its groups know no texts.
	about := func(messages []string) []string {
		return slices.DeleteFunc(slices.Clone(messages), func(message string) bool {
			isBeside := func(name string) bool { return mentions(message, name) }
			return isGroupsNote(message) || !slices.ContainsFunc(c.beside, isBeside)
		})
	}
	d.Notes = append(d.Notes, about(read.Notes[min(1, len(read.Notes)):])...)
	d.Warnings = append(d.Warnings, about(read.Warnings)...)
	return nil
}

// sameTexts groups the rows with the same text. They are no copies if their other columns differ, but a
// net that has learned one of them by heart knows the rest. It returns nil if there are none, or if the
// texts are so few that they serve as categories.
func (s *Set) sameTexts() []int {
	const few = 20
	firsts := copies.Exact(s.Len(), func(w io.Writer, row int) {
		s.digestTexts(w, row)
		if strings.TrimSpace(s.Text(row)) == "" {
			_, _ = fmt.Fprint(w, row)
		}
	})
	if distinct := len(groups.Members(firsts, data.Span(0, s.Len()))); distinct < few || distinct == s.Len() {
		return nil
	}
	return firsts
}
