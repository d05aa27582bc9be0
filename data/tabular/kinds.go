package tabular

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/declare/limit"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// survey counts what a column's cells are.
type survey struct {
	numbers, words int
	varied         bool   // it has too many different numbers for them to be codes
	shown          marks  // by the numbers that only one mark can read
	ambiguous      string // the first number that each mark reads differently
}

func (c *cells) survey() (s survey) {
	const mostCodes = 10
	values := map[float64]bool{}
	for _, cell := range c.all() {
		n := parseNumeral(cell)
		if n.valid == 0 {
			if !labeltext.NoNumber(cell) {
				s.words++
			}
			if 10*s.words > c.rows { // the rest cannot make it numeric
				break
			}
			continue
		}
		s.numbers++
		if n.valid != either {
			s.shown |= n.valid
		} else if n.ambiguous() && s.ambiguous == "" {
			s.ambiguous = strings.Clone(cell)
		}
		if !s.varied {
			values[n.under(point)] = true
			s.varied = len(values) > mostCodes
		}
	}
	return s
}

// numeric lets a few slips pass among measurements, but takes "2", "4" and "more" for categories.
func (s survey) numeric() bool {
	return s.numbers > 0 && s.words == 0 || s.varied && s.numbers >= 9*s.words
}

// Finish settles what each column is.
func (c *collector) Finish() (*data.Dataset, error) {
	surveys := make([]survey, len(c.cells))
	var shown marks
	for i, kept := range c.cells {
		surveys[i] = kept.survey()
		if surveys[i].numeric() {
			shown |= surveys[i].shown
		}
	}

	set := &Set{rows: len(c.places), header: c.header, label: c.Label}
	for i, kept := range c.cells {
		numeric := surveys[i].numeric()
		if c.trained != nil {
			numeric = c.trained.Columns[i].Mean != nil
		}
		var read *column
		switch {
		case kept.width > 0:
			read = &column{name: kept.name, width: kept.width, numbers: kept.numbers}
		case numeric:
			read = c.readNumbers(kept, c.markOf(kept.name, surveys[i], shown))
		default:
			read = readCategories(kept)
		}
		if c.trained != nil {
			c.warnOfUnseen(read, c.trained.Columns[i])
		}
		if c.trained != nil || c.isInput(read, kept) {
			set.columns = append(set.columns, read)
		}
		kept.text = nil
	}
	if c.trained == nil {
		if err := c.checkSize(set); err != nil {
			return nil, err
		}
	}
	note := c.describe(set.columns)
	slices.SortFunc(set.columns, func(a, b *column) int { return strings.Compare(a.name, b.name) })
	return &data.Dataset{Examples: set, Notes: append([]string{note}, c.notes...), Warnings: c.warnings}, nil
}

// markOf goes by the column's other numbers, then by the table's, and then by the separator.
func (c *collector) markOf(name string, s survey, shownInTable marks) marks {
	separator := c.files[0].Separator
	hasComma := strings.Contains(s.ambiguous, ",")
	switch {
	case s.ambiguous == "" || separator == 0 && !hasComma:
		return point
	case s.shown == point || s.shown == comma:
		return s.shown
	case shownInTable == point || shownInTable == comma:
		return shownInTable
	case separator != ';' && !hasComma:
		return point
	}
	mark := point
	if separator == ';' && hasComma {
		mark = comma
	}
	c.warn("%q in the column %.40q is read as %v; if that is wrong, save the numbers with decimal points "+
		"and no marks for thousands", s.ambiguous, name, parseNumeral(s.ambiguous).under(mark))
	return mark
}

func (c *collector) readNumbers(kept *cells, mark marks) *column {
	read := &column{name: kept.name, width: 1, numbers: make([]float32, kept.rows)}
	slips, first := 0, ""
	for row, cell := range kept.all() {
		n := parseNumeral(cell)
		read.numbers[row] = float32(n.under(mark))
		if n.valid != 0 && !isMissing(read.numbers[row]) {
			continue
		}
		read.numbers[row] = missing
		if labeltext.NoNumber(cell) {
			continue
		}
		if slips == 0 {
			first = fmt.Sprintf("%.40q at %s", cell, c.where(row))
		}
		slips++
	}
	if slips > 0 {
		c.warn("the column %.40q holds numbers, and what is no finite number counts as missing, in %s (first: %s)",
			kept.name, quantity.Count(slips, "row"), first)
	}
	return read
}

// readCategories makes one of the spellings that would be one class.
func readCategories(kept *cells) *column {
	keys := map[string]string{} // by cell
	for _, cell := range kept.all() {
		if _, met := keys[cell]; met {
			continue
		}
		keys[cell] = ""
		if !labeltext.NoCategory(cell) {
			keys[cell] = strings.Clone(labeltext.Key(cell))
		}
	}
	read := &column{
		name:       kept.name,
		categories: slices.Compact(slices.Sorted(maps.Values(keys))),
		codes:      make([]int32, kept.rows),
	}
	for row, cell := range kept.all() {
		code, _ := slices.BinarySearch(read.categories, keys[cell])
		read.codes[row] = int32(code)
	}
	return read
}

// isInput warns of a column that a net can learn nothing from.
func (c *collector) isInput(read *column, kept *cells) bool {
	const few = 20
	filled := kept.rows - read.gaps()
	switch {
	case read.width > 0:
		return true
	case filled == 0:
		c.warn("left out the column %.40q, which is empty", read.name)
	case usertable.AreMolecules(kept.first(200)):
		c.warnings = append(c.warnings, usertable.MoleculesWarning(read.name, "is left out"))
	case len(read.categories) >= few && 2*len(read.categories) > filled:
		c.warn("left out the column %.40q, which looks like ids or free text: most of its values, such as "+
			"%.40q, are distinct", read.name, kept.first(1)[0])
	default:
		return true
	}
	return false
}

// gaps counts the rows with a missing value.
func (c *column) gaps() (rows int) {
	for _, code := range c.codes {
		if c.categories[code] == "" {
			rows++
		}
	}
	for start := 0; start < len(c.numbers); start += c.width {
		if slices.ContainsFunc(c.numbers[start:][:c.width], isMissing) {
			rows++
		}
	}
	return rows
}

func (c *collector) checkSize(set *Set) error {
	inputs := 0
	for _, read := range set.columns {
		inputs += read.width + len(read.categories)
		if len(read.categories) > limit.Categories {
			return fmt.Errorf("the column %.40q has %d categories, and the limit is %d; merge the rare ones, "+
				"or give --ignore-column", read.name, len(read.categories), limit.Categories)
		}
	}
	switch {
	case inputs == 0:
		return usage.Errorf("no column holds numbers or categories: %s; for texts, give a text net such as lstm",
			strings.Join(c.warnings, "; "))
	case inputs > limit.Inputs:
		return fmt.Errorf("the columns have %d numbers and categories, and the limit is %d; "+
			"leave some out with --ignore-column", inputs, limit.Inputs)
	}
	return nil
}

// warnOfUnseen is for examples to predict on.
func (c *collector) warnOfUnseen(read *column, trained scale) {
	unseen, first := 0, ""
	for row, code := range read.codes {
		category := read.categories[code]
		if _, known := slices.BinarySearch(trained.Categories, category); known || category == "" {
			continue
		}
		if unseen == 0 {
			first = fmt.Sprintf("%.40q at %s", category, c.where(row))
		}
		unseen++
	}
	if unseen > 0 {
		c.warn("the column %.40q has a category that training did not have, and that counts as none, "+
			"in %s (first: %s)", read.name, quantity.Count(unseen, "row"), first)
	}
}
