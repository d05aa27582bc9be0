package text

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

func init() {
	tables := usertable.Kind{Known: table.Known, Content: "text", NewCollector: newCollector}
	data.RegisterFormat(data.Format{Domain: data.Text, Holds: tables.Holds, Read: tables.Read})
}

// collector gathers the texts of a user's tables.
type collector struct {
	choice
	set Set
}

func newCollector(request data.Request) (usertable.Collector, error) {
	given := request.Options
	c := &collector{}
	c.numbered = given.NoHeader
	for _, name := range given.TextColumns {
		c.texts = append(c.texts, table.Fold(name))
	}
	c.label = table.Fold(given.LabelColumn)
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

func (c *collector) Open(path string, options table.Options) (_ *table.File, _ []table.HeaderTest, err error) {
	if options.NoHeader {
		if c.choice, err = c.byContent(path, options); err != nil {
			return nil, nil, err
		}
	}
	tests := []table.HeaderTest{c.test(false), c.test(true), c.hasTexts()}
	t, err := table.Open(path, options, tests...)
	return t, tests, err
}

func (c *collector) hasTexts() table.HeaderTest {
	return choice{texts: c.texts, trained: []string{}}.test(false)
}

func (c *collector) HasInputs(header []string) bool { return c.hasTexts()(header) }

func (c *collector) Choose(t *table.File) (usertable.Columns, error) {
	found, err := c.find(t.Header, true)
	switch {
	case err == nil:
		c.choice = found
	case c.texts == nil && c.trained == nil && len(t.Header) > 2 && !c.HasInputs(t.Header):
		err = fmt.Errorf("%w; %w", err, usertable.ErrNoText)
	}
	return c.columns(), err
}

func (c *collector) Add(texts []string, _ int) error {
	// A copy lets go of the rest of the row.
	c.set.First = append(c.set.First, strings.Clone(texts[0]))
	if len(texts) == 2 {
		c.set.Second = append(c.set.Second, strings.Clone(texts[1]))
	}
	return nil
}

func (c *collector) Keep(n int) {
	c.set.First = c.set.First[:n]
	c.set.Second = c.set.Second[:min(n, len(c.set.Second))]
}

func (c *collector) Finish() (*data.Dataset, error) {
	c.set.columns = c.texts
	d := &data.Dataset{
		Examples: &c.set,
		Notes:    []string{fmt.Sprintf("text from %q", strings.Join(c.texts, `, `))},
	}
	for i, name := range c.texts {
		if usertable.AreMolecules([][]string{c.set.First, c.set.Second}[i]) {
			d.Warnings = append(d.Warnings, usertable.MoleculesWarning(name, "a text net reads them as words"))
		}
	}
	return d, nil
}
