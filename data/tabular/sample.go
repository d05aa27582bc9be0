package tabular

import (
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/declare/limit"
)

// sample is the first rows of a file. They settle what no flag and no name does, if they leave no doubt.
type sample struct {
	names []string
	rows  [][]string
}

// readSample returns what it could read. A fault in the file shows when it is read in earnest.
func readSample(path string, options table.Options, tests ...table.HeaderTest) (s sample) {
	const mostBytes = 1 << 20
	t, err := table.Open(path, options, tests...)
	if err != nil {
		return s
	}
	defer t.Close()
	if len(t.Header) > limit.Columns {
		return s
	}
	s.names = t.Header
	s.rows, _ = t.Sample(data.Span(0, len(t.Header)), mostBytes)
	return s
}

// profile is what some rows have in one column.
type profile struct {
	survey
	counts    map[string]int // of the values, by their keys
	filled    int
	fractions bool
}

func profileOf(rows [][]string, column int) profile {
	p := profile{counts: map[string]int{}}
	kept := &cells{settled: true}
	for _, row := range rows {
		cell := row[column]
		_ = kept.add(cell, true) // only a list can fail
		if !labeltext.NoCategory(cell) {
			p.counts[labeltext.Key(cell)]++
			p.filled++
			p.fractions = p.fractions || hasFraction(cell)
		}
	}
	p.survey = kept.survey()
	return p
}

func isNumeral(cell string) bool { return parseNumeral(cell).valid != 0 }

func hasFraction(cell string) bool {
	value := parseNumeral(cell).under(point)
	return value != float64(int64(value))
}

// repeats reports whether few enough of the values are distinct for them to be categories.
func (p profile) repeats() bool { return p.filled > 0 && 2*len(p.counts) <= p.filled }

// couldBeLabels is true of categories, and of a few whole numbers. One value is enough, since the file
// may be sorted by class.
func (p profile) couldBeLabels() bool {
	return p.repeats() && (!p.numeric() || !p.varied && !p.fractions)
}
