package tabular

import (
	"regexp"
	"strings"
)

// amount is a number with more to it: a limit, as in "<2", or a unit, as in "5 kg" and "USD 12".
type amount struct {
	numeral
	unit string // folded, or ""
}

var amountForm = regexp.MustCompile(`^(<=?|>=?|[≤≥~≈])?\s*` +
	`(\p{Sc}|[A-Z]{1,2}\$|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN|Rs\.?|kr\.?)?\s*` +
	`([-+−]?[.,]?\d(?:[\d.,' \x{a0}\x{202f}]*\d)?(?:[eE][-+]?\d+)?\s*%?)[\s\x{a0}\x{202f}]*` +
	`(\+|[\pL\p{Sc}°℃℉‰"'/][\pL\p{Sc}°²³23/·^. ]{0,15})?$`)

// parseAmount is for what parseNumeral refuses.
func parseAmount(cell string) (a amount) {
	const longest = 40
	if len(cell) > longest || !strings.ContainsAny(cell, "0123456789") {
		return a
	}
	parts := amountForm.FindStringSubmatch(cell)
	if parts == nil {
		return a
	}
	a.numeral = parseNumeral(strings.TrimSpace(parts[3]))
	// Half of a limit of detection is the usual stand-in for what lies below it.
	if parts[1] == "<" && a.under(point) > 0 {
		a.point /= 2
		a.comma /= 2
	}
	a.unit = strings.ToLower(strings.Trim(parts[4], "+. "))
	if _, known := units[a.unit]; !known && len(a.unit) > 2 {
		a.unit = strings.TrimSuffix(a.unit, "s")
	}
	return a
}

// size is a unit's, in the first of its kind.
type size struct {
	kind   string
	factor float64
}

var units = map[string]size{
	"g": {"mass", 1}, "mg": {"mass", 1e-3}, "kg": {"mass", 1e3}, "lb": {"mass", 453.59237}, "oz": {"mass", 28.349523125},
	"m": {"length", 1}, "mm": {"length", 1e-3}, "cm": {"length", 1e-2}, "km": {"length", 1e3},
	"in": {"length", 0.0254}, "ft": {"length", 0.3048}, "mi": {"length", 1609.344}, "mile": {"length", 1609.344},
	"l": {"volume", 1}, "ml": {"volume", 1e-3}, "cl": {"volume", 1e-2}, "dl": {"volume", 0.1},
	"s": {"time", 1}, "ms": {"time", 1e-3}, "sec": {"time", 1}, "second": {"time", 1}, "min": {"time", 60},
	"minute": {"time", 60}, "h": {"time", 3600}, "hr": {"time", 3600}, "hour": {"time", 3600}, "day": {"time", 86400},
	"week": {"time", 604800}, "month": {"time", 2629800}, "year": {"time", 31557600},
	"kb": {"bytes", 1}, "mb": {"bytes", 1e3}, "gb": {"bytes", 1e6}, "tb": {"bytes", 1e9},
}

// multiples are what follows a count, as in "1.2k".
var multiples = map[string]float64{"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "bn": 1e9}

// conversion returns what turns one unit into another, or 0. A number without one is taken to have the other.
func conversion(from, to string) float64 {
	a, b := units[from], units[to]
	switch {
	case to == "" || to == "k":
		return multiples[from]
	case from == to || from == "":
		return 1
	case a.kind != "" && a.kind == b.kind:
		return a.factor / b.factor
	}
	return 0
}

// commonUnit takes the number of cells with each unit. It returns the one that most can be turned into, and how many.
func commonUnit(counts map[string]int) (unit string, cells int) {
	for candidate, own := range counts {
		fitting := 0
		for other, count := range counts {
			if conversion(other, candidate) != 0 {
				fitting += count
			}
		}
		commoner := own > counts[unit] || own == counts[unit] && candidate < unit
		if fitting > cells || fitting == cells && commoner {
			unit, cells = candidate, fitting
		}
	}
	return unit, cells
}
