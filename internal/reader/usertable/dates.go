package usertable

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Date is what a cell is worth in days since 1970, or for a time of day since midnight. One such as 3/4/2021
// has two readings. A reading that is no date is NaN.
type Date struct{ dayFirst, monthFirst float64 }

// Valid reports whether the cell is a date or a time.
func (d Date) Valid() bool { return !math.IsNaN(d.dayFirst) || !math.IsNaN(d.monthFirst) }

// Days takes the other order where only that makes a date.
func (d Date) Days(dayFirst bool) float64 {
	if math.IsNaN(d.monthFirst) || dayFirst && !math.IsNaN(d.dayFirst) {
		return d.dayFirst
	}
	return d.monthFirst
}

// DateOrder gathers what a column's dates show of the order of day and month.
type DateOrder struct {
	dayFirst, monthFirst bool   // some date can only be read so
	ambiguous            string // the first that can be read both ways
}

// Add takes a valid date, and its cell.
func (o *DateOrder) Add(d Date, cell string) {
	switch {
	case math.IsNaN(d.monthFirst):
		o.dayFirst = true
	case math.IsNaN(d.dayFirst):
		o.monthFirst = true
	case d.dayFirst != d.monthFirst && o.ambiguous == "":
		o.ambiguous = strings.Clone(cell)
	}
}

// Settle reports whether the day comes first. Where the dates do not show it, it goes by what is known from
// elsewhere, or else by custom, with a warning.
func (o *DateOrder) Settle(column string, known *bool) (dayFirst bool, warnings []string) {
	switch {
	case o.dayFirst != o.monthFirst || o.ambiguous == "":
		return o.dayFirst, nil
	case known != nil && !o.dayFirst:
		return *known, nil
	}
	dayFirst = !strings.Contains(o.ambiguous, "/")
	taken := time.Unix(int64(ParseDate(o.ambiguous).Days(dayFirst)*secondsInDay), 0).UTC()
	return dayFirst, []string{fmt.Sprintf("day and month could be swapped in the column %.40q: %.40q is read as %s; "+
		"if that is wrong, save the dates as year-month-day", column, o.ambiguous, taken.Format("2 January 2006"))}
}

// Shown reports whether the dates have a day and a month that could change places.
func (o *DateOrder) Shown() bool { return o.dayFirst || o.monthFirst || o.ambiguous != "" }

const secondsInDay = 24 * 60 * 60

// clock matches hours, minutes, seconds, the half of the day, and a zone's sign, hours and minutes.
var clock = regexp.MustCompile(`^(\d{1,3})(?::([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?)?` +
	`\s*(?:([ap])\.?m\b\.?)?\s*(?:z|utc|gmt|[ecmp][sd]t|[cew]es?t|[bij]st)?(?:\s*([+-])(\d\d):?(\d\d)?\b)?`)

// ParseDate reads dates, times of day and both together, as programs and people write them.
func ParseDate(cell string) Date {
	none := Date{math.NaN(), math.NaN()}
	const longest = 60
	if len(cell) > longest || !strings.ContainsAny(cell, "0123456789") {
		return none
	}
	rest, seconds, timed := cutClock(strings.ToLower(strings.ReplaceAll(cell, "\u202f", " ")))
	within := seconds / secondsInDay
	if timed && strings.TrimSpace(rest) == "" {
		return Date{within, within}
	}
	numbers, month, ok := dateParts(rest)
	if !ok {
		return none
	}
	one := func(days float64) Date { return Date{days + within, days + within} }
	switch n := len(numbers); {
	case month != "" && n == 1 && len(numbers[0]) == 4:
		return one(daysOf(numbers[0], month, "1"))
	case month != "" && n == 2 && len(numbers[0]) == 4:
		return one(daysOf(numbers[0], month, numbers[1]))
	case month != "" && n == 2:
		return one(daysOf(numbers[1], month, numbers[0]))
	case month != "":
		return none
	case n == 2 && len(numbers[0]) == 4 && strings.ContainsAny(rest, "-/年"):
		return one(daysOf(numbers[0], numbers[1], "1"))
	case n == 2 && len(numbers[1]) == 4 && strings.Contains(rest, "/"):
		return one(daysOf(numbers[1], numbers[0], "1"))
	case n == 3 && len(numbers[0]) == 4:
		return one(daysOf(numbers[0], numbers[1], numbers[2]))
	case n == 3 && (len(numbers[2]) == 4 || strings.Contains(rest, "/") || len(numbers[0]+numbers[1]) == 4):
		// That leaves out a version such as 1.2.10.
		return Date{daysOf(numbers[2], numbers[1], numbers[0]) + within, daysOf(numbers[2], numbers[0], numbers[1]) + within}
	}
	return none
}

// cutClock returns a text without its time of day, and that time's seconds in UTC.
func cutClock(text string) (rest string, seconds float64, found bool) {
	start := strings.IndexByte(text, ':')
	if start < 0 && !strings.HasSuffix(text, "am") && !strings.HasSuffix(text, "pm") {
		return text, 0, false
	} else if start < 0 {
		start = len(strings.TrimRight(text, "apm "))
	}
	start = len(strings.TrimRightFunc(text[:start], unicode.IsDigit))
	parts := clock.FindStringSubmatch(text[start:])
	if parts == nil || parts[2]+parts[4] == "" {
		return text, 0, false
	}
	number := func(part int) float64 {
		if parts[part] == "" {
			return 0
		}
		value, _ := strconv.ParseFloat(strings.Replace(parts[part], ",", ".", 1), 64)
		return value
	}
	hours := number(1)
	if parts[4] != "" {
		hours = math.Mod(hours, 12)
	}
	if parts[4] == "p" {
		hours += 12
	}
	zone := 3600*number(6) + 60*number(7)
	if parts[5] == "-" {
		zone = -zone
	}
	return text[:start] + " " + text[start+len(parts[0]):], 3600*hours + 60*number(2) + number(3) - zone, true
}

var (
	// monthNames has English, and what German, French and Spanish spell otherwise. Three letters or more stand for a name.
	monthNames = [][]string{
		{"january", "januar", "janvier", "enero"}, {"february", "février", "febrero"}, {"march", "märz", "mars", "marzo"},
		{"april", "avril", "abril"}, {"may", "mai", "mayo"}, {"june", "juni", "juin", "junio"},
		{"july", "juli", "juillet", "julio"}, {"august", "août", "agosto"}, {"september", "septembre", "septiembre"},
		{"october", "oktober", "octobre", "octubre"}, {"november", "novembre", "noviembre"},
		{"december", "dezember", "décembre", "diciembre"},
	}
	weekdays    = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
	dateFillers = strings.Fields("t at of de st nd rd th utc 年 月 日")
)

// dateParts returns the runs of digits, and the number of a month that is named.
func dateParts(text string) (numbers []string, month string, ok bool) {
	numbers = make([]string, 0, 3)
	for {
		if text = strings.TrimLeft(text, " -/.,"); text == "" {
			return numbers, month, true
		}
		if rest := strings.TrimLeftFunc(text, unicode.IsDigit); len(rest) < len(text) {
			numbers = append(numbers, text[:len(text)-len(rest)])
			text = rest
			continue
		}
		rest := strings.TrimLeftFunc(text, unicode.IsLetter)
		word := text[:len(text)-len(rest)]
		text = rest
		if slices.Contains(dateFillers, word) {
			continue
		}
		starts := func(name string) bool { return len(word) >= 3 && strings.HasPrefix(name, word) }
		named := slices.IndexFunc(monthNames, func(names []string) bool { return slices.ContainsFunc(names, starts) })
		if named >= 0 && month == "" {
			month = strconv.Itoa(named + 1)
		} else if !slices.ContainsFunc(weekdays, starts) {
			return nil, "", false
		}
	}
}

// daysOf returns NaN for a day that the calendar lacks. Years of two digits are 1969 to 2068, as in POSIX.
func daysOf(year, month, day string) float64 {
	y, _ := strconv.Atoi(year)
	m, _ := strconv.Atoi(month)
	d, _ := strconv.Atoi(day)
	if len(year) == 2 {
		y = 1969 + (y+31)%100
	}
	date := time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
	if y < 1000 || y > 9999 || len(month) > 2 || len(day) > 2 || int(date.Month()) != m || date.Day() != d {
		return math.NaN()
	}
	return float64(date.Unix() / secondsInDay)
}
