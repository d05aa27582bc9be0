package tabular

import (
	"regexp"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// survey counts what a column's cells are.
type survey struct {
	numbers, words int
	varied         bool   // it has too many different numbers for them to be codes
	padded         bool   // a whole number starts with 0
	shown          marks  // by the numbers that only one mark can read
	ambiguous      string // the first number that each mark reads differently
}

func (c *cells) survey() survey { return c.surveyWith(parseNumeral) }

func (c *cells) surveyWith(parse func(cell string) numeral) (s survey) {
	const mostCodes = 10
	values := map[float64]bool{}
	for _, cell := range c.all() {
		n := parse(cell)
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
		s.padded = s.padded || cell[0] == '0' && len(cell) > 1 && isDigits(cell)
		if !s.varied {
			values[n.under(point)] = true
			s.varied = len(values) > mostCodes
		}
	}
	return s
}

func isDigits(cell string) bool {
	return !strings.ContainsFunc(cell, func(c rune) bool { return c < '0' || c > '9' })
}

// numeric lets a few slips pass among measurements, but takes "2", "4" and "more" for categories.
func (s survey) numeric() bool {
	return s.numbers > 0 && s.words == 0 || s.varied && s.numbers >= 9*s.words
}

// surveyAmounts also takes the numbers with a limit, or with a unit that can be turned into the column's.
func (c *cells) surveyAmounts() (_ survey, unit string) {
	const enough, mostUnits = 1000, 20
	first := c.first(enough)
	counts := map[string]int{}
	for _, cell := range first {
		if isNumeral(cell) {
			counts[""]++
		} else if a := parseAmount(cell); a.valid != 0 && (len(counts) < mostUnits || counts[a.unit] > 0) {
			counts[a.unit]++
		}
	}
	unit, amounts := commonUnit(counts)
	if 2*amounts < len(first) {
		return survey{}, ""
	}
	return c.surveyWith(func(cell string) numeral {
		if n := parseNumeral(cell); n.valid != 0 {
			return n
		}
		if a := parseAmount(cell); conversion(a.unit, unit) != 0 {
			return a.numeral
		}
		return numeral{}
	}), unit
}

// areTimes goes by the first cells, and lets a few slips pass.
func (c *cells) areTimes() bool {
	const enough = 1000
	times, words := 0, 0
	for _, cell := range c.first(enough) {
		if usertable.ParseDate(cell).Valid() {
			times++
		} else if !labeltext.NoNumber(cell) && cell != "NaT" {
			words++
		}
	}
	return times > 0 && times >= 9*words
}

var namesPostcode = regexp.MustCompile(`(?i)(^|[ _.-])((zip|post|postal)[ _.-]?code|zip|plz)$`).MatchString

// areCodes reports whether numbers are categories: whole, and with leading zeros, in quotes or called zip codes.
// Quotes alone do not make ids of them.
func (s survey) areCodes(c *cells, quoted bool) bool {
	const enough = 20_000
	if !s.padded && !quoted && !namesPostcode(c.name) {
		return false
	}
	first := c.first(enough)
	values := map[string]bool{}
	for _, cell := range first {
		if isNumeral(cell) && !isDigits(strings.TrimSuffix(cell, ".0")) {
			return false
		}
		values[cell] = true
	}
	return s.padded || !areDistinct(len(values), len(first))
}
