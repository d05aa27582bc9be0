package tabular

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// marks is a set of the signs that may stand before a number's decimals.
type marks uint8

const (
	point marks = 1 << iota
	comma
	either = point | comma
)

// numeral is what a cell is worth under each mark: "1,234" is 1234 under the point, and 1.234 under the comma.
type numeral struct {
	valid        marks // none for a word
	point, comma float64
}

// under takes the other mark where only that makes a number.
func (n numeral) under(mark marks) float64 {
	if n.valid == comma || n.valid == either && mark == comma {
		return n.comma
	}
	return n.point
}

func (n numeral) ambiguous() bool { return n.valid == either && n.point != n.comma }

var (
	// These match a number's digits, perhaps in groups of three.
	underPoint = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}([, ']\d{3})+)(\.\d*)?([eE][-+]?\d+)?$`)
	underComma = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}([. ']\d{3})+)(,\d*)?([eE][-+]?\d+)?$`)

	plainSigns = strings.NewReplacer("−", "-", "’", "'", "\u00a0", " ", "\u202f", " ", "\u2009", " ",
		"$", "", "€", "", "£", "", "¥", "")
	fromPoint = strings.NewReplacer(",", "", " ", "", "'", "")
	fromComma = strings.NewReplacer(".", "", " ", "", "'", "", ",", ".")
)

// parseNumeral reads numbers as programs write them, and as spreadsheets show them.
func parseNumeral(cell string) numeral {
	value, err := strconv.ParseFloat(cell, 64)
	dot := strings.IndexByte(cell, '.')
	switch {
	case err != nil:
		return parseShown(cell)
	case math.IsNaN(value):
		return numeral{}
	case dot < 0:
		return numeral{either, value, value}
	case len(cell)-dot == 4 && math.Abs(value) >= 1 && math.Abs(value) < 1000:
		return numeral{either, value, math.Round(1000 * value)}
	}
	return numeral{valid: point, point: value}
}

// parseShown takes groups of thousands, decimal commas, currencies, per cent, and an accountant's brackets.
func parseShown(cell string) (n numeral) {
	cell = width.Narrow.String(cell) // as East Asian keyboards type digits
	if !strings.ContainsAny(cell, "0123456789") {
		return n
	}
	cell = strings.TrimSpace(plainSigns.Replace(cell))
	divisor := 1.0
	switch {
	case strings.HasPrefix(cell, "(") && strings.HasSuffix(cell, ")"):
		cell = cell[1 : len(cell)-1]
		divisor = -1
	case strings.HasPrefix(cell, "-"):
		cell = cell[1:]
		divisor = -1
	}
	if strings.HasSuffix(cell, "%") {
		cell = cell[:len(cell)-1]
		divisor *= 100
	}
	cell = strings.TrimSpace(strings.TrimPrefix(cell, "+"))

	if value, ok := parseDigits(cell, underPoint, fromPoint); ok {
		n.valid |= point
		n.point = value / divisor
	}
	if value, ok := parseDigits(cell, underComma, fromComma); ok {
		n.valid |= comma
		n.comma = value / divisor
	}
	return n
}

func parseDigits(cell string, form *regexp.Regexp, plain *strings.Replacer) (value float64, ok bool) {
	if !form.MatchString(cell) {
		return 0, false
	}
	value, err := strconv.ParseFloat(plain.Replace(cell), 64)
	return value, err == nil
}
