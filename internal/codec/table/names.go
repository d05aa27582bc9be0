package table

import (
	"slices"
	"strings"
)

// Fold returns a column's name without its letter case and the spaces around it.
func Fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Column returns what a header calls the column that a user names. An exact name wins over one in another case.
func Column(header []string, name string) string {
	if exact := strings.TrimSpace(name); slices.Contains(header, exact) {
		return exact
	}
	return Fold(name)
}

// folded returns the header of some names. Those that differ in nothing but letter case keep it.
func folded(names []string) []string {
	clashes := clashesAmong(names)
	header := make([]string, len(names))
	for i, name := range names {
		header[i] = clashes.fold(name)
	}
	return header
}

// clashes is a set of folded names that stand for several.
type clashes map[string]bool

func clashesAmong(names []string) clashes {
	found := clashes{}
	spelled := make(map[string]string, len(names))
	for _, name := range names {
		key, exact := Fold(name), strings.TrimSpace(name)
		if other, met := spelled[key]; met && other != exact {
			found[key] = true
		}
		spelled[key] = exact
	}
	return found
}

func (c clashes) fold(name string) string {
	if key := Fold(name); !c[key] {
		return key
	}
	return strings.TrimSpace(name)
}
