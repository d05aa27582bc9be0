package text

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

var tables = usertable.Kind{Known: table.Known, Content: "text"}

func init() {
	data.RegisterFormat(data.Format{Domain: data.Text, Holds: tables.Holds, Suits: holdsTexts, Read: readOwn, ReadsRows: true})
}

// holdsTexts tells a table of texts from one of numbers and categories, by its header and first rows. A
// fault in the file is no sign of either, and shows when it is read in earnest.
func holdsTexts(path string, given data.Options) bool {
	if len(given.TextColumns) > 0 {
		return true
	}
	given, err := withProse(context.Background(), data.Request{Path: path, Options: given})
	if err != nil || len(given.TextColumns) > 0 {
		return err == nil
	}
	c := &collector{choice: choiceOf(given)}
	t, err := c.Open(tables.FirstFile(path), table.Options{NoHeader: given.NoHeader, Encoding: given.Encoding})
	if err != nil {
		return true
	}
	defer t.Close()
	columns, err := c.Choose(t)
	if err != nil {
		return !c.lacksText(t.Header) || t.CheckHeader() != nil
	}

	// A column that is merely left over, once others are ignored or called categories, is no text.
	if len(given.IgnoreColumns)+len(given.CategoryColumns) > 0 && !c.hasUsualText(t.Header) {
		return false
	}

	rows, _ := t.Sample(t.Places(columns.Names()), math.MaxInt)
	var labels []string
	numbers := 0
	for _, row := range rows {
		if label := row[len(row)-1]; row[0] != "" && !labeltext.Absent(label) {
			labels = append(labels, label)
			if _, err := strconv.ParseFloat(row[0], 64); err == nil {
				numbers++
			}
		}
	}
	// Several tags for a row are no label for a text, but a table of categories may have its label elsewhere.
	names := slices.Compact(slices.Sorted(slices.Values(labels)))
	tags := !given.ExactLabels && labeltext.List(names) != "" && !labeltext.DecimalCommas(names)
	return !t.HasLists && !tags && numbers <= len(labels)*9/10
}

// collector gathers the texts of a user's tables.
type collector struct {
	choice
	set Set

	// beside names the columns that are read beside the texts, and filled says of each row whether it has a
	// value in them.
	beside []string
	filled []bool
	// shared is the columns that all files with labels have.
	shared []string
}

func newCollector(request data.Request) (*collector, error) {
	c := &collector{choice: choiceOf(request.Options)}
	if request.Form == nil {
		return c, nil
	}
	if request.Scoring != nil {
		c.scored = true
		c.trainedLabel = request.Scoring.LabelColumn
	}
	var trained form
	err := json.Unmarshal(request.Form, &trained)
	c.trained = trained.Columns
	if trained.Others != nil {
		c.beside = trained.Others.Names
	}
	return c, err
}

// readTexts keeps the rows that have a text, or a value in one of some other columns.
func readTexts(ctx context.Context, request data.Request, beside []string) (d *data.Dataset, c *collector, err error) {
	kind := tables
	kind.NewCollector = func(request data.Request) (_ usertable.Collector, err error) {
		c, err = newCollector(request)
		c.beside = append(c.beside, beside...)
		return c, err
	}
	d, err = kind.Read(ctx, request)
	return d, c, err
}

func readOwn(ctx context.Context, request data.Request) (_ *data.Dataset, err error) {
	if request.Form == nil {
		if request.Options, err = withProse(ctx, request); err != nil {
			return nil, err
		}
	}
	d, c, err := readTexts(ctx, request, nil)
	switch {
	case err != nil:
		return nil, err
	case request.Form == nil:
		return c.addOthers(ctx, request, d)
	case c.beside != nil:
		return d, c.addTrainedOthers(ctx, request, d)
	}
	return d, nil
}

func (c *collector) Open(path string, options table.Options) (_ *table.File, err error) {
	options.AllKeys = true
	if options.NoHeader {
		if c.choice, err = c.byContent(path, options); err != nil {
			return nil, err
		}
	}
	return table.Open(path, options, c.test(false), c.test(true), c.HasInputs)
}

func (c *collector) HasInputs(header []string) bool {
	return choice{Columns: usertable.Columns{Inputs: c.Inputs, Ignored: c.Ignored}, trained: []string{}}.test(false)(header)
}

func (c *collector) hasUsualText(header []string) bool {
	return choice{Columns: usertable.Columns{Ignored: c.Ignored}, trained: []string{}}.test(false)(header)
}

// lacksText reports whether a table to train on has several columns, none of which is named as text is.
func (c *collector) lacksText(header []string) bool {
	return c.Inputs == nil && c.trained == nil && len(header) > 2 && !c.HasInputs(header)
}

func (c *collector) Choose(t *table.File) (usertable.Columns, error) {
	found, err := c.find(t.Header, true)
	switch {
	case err == nil:
		c.choice = found
	case c.lacksText(t.Header):
		err = fmt.Errorf("%w; for columns of numbers and categories, give --net tabmlp", err)
	}
	if err != nil {
		return c.Columns, err
	}
	if c.shared == nil {
		c.shared = slices.Clone(t.Header)
	}
	c.shared = slices.DeleteFunc(c.shared, func(name string) bool { return !slices.Contains(t.Header, name) })
	all := c.Columns
	all.Inputs = slices.Concat(c.beside, c.Inputs)
	t.Lists = len(c.beside)
	all = all.In(t.Header)
	if err := all.Check(t.Header); err != nil {
		return all, fmt.Errorf("the net reads %s beside the text: %w", usertable.Listed(usertable.Quoted(c.beside)), err)
	}
	return all, nil
}

func (c *collector) Add(cells []string, _ int) error {
	c.set.add(cells[len(c.beside):])
	c.filled = append(c.filled, slices.ContainsFunc(cells[:len(c.beside)], func(cell string) bool { return cell != "" }))
	return nil
}

func (c *collector) Finish() (*data.Dataset, error) {
	c.set.columns = c.Inputs
	d := &data.Dataset{
		Examples: &c.set,
		Notes:    []string{fmt.Sprintf("text from %q", strings.Join(c.Inputs, `, `))},
	}
	if len(c.beside) > 0 {
		d.Notes[0] += ", further inputs from " + usertable.Listed(usertable.Quoted(c.beside))
	}
	for i, name := range c.Inputs {
		texts := [][]string{c.set.First, c.set.Second}[i]
		if c.trained == nil && nameImages(texts) {
			return nil, usage.Errorf("the column %q holds the names of images, and no text; give an image net, "+
				"and --image-column %[1]q", name)
		}
		if usertable.AreMolecules(texts) {
			d.Warnings = append(d.Warnings, usertable.MoleculesWarning(name, "a text net reads them as words"))
		}
	}
	return d, nil
}
