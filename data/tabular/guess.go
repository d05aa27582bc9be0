package tabular

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// guess settles from the first file's content whether it has a header, and which column has the labels. If
// that took a header without a usual name, it returns the test for it.
func (c *collector) guess(path string, options table.Options) []table.HeaderTest {
	headless := options
	headless.NoHeader = true
	s := readSample(path, headless)
	c.numbered = c.lacksHeader(s)
	switch {
	case !c.numbered:
	case c.trained == nil:
		const note = "the first row is taken for data, so the columns are called 1 to %d"
		c.notes = append(c.notes, fmt.Sprintf(note, len(s.names)))
	case slices.ContainsFunc(c.trained.Header, usertable.IsOdd):
		c.warn("%s seems to have no header, so its columns are taken in the order of the run's table; "+
			"--no-header confirms that", path)
	}
	if c.trained != nil || c.Label != "" {
		return nil
	}

	if !c.numbered {
		width := len(s.names)
		spans := func(names []string) bool { return len(names) == width }
		s = readSample(path, options, spans)
		if found := readSample(path, options, c.isHeader, spans); c.hasUsualLabel(found, s) {
			c.doubt = c.checkRivals(found)
			return nil
		}
	}
	c.Label, c.doubt = c.guessLabel(s)
	if c.Label != "" {
		const note = "%.40q is taken for the labels by its content and place (--label-column names another)"
		c.notes = append(c.notes, fmt.Sprintf(note, c.Label))
	}
	return []table.HeaderTest{func(names []string) bool { return slices.Equal(names, s.names) }}
}

// hasUsualLabel takes the file as the usual names find it, and as it is below its first full line. Further
// down, a "y" among other such answers is no name.
func (c choice) hasUsualLabel(found, top sample) bool {
	c.Columns = c.In(found.names)
	for column, name := range found.names {
		if slices.Contains(labelNames, name) && !slices.Contains(c.Ignored, name) {
			below := len(found.names) == len(top.names) && !slices.Equal(found.names, top.names)
			return !below || profileOf(found.rows, column).counts[name] == 0
		}
	}
	return false
}

// checkRivals refuses a usual name that inputs have too, such as the y of x, y and z, if another column fits
// as well: by its name, by coming last, or by holding classes where the named one holds a quantity.
func (c choice) checkRivals(s sample) error {
	found, err := c.find(s.names)
	if err != nil || !slices.Contains(inputNames, found.Label) {
		return nil // an error shows when the file is read in earnest
	}
	used, candidates := c.candidates(s)
	at := slices.Index(used, found.Label)
	if at < 0 {
		return nil
	}
	amid := at > 0 && at < len(used)-1
	coordinate := found.Label == "y" && amid && used[at-1] == "x"
	measured := labeltext.Quantity(found.Label, profileOf(s.rows, slices.Index(s.names, found.Label)).counts)
	rivals := slices.DeleteFunc(candidates, func(name string) bool {
		named := slices.Contains(outcomeNames, name) && at < len(used)-1
		placed := amid && name == used[len(used)-1] || coordinate && name == used[0]
		return name == found.Label || !measured && !named && !placed
	})
	if len(rivals) == 0 {
		return nil
	}
	doubt := "has a usual name for the labels"
	if measured {
		doubt += " but holds a quantity"
	}
	return usage.Errorf("%q %s, and they could be in %s too; name their column with --label-column",
		found.Label, doubt, usertable.Listed(usertable.Quoted(rivals)))
}

// startsWithData reports whether the first row is plainly like the others: no word stands above numbers,
// and its categories come again or, without any, its numbers are not what columns are called.
func (s sample) startsWithData() bool {
	if len(s.rows) < 2 || !mostlyFilled(s.rows[0]) {
		return false
	}
	first := s.rows[0]
	// Files that were joined repeat their header.
	rest := slices.DeleteFunc(slices.Clone(s.rows), func(row []string) bool { return slices.Equal(row, first) })
	again, strange := 0, 0
	for column, cell := range first {
		switch p := profileOf(rest, column); {
		case labeltext.NoNumber(cell):
		case p.numeric() && !isNumeral(cell):
			return false
		case p.numeric() || !p.repeats():
		case p.counts[labeltext.Key(cell)] > 0:
			again++
		default:
			strange++
		}
	}
	return again > strange || strange == 0 && areMeasurements(first)
}

// mostlyFilled tells a row from a title.
func mostlyFilled(row []string) bool {
	filled := slices.DeleteFunc(slices.Clone(row), func(cell string) bool { return cell == "" })
	return len(filled) >= 2 && 2*len(filled) >= len(row)
}

// areMeasurements tells numbers from those that name columns, such as years, wavelengths and pandas'
// positions. Names differ, and they are whole or in order. The last may be the label's, and out of order.
func areMeasurements(row []string) bool {
	var values []float64
	for _, cell := range row {
		if isNumeral(cell) {
			values = append(values, parseNumeral(cell).under(point))
		}
	}
	if len(values) < 2 {
		return false
	}
	inputs := values[:len(values)-1]
	if len(slices.Compact(slices.Sorted(slices.Values(inputs)))) < len(inputs) {
		return true
	}
	falls := slices.IsSortedFunc(inputs, func(a, b float64) int { return cmp.Compare(b, a) })
	return slices.ContainsFunc(row, hasFraction) && !slices.IsSorted(inputs) && !falls
}

// startsWithExample reports whether the first row has, column by column, what the net was trained on.
func (s sample) startsWithExample(c choice) bool {
	c.numbered = true
	c.scored = false // a file that lacks the labels is told so later
	found, err := c.find(s.names)
	if err != nil || len(s.rows) == 0 || !mostlyFilled(s.rows[0]) || c.trained.couldBeNames(s.rows[0]) {
		return false
	}
	fitting, strange := 0, 0
	for i, column := range c.trained.Columns {
		cell := s.rows[0][slices.Index(s.names, found.Inputs[i])]
		_, known := slices.BinarySearch(column.Categories, labeltext.Key(cell))
		switch {
		case labeltext.NoNumber(cell):
		case known || len(column.Mean) == 1 && isNumeral(cell):
			fitting++
		case len(column.Mean) == 1:
			return false
		default:
			strange++
		}
	}
	return fitting > strange
}

// couldBeNames reports whether a row has all the names of the inputs, or nothing but distinct names of
// the run's table.
func (f *form) couldBeNames(row []string) bool {
	names := map[string]bool{}
	for _, cell := range row {
		names[table.Fold(cell)] = true
	}
	if !slices.ContainsFunc(f.Columns, func(column scale) bool { return !names[table.Fold(column.Name)] }) {
		return true
	}
	known := slices.DeleteFunc(slices.Clone(f.Header), func(name string) bool { return !names[name] })
	return len(known) == len(row)
}

// lacksHeader reports whether a file that is read without one plainly has none.
func (c choice) lacksHeader(s sample) bool {
	if c.trained != nil {
		return s.startsWithExample(c)
	}
	// A flag that gives a column's name says that there is a header.
	isName := func(name string) bool { return name != "" && !slices.Contains(s.names, name) }
	return !isName(c.Label) && !slices.ContainsFunc(c.Ignored, isName) && s.startsWithData()
}

// candidates returns the columns that are in use, and those of them that could hold the labels.
func (c choice) candidates(s sample) (used, candidates []string) {
	c.Columns = c.In(s.names)
	for column, name := range s.names {
		p := profileOf(s.rows, column)
		if p.filled == 0 || usertable.IsAside(name) || slices.Contains(c.Ignored, name) {
			continue
		}
		used = append(used, name)
		if p.couldBeLabels() {
			candidates = append(candidates, name)
		}
	}
	return used, candidates
}

// guessLabel returns the only column that could hold the labels, if it is the first or the last. Without a
// header it is also the last, unless the first could be too. The error names the candidates.
func (c choice) guessLabel(s sample) (string, error) {
	used, candidates := c.candidates(s)
	if len(candidates) > 0 && len(used) > 1 {
		first, last := candidates[0] == used[0], candidates[len(candidates)-1] == used[len(used)-1]
		// A header with numbers may be a row after all.
		sure := c.numbered || !slices.ContainsFunc(s.names, isNumeral)
		switch {
		case c.numbered && last && !first:
			return used[len(used)-1], nil
		case len(candidates) == 1 && (first || last) && sure:
			return candidates[0], nil
		}
	}
	return "", c.unclear(candidates, len(s.names))
}

// unclear is nil where the error for a header without a usual name says as much.
func (c choice) unclear(candidates []string, width int) error {
	doubt := "no column plainly holds the labels"
	if len(candidates) > 0 {
		doubt = "the labels could be in " + usertable.Listed(usertable.Quoted(candidates))
	} else if !c.numbered {
		return nil
	}
	if c.numbered {
		doubt = fmt.Sprintf("the first row is data, so the columns are called 1 to %d: %s", width, doubt)
	}
	return usage.Errorf("%s; name their column with --label-column", doubt)
}
