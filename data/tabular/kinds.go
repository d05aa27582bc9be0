package tabular

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/limit"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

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
	quotesTell := c.quotesTell(surveys)

	set := &Set{rows: len(c.places), header: c.header, label: c.Label}
	for i, kept := range c.cells {
		switch {
		case c.trained != nil:
			set.columns = append(set.columns, c.readAsTrained(kept, surveys[i], shown, c.trained.Columns[i]))
		case slices.Contains(c.leftOut, kept.name):
		default:
			c.addColumn(set, kept, surveys[i], shown, quotesTell)
		}
		kept.text = nil
	}
	d := &data.Dataset{Examples: set}
	if c.trained == nil {
		d.Groups = c.findGroups(set)
		if err := c.checkSize(set); err != nil {
			return nil, err
		}
	}
	d.Notes = append([]string{c.describe(set.columns)}, c.notes...)
	d.Warnings = c.warnings
	slices.SortFunc(set.columns, func(a, b *column) int { return strings.Compare(a.name, b.name) })
	return d, nil
}

// addColumn reads one of a table to train on, and adds it if it is an input.
func (c *collector) addColumn(set *Set, kept *cells, s survey, shown marks, quotesTell bool) {
	if kept.width > 0 {
		set.columns = append(set.columns, &column{name: kept.name, width: kept.width, numbers: kept.numbers})
		return
	}
	if slices.Contains(c.categories, kept.name) {
		set.columns = append(set.columns, readCategories(kept, nil))
		return
	}

	declared := c.typeAt(kept, 0)
	var how spelling
	var values []float64
	switch {
	case declared.Category:
	case declared.Days != nil || !s.numeric() && kept.areTimes():
		how.Time = true
		values = c.readTimes(kept, &how)
	case s.numeric() && !s.areCodes(kept, quotesTell && declared.Quoted):
		values = c.readNumbers(kept, c.markOf(kept.name, s, shown), "")
	case !s.numeric():
		if s, how.Unit = kept.surveyAmounts(); s.varied && s.numeric() {
			values = c.readNumbers(kept, c.markOf(kept.name, s, shown), how.Unit)
		}
	}
	if values == nil {
		if read := readCategories(kept, nil); c.isInput(set, read, kept) {
			set.columns = append(set.columns, read)
		}
		return
	}
	if !how.Time && c.areIDs(kept.name, values) {
		c.warn("left out the column %.40q, whose numbers look like ids", kept.name)
		return
	}
	how.Offset = offsetOf(values)
	read := numberColumn(kept.name, values, how)
	read.hasOutliers = usualRange(read.numbers) != nil
	set.columns = append(set.columns, read)
}

func (c *collector) readAsTrained(kept *cells, s survey, shown marks, trained scale) *column {
	how := trained.spelling
	switch {
	case kept.width > 0:
		return &column{name: kept.name, width: kept.width, numbers: kept.numbers}
	case how.Time:
		return numberColumn(kept.name, c.readTimes(kept, &how), how)
	case trained.Mean != nil:
		if s.words > 0 && c.trained.Amounts {
			s, _ = kept.surveyAmounts()
		}
		return numberColumn(kept.name, c.readNumbers(kept, c.markOf(kept.name, s, shown), how.Unit), how)
	}
	read := readCategories(kept, trained.Categories)
	c.warnOfUnseen(read, trained)
	return read
}

// quotesTell is false of a file that has quoted its measurements too, as one that was CSV before.
func (c *collector) quotesTell(surveys []survey) bool {
	quoted, bare := 0, 0
	fractions := false
	for i, kept := range c.cells {
		switch {
		case !surveys[i].numeric():
		case c.typeAt(kept, 0).Quoted:
			quoted++
			fractions = fractions || surveys[i].shown != 0 || surveys[i].ambiguous != ""
		default:
			bare++
		}
	}
	const few = 2
	return bare > 0 || !fractions && quoted <= few
}

// isInput warns of a column that a net can learn nothing from.
func (c *collector) isInput(set *Set, read *column, kept *cells) bool {
	filled := kept.rows - read.gaps()
	switch {
	case filled == 0:
		c.warn("left out the column %.40q, which is empty", read.name)
	case usertable.AreMolecules(kept.first(200)):
		c.warnings = append(c.warnings, usertable.MoleculesWarning(read.name, "is left out"))
		set.addUnread(read)
	case areDistinct(len(read.categories), filled):
		c.warn("left out the column %.40q, which looks like ids or free text: most of its values, such as "+
			"%.40q, are distinct", read.name, kept.first(1)[0])
		if !usertable.NamesID(read.name) && areTexts(kept.first(200)) {
			set.addUnread(read)
		}
	default:
		return true
	}
	return false
}

// areDistinct reports whether so many values in so many cells are too many for categories.
func areDistinct(values, cells int) bool {
	const few = 20
	return values >= few && 2*values > cells
}

// areTexts tells texts from ids, which have no spaces and are in ASCII.
func areTexts(cells []string) bool {
	texts := 0
	for _, cell := range cells {
		if strings.ContainsFunc(cell, func(c rune) bool { return c == ' ' || c > unicode.MaxASCII }) {
			texts++
		}
	}
	return 2*texts > len(cells)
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
