package text

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

var tables = usertable.Kind{Known: table.Known, Content: "text", NewCollector: newCollector}

func init() {
	data.RegisterFormat(data.Format{Domain: data.Text, Holds: tables.Holds, Suits: holdsTexts, Read: tables.Read})
}

// holdsTexts tells a table of texts from one of numbers and categories, by its header and first rows. A
// fault in the file is no sign of either, and shows when it is read in earnest.
func holdsTexts(path string, given data.Options) bool {
	if len(given.TextColumns) > 0 || len(given.IgnoreColumns) > 0 {
		return len(given.IgnoreColumns) == 0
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
}

func newCollector(request data.Request) (usertable.Collector, error) {
	c := &collector{choice: choiceOf(request.Options)}
	if request.Form == nil {
		return c, nil
	}
	if request.Scoring != nil {
		c.scored = true
		c.trainedLabel = table.Fold(request.Scoring.LabelColumn)
	}
	var trained form
	err := json.Unmarshal(request.Form, &trained)
	c.trained = trained.Columns
	return c, err
}

func (c *collector) Open(path string, options table.Options) (_ *table.File, err error) {
	if options.NoHeader {
		if c.choice, err = c.byContent(path, options); err != nil {
			return nil, err
		}
	}
	return table.Open(path, options, c.test(false), c.test(true), c.HasInputs)
}

func (c *collector) HasInputs(header []string) bool {
	return choice{Columns: usertable.Columns{Inputs: c.Inputs}, trained: []string{}}.test(false)(header)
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
		err = fmt.Errorf("%w; for columns of numbers and categories, give --net mlp", err)
	}
	return c.Columns, err
}

func (c *collector) Add(texts []string, _ int) error {
	c.set.add(texts)
	return nil
}

func (c *collector) Finish() (*data.Dataset, error) {
	c.set.columns = c.Inputs
	d := &data.Dataset{
		Examples: &c.set,
		Notes:    []string{fmt.Sprintf("text from %q", strings.Join(c.Inputs, `, `))},
	}
	for i, name := range c.Inputs {
		if usertable.AreMolecules([][]string{c.set.First, c.set.Second}[i]) {
			d.Warnings = append(d.Warnings, usertable.MoleculesWarning(name, "a text net reads them as words"))
		}
	}
	return d, nil
}
