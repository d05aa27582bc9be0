package tabular

import (
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

func init() {
	register(table.Known)
	register(table.IsArrays) // it is tried first, so a table beside the arrays is left alone
}

func register(known func(path string) bool) {
	kind := usertable.Kind{Known: known, Content: "values", NewCollector: newCollector}
	read := func(ctx context.Context, request data.Request) (*data.Dataset, error) {
		d, err := kind.Read(ctx, request)
		if err == nil && request.Form == nil {
			d.Warnings = append(d.Warnings, d.Examples.(*Set).suspects(d.Labels)...)
		}
		return d, err
	}
	data.RegisterFormat(data.Format{Domain: data.Tabular, Holds: kind.Holds, Read: read, ReadsRows: true})
}

// collector keeps the cells of a user's tables until all have been seen, and it is clear what each column is.
type collector struct {
	choice
	header []string // of the first file
	cells  []*cells // of each input

	// leftOut hold groups or times. categories are what the user calls so.
	leftOut, categories []string
	findsIDs            bool      // the user has not said where the groups are
	values              []float64 // scratch

	files  []source
	places []int32 // of each row, in its file

	// doubt is why the first file has no column that is plainly the labels'.
	doubt error

	notes, warnings []string
}

// source is a file, which has the rows from first on.
type source struct {
	*table.File
	first   int
	columns []int        // of the inputs
	types   []table.Type // of those, once they are asked for
}

func newCollector(request data.Request) (usertable.Collector, error) {
	given := request.Options
	c := &collector{}
	c.numbered = given.NoHeader
	c.findsIDs = given.GroupColumn == ""
	c.Label = given.LabelColumn
	if request.Form == nil {
		c.Ignored = slices.Clone(given.IgnoreColumns)
		c.categories = slices.Clone(given.CategoryColumns)
		return c, nil
	}
	trained, err := parseForm(request.Form)
	c.trained = &trained
	c.scored = request.Scoring != nil
	for _, column := range trained.Columns {
		c.Inputs = append(c.Inputs, column.Name)
	}
	return c, err
}

func (c *collector) Open(path string, options table.Options) (*table.File, error) {
	options.AllKeys = true
	var known []table.HeaderTest
	if c.cells == nil && !c.numbered {
		known = c.guess(path, options)
	}
	options.NoHeader = c.numbered
	return table.Open(path, options, append(known, c.isHeader, c.HasInputs)...)
}

func (c *collector) HasInputs(header []string) bool {
	return c.Inputs != nil && usertable.Columns{Inputs: c.Inputs}.Check(header) == nil
}

func (c *collector) Choose(t *table.File) (usertable.Columns, error) {
	if c.doubt != nil {
		return c.Columns, c.doubt
	}
	found, err := c.find(t.Header)
	if err == nil {
		err = t.CheckHeader()
	}
	if err != nil {
		return found, err
	}
	if c.cells == nil {
		for i, name := range c.categories {
			c.categories[i] = table.Column(t.Header, name)
			if !slices.Contains(t.Header, c.categories[i]) {
				return found, usertable.UnknownColumn(name, t.Header)
			}
		}
		c.header = t.Header
		for i, name := range found.Inputs {
			c.cells = append(c.cells, c.newCells(i, name))
		}
	} else if c.numbered && len(t.Header) != len(c.header) {
		return found, fmt.Errorf("its rows have %d columns, and the first file's %d", len(t.Header), len(c.header))
	}
	c.Columns = found
	c.files = append(c.files, source{File: t, first: len(c.places), columns: t.Places(found.Inputs)})
	t.Lists = len(found.Inputs)
	return found, nil
}

func (c *collector) newCells(input int, name string) *cells {
	if c.trained == nil {
		return &cells{name: name, input: input, settled: slices.Contains(c.categories, name)}
	}
	want := c.trained.Columns[input]
	kept := &cells{name: want.Name, input: input, settled: true}
	if len(want.Mean) > 1 {
		kept.width = len(want.Mean)
	}
	return kept
}

func (c *collector) Add(row []string, place int) error {
	separated := c.files[len(c.files)-1].Separator != 0
	for i, cell := range row {
		if err := c.cells[i].add(cell, separated); err != nil {
			if c.trained == nil {
				return fmt.Errorf("%w; mend it, or give --ignore-column", err)
			}
			return err
		}
	}
	c.places = append(c.places, int32(place))
	return nil
}

// LeaveOut implements usertable.Narrower.
func (c *collector) LeaveOut(column string) { c.leftOut = append(c.leftOut, column) }

func (c *collector) fileOf(row int) *source {
	return &c.files[sort.Search(len(c.files), func(i int) bool { return c.files[i].first > row })-1]
}

// where names a row's place, for messages.
func (c *collector) where(row int) string { return c.fileOf(row).Where(int(c.places[row])) }

// typeAt returns what a row's file declares of a column. All of the file must have been read.
func (c *collector) typeAt(kept *cells, row int) table.Type {
	file := c.fileOf(row)
	if file.types == nil {
		for _, column := range file.columns {
			file.types = append(file.types, file.Type(column))
		}
	}
	return file.types[kept.input]
}

func (c *collector) warn(format string, args ...any) {
	c.warnings = append(c.warnings, fmt.Sprintf(format, args...))
}
