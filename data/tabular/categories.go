package tabular

import (
	"maps"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/labeltext"
)

// readCategories makes one of the spellings that would be one class. Those that are not among the categories that
// a net was trained on become one of them, if that is the same value in another spelling.
func readCategories(kept *cells, trained []string) *column {
	read := &column{name: kept.name, codes: make([]int32, kept.rows)}
	places := map[string]int32{} // in keys, by cell
	var keys []string
	for row, cell := range kept.all() {
		place, met := places[cell]
		if !met {
			place = int32(len(keys))
			places[cell] = place
			keys = append(keys, categoryOf(cell))
		}
		read.codes[row] = place
	}
	if trained != nil {
		respell(keys, trained)
	} else if areTruths(keys) {
		respell(keys, oneSpelling(keys))
	}

	read.categories = slices.Compact(slices.Sorted(slices.Values(keys)))
	codes := make([]int32, len(keys))
	for place, key := range keys {
		code, _ := slices.BinarySearch(read.categories, key)
		codes[place] = int32(code)
	}
	for row, place := range read.codes {
		read.codes[row] = codes[place]
	}
	return read
}

func categoryOf(cell string) string {
	if labeltext.NoCategory(cell) {
		return ""
	}
	return strings.Clone(labeltext.Key(cell))
}

// truthOf returns "1", "0", or "" for a cell that is no truth value.
func truthOf(cell string) string {
	switch strings.ToLower(cell) {
	case "true", "t", "yes", "y", "1":
		return "1"
	case "false", "f", "no", "n", "0":
		return "0"
	}
	return ""
}

func areTruths(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return key != "" && truthOf(key) == "" })
}

// oneSpelling returns the first key for each truth value, sorted.
func oneSpelling(keys []string) []string {
	firsts := map[string]string{}
	for _, key := range slices.Backward(keys) {
		firsts[truthOf(key)] = key
	}
	return slices.Sorted(maps.Values(firsts))
}

// respell turns keys into the sorted known ones. Programs write truth values differently, and drop leading zeros.
func respell(keys, known []string) {
	meaning := func(key string) string {
		if key != "" && isDigits(key) {
			return "0" + strings.TrimLeft(key, "0")
		}
		return ""
	}
	if areTruths(known) {
		meaning = truthOf
	}
	byMeaning := map[string]string{}
	for _, key := range slices.Backward(known) {
		byMeaning[meaning(key)] = key
	}
	for i, key := range keys {
		_, isKnown := slices.BinarySearch(known, key)
		if other, found := byMeaning[meaning(key)]; found && !isKnown && meaning(key) != "" {
			keys[i] = other
		}
	}
}
