package labeltext

import (
	"slices"
	"strings"
	"unicode"
)

var (
	// absent is no class in a format that has no null of its own.
	absent = []string{"", "NaN", "nan", "n/a", "N/A", "#N/A", "NULL"}
	// The rest are Keys. nulls are what R, pandas and databases write for a missing value. Among
	// words they may be classes, as NA is for North America.
	nulls = []string{"na", "<na>", "null", `\n`}
	// These are what people write.
	signs     = []string{"-", "--", "---", "–", "—", "?", "??", "???", ".", "_"}
	words     = []string{"unlabelled", "unlabeled", "no label", "<na>", "null", `\n`}
	negatives = []string{"-1", "-9", "-99", "-100", "-999", "-9999"}
	// A spreadsheet's formula has failed.
	failures = []string{"#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"}
	// These are classes among words, but hardly among numbers.
	vague = []string{"none", "unknown", "unk", "missing", "nil", "n.a.", "tbd"}
)

// Absent reports whether a cell holds no label, whatever the other labels are.
func Absent(label string) bool { return slices.Contains(absent, label) }

// Nulls returns those of a dataset's distinct labels that are a missing value among numbers or
// truth values.
func Nulls(labels []string) []string {
	if !numeric(labels) {
		return nil
	}
	return among(labels, nulls)
}

// Doubtful returns those of a dataset's distinct labels that often stand for none, but may be a class.
func Doubtful(labels []string) []string {
	doubtful := among(labels, slices.Concat(words, failures))
	if numeric(labels) {
		doubtful = append(doubtful, among(labels, append([]string{"na", "nan"}, vague...))...)
	}
	// Beside "+", "-" is a class.
	if !slices.ContainsFunc(without(labels, signs), isSign) {
		doubtful = append(doubtful, among(labels, signs)...)
	}
	// So is -1 beside -2, or with 1 alone.
	others := without(labels, negatives, signs, words, failures, vague)
	scale := slices.ContainsFunc(others, func(label string) bool { return Number(label) < 0 })
	polar := !slices.ContainsFunc(others, func(label string) bool { return Number(label) != 1 })
	for _, label := range among(labels, negatives) {
		if !scale && (!polar || Number(label) != -1) {
			doubtful = append(doubtful, label)
		}
	}
	return doubtful
}

// numeric reports whether the labels, but for those that may stand for none, are numbers or truth values.
func numeric(labels []string) bool {
	markers := slices.Concat(nulls, signs, words, failures, vague, []string{"nan"})
	found := false
	for _, label := range labels {
		key := Key(label)
		if IsNumber(strings.Replace(key, ",", ".", 1)) || key == "true" || key == "false" {
			found = true
		} else if !slices.Contains(markers, key) {
			return false
		}
	}
	return found
}

func isSign(label string) bool {
	return !strings.ContainsFunc(label, func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) })
}

func among(labels, keys []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool {
		return !slices.Contains(keys, Key(label))
	})
}

func without(labels []string, lists ...[]string) []string {
	keys := slices.Concat(lists...)
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool {
		return slices.Contains(keys, Key(label))
	})
}

// NoCategory reports whether a cell among categories is a missing value.
func NoCategory(cell string) bool {
	key := Key(cell)
	return Absent(cell) || key == "?" || slices.Contains(nulls, key)
}

var noNumbers = slices.Concat(nulls, signs, failures, vague, []string{"nan", "n/a", "#n/a"})

// NoNumber reports whether a cell among numbers is a missing value.
func NoNumber(cell string) bool {
	const longest = 8
	return cell == "" || len(cell) <= longest && slices.Contains(noNumbers, Key(cell))
}
