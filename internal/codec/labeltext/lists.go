package labeltext

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// The lists, tuples and sets of Python, JSON and PostgreSQL, and the vectors of R.
	bracketed = regexp.MustCompile(`(?s)^(?:\[.*\]|\{.*\}|c?\(.*\))$`)
	// Within brackets, two quoted items, a comma, or two numbers as NumPy prints them.
	quotedItems = regexp.MustCompile(`['"]\)?(,\s*|\s+)(np\.str_\()?['"]`)
	plainItems  = regexp.MustCompile(`,\s*[^\s)]|^\[\s*[\d.]+(\s+[\d.]+)+\s*\]$`)
	// A half or a quarter, where the comma marks decimals.
	decimalComma = regexp.MustCompile(`^-?\d+,(0+|50*|25|75)$`)
)

// List returns the first of a dataset's distinct labels that holds several, or "".
func List(labels []string) string {
	// Among other labels, "[0,10]" is a range.
	allBracketed := !slices.ContainsFunc(labels, func(label string) bool { return !bracketed.MatchString(label) })
	for _, label := range labels {
		several := quotedItems.MatchString(label) || plainItems.MatchString(label) && (allBracketed || label[0] == 'c')
		if several && bracketed.MatchString(label) {
			return label
		}
	}
	return joined(labels)
}

// joined finds a list without brackets, such as "good|gift". Unlike in "Arts, Culture" or "yes, often",
// each of its parts is in another label too, and one is a label by itself.
func joined(labels []string) string {
	alone := map[string]bool{}
	uses := map[string]int{}
	for _, label := range labels {
		key := Key(label)
		if alone[key] {
			continue
		}
		alone[key] = true
		for _, part := range parts(key) {
			uses[part]++
		}
	}
	for _, label := range labels {
		items := parts(Key(label))
		if len(items) > 1 && !decimalComma.MatchString(label) &&
			slices.ContainsFunc(items, func(item string) bool { return alone[item] }) &&
			!slices.ContainsFunc(items, func(item string) bool { return uses[item] < 2 }) {
			return label
		}
	}
	return ""
}

// parts returns the distinct items between a label's commas, semicolons and bars.
func parts(key string) []string {
	items := strings.FieldsFunc(key, func(c rune) bool { return strings.ContainsRune(",;|", c) })
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	slices.Sort(items)
	return slices.Compact(items)
}
