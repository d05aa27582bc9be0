package tabular

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/declare/limit"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

var (
	// labelNames are fewer than a text's: beside numbers, "category" and "rating" are mostly inputs.
	labelNames = strings.Fields("label labels class target outcome species y")
	// inputNames are those of them that an input may have too: a ticket's class, or a coordinate.
	inputNames = strings.Fields("class outcome species y")
	// outcomeNames are too rare to settle the labels' column, but cast doubt on any of the inputNames.
	outcomeNames = strings.Fields(`activity approved churn churned default diagnosis fraud is_fraud passed result
		satisfaction satisfied survived`)
)

// choice is which columns to read. The first file settles what the user has left open.
type choice struct {
	usertable.Columns
	// numbered says that the file has no header.
	numbered bool
	// trained is the form of the net that is to predict, or nil. If it is scored, the labels are read too.
	trained *form
	scored  bool
}

// find returns the columns in a header.
func (c choice) find(header []string) (_ usertable.Columns, err error) {
	if len(header) > limit.Columns {
		return c.Columns, fmt.Errorf("there are more than %d columns, which is the limit; "+
			"save the numbers as one list column, or as an .npz", limit.Columns)
	}
	c.Columns = c.In(header)
	switch {
	case c.trained != nil && c.numbered:
		c.Columns, err = c.positions(header)
	case c.scored && c.Label == "" && c.trained.Label != "" && slices.Contains(header, c.trained.Label):
		c.Label = c.trained.Label
	case c.scored && c.Label == "":
		c.Label, err = usertable.Usual("label", header, labelNames, c.Inputs, false)
	case c.Inputs == nil:
		c.Columns, err = c.findFirst(header)
	}
	if err == nil && c.trained != nil {
		err = c.checkCase(header)
	}
	if err != nil {
		return c.Columns, err
	}
	return c.Columns, c.Check(header)
}

// checkCase refuses a new column that differs from an input only in letter case. The run has not kept how
// the input's name was written, so either could be it.
func (c choice) checkCase(header []string) error {
	for _, name := range header {
		folded := table.Fold(name)
		if name != folded && slices.Contains(c.Inputs, folded) && !slices.Contains(c.trained.Header, name) {
			return fmt.Errorf("two columns are called %q, but for letter case; rename the one that is no input", folded)
		}
	}
	return nil
}

func (c choice) findFirst(header []string) (_ usertable.Columns, err error) {
	if c.Label == "" && c.numbered {
		c.Label = header[len(header)-1]
	} else if c.Label == "" {
		if c.Label, err = usertable.Usual("label", header, labelNames, c.Ignored, false); err != nil {
			return c.Columns, err
		}
	}
	for _, name := range append([]string{c.Label}, c.Ignored...) {
		if !slices.Contains(header, name) {
			return c.Columns, usertable.UnknownColumn(name, header)
		}
	}
	c.Inputs = c.Others(header)
	switch {
	case slices.Contains(c.Ignored, c.Label):
		return c.Columns, usage.Errorf("the column %q holds the labels, and cannot be ignored", c.Label)
	case len(c.Inputs) == 0:
		return c.Columns, usage.Errorf("no column is left beside the labels in %q", c.Label)
	}
	return c.Columns, nil
}

// isHeader tells a header from a title, and from a row that has the number of the label's column in a cell.
func (c choice) isHeader(names []string) bool {
	found, err := c.find(names)
	if err != nil {
		return false
	}
	return !usertable.IsPosition(found.Label) || !slices.ContainsFunc(names, usertable.IsOdd)
}

// positions finds the columns in a file without a header, which has those that the net was trained on in
// their order. The labels may be in another place, or left out if they are not needed.
func (c choice) positions(numbers []string) (usertable.Columns, error) {
	f, width := c.trained, len(numbers)
	header := f.Header
	others := slices.DeleteFunc(slices.Clone(header), func(name string) bool { return name == f.Label })
	switch at := slices.Index(numbers, c.Label); {
	case c.scored && width != len(header):
		return c.Columns, usage.Errorf("the rows have %d columns, and the run's table had %d with its labels",
			width, len(header))
	case width == len(others):
		header = others
	case width != len(header):
		return c.Columns, usage.Errorf("the rows have %d columns, and the run's table had %d beside its labels",
			width, len(others))
	case at >= 0:
		header = slices.Insert(others, at, f.Label)
	}
	numberOf := func(name string) string { return strconv.Itoa(slices.Index(header, name) + 1) }
	found := usertable.Columns{Label: c.Label}
	if c.scored && c.Label == "" {
		found.Label = numberOf(f.Label)
	}
	for _, column := range f.Columns {
		found.Inputs = append(found.Inputs, numberOf(column.Name))
	}
	return found, nil
}
