package tabular

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// spelling is how a column's cells become numbers. It is saved, so that new rows are read alike.
type spelling struct {
	// Unit is the one that amounts are turned into.
	Unit string `json:"unit,omitempty"`
	// Time says that the cells are dates or times, which count in days. DayFirst is nil unless training had
	// dates such as 3/4/2021.
	Time     bool  `json:"time,omitempty"`
	DayFirst *bool `json:"day_first,omitempty"`
	// Offset is taken from each number, where 32 bits could not tell them apart otherwise.
	Offset float64 `json:"offset,omitempty"`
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

// readNumbers returns NaN for what is missing. The form of a run that knew no amounts takes none.
func (c *collector) readNumbers(kept *cells, mark marks, unit string) []float64 {
	amounts := c.trained == nil || c.trained.Amounts
	return c.readEach(kept, "numbers, and what is no finite number", func(cell string, _ int) float64 {
		if n := parseNumeral(cell); n.valid != 0 {
			return n.under(mark)
		}
		if !amounts {
			return math.NaN()
		}
		if a := parseAmount(cell); a.valid != 0 && conversion(a.unit, unit) != 0 {
			return a.under(mark) * conversion(a.unit, unit)
		}
		if truth := truthOf(cell); truth != "" && c.trained != nil {
			return labeltext.Number(truth)
		}
		return math.NaN()
	})
}

// readTimes settles the order of day and month, unless it is known and the dates agree.
func (c *collector) readTimes(kept *cells, how *spelling) []float64 {
	var order usertable.DateOrder
	dates := make([]usertable.Date, kept.rows)
	for row, cell := range kept.all() {
		if c.typeAt(kept, row).Days != nil {
			continue
		}
		if dates[row] = usertable.ParseDate(cell); dates[row].Valid() {
			order.Add(dates[row], cell)
		}
	}
	dayFirst, warnings := order.Settle(kept.name, how.DayFirst)
	c.warnings = append(c.warnings, warnings...)
	if order.Shown() {
		how.DayFirst = &dayFirst
	}
	return c.readEach(kept, "dates or times, and what is neither", func(cell string, row int) float64 {
		if days := c.typeAt(kept, row).Days; days != nil {
			return days(cell)
		}
		return dates[row].Days(dayFirst)
	})
}

// readEach warns of the cells that have a value, which parse cannot read.
func (c *collector) readEach(kept *cells, holds string, parse func(cell string, row int) float64) []float64 {
	values := slices.Grow(c.values[:0], kept.rows)[:kept.rows]
	c.values = values
	slips, first := 0, ""
	for row, cell := range kept.all() {
		values[row] = parse(cell, row)
		if !isMissing(float32(values[row])) {
			continue
		}
		values[row] = math.NaN()
		if labeltext.NoNumber(cell) || cell == "NaT" {
			continue
		}
		if slips == 0 {
			first = fmt.Sprintf("%.40q at %s", cell, c.where(row))
		}
		slips++
	}
	if slips > 0 {
		c.warn("the column %.40q holds %s counts as missing, in %s (first: %s)",
			kept.name, holds, quantity.Count(slips, "row"), first)
	}
	return values
}

// offsetOf returns the middle of numbers that lie close together far from 0, as Unix times do, and otherwise 0.
func offsetOf(values []float64) float64 {
	const steps = 1000 // that 32 bits must have across most of the numbers
	some := spaced(values)
	if len(some) == 0 {
		return 0
	}
	middle := some[len(some)/2]
	some = slices.Compact(some)
	spread := some[len(some)*3/4] - some[len(some)/4]
	const exact = 1 << 24 // whole numbers up to here lose nothing
	loses := slices.ContainsFunc(some, func(value float64) bool { return float64(float32(value)) != value })
	if loses && spread > 0 && spread < steps*math.Abs(middle)/exact {
		return middle
	}
	return 0
}

// spaced returns up to a thousand or so of the numbers that are not missing, sorted.
func spaced[T float32 | float64](values []T) (some []T) {
	for i := 0; i < len(values); i += 1 + len(values)/1009 {
		if !isMissing(float32(values[i])) {
			some = append(some, values[i])
		}
	}
	slices.Sort(some)
	return some
}

func numberColumn(name string, values []float64, how spelling) *column {
	read := &column{name: name, width: 1, numbers: make([]float32, len(values)), spelling: how}
	for row, value := range values {
		read.numbers[row] = float32(value - how.Offset)
	}
	return read
}
