// Package labeltext says what the labels in users' files mean: which are one class, which stand for
// no label, and which are lists of several.
package labeltext

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Key is the same for labels that differ only in letter case, in spaces, or in zeros after the
// point of a whole number.
func Key(label string) string {
	label = strings.ToLower(norm.NFKC.String(strings.Join(strings.Fields(label), " ")))
	whole, fraction, pointed := strings.Cut(label, ".")
	if pointed && strings.Trim(fraction, "0") == "" && IsNumber(whole) {
		return whole
	}
	return label
}

// ClassKey is a Key that is also the same with a full stop at the end, as in Adult's test file, and for a
// truth value and its digit.
func ClassKey(label string) string {
	key := Key(label)
	if bare := strings.TrimSuffix(key, "."); strings.Trim(bare, ".") != "" {
		key = bare
	}
	switch key {
	case "false":
		return "0"
	case "true":
		return "1"
	}
	return key
}

// Number returns NaN for a word.
func Number(label string) float64 {
	value, err := strconv.ParseFloat(label, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

// IsNumber reports whether a label has a Number.
func IsNumber(label string) bool { return !math.IsNaN(Number(label)) }

var withComma = regexp.MustCompile(`^-?\d+(,\d+)?$`)

// DecimalCommas reports whether some labels are all numbers, and a comma marks their decimals.
func DecimalCommas(labels []string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return strings.Contains(label, ",") }) &&
		!slices.ContainsFunc(labels, func(label string) bool { return !withComma.MatchString(label) })
}
