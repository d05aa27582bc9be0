package usertable

import (
	"regexp"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/message/usage"
)

// The usual names of columns. Of each list, the first is taken even where others are there too.
var (
	LabelNames = strings.Fields(`label labels class category target sentiment gold_label is_duplicate quality
		intent topic emotion polarity rating stars y`)
	TextNames = strings.Fields(`text sentence review content body message comment comment_text review_text
		tweet document description question utterance headline title`)
	PairNames = [][]string{
		{"sentence1", "sentence2"}, {"premise", "hypothesis"}, {"question1", "question2"},
		{"question", "sentence"}, {"text1", "text2"}, {"text_a", "text_b"}, {"sentence_a", "sentence_b"},
		{"#1 string", "#2 string"},
	}
	IDNames = []string{"id", "idx"}

	// IsUnnamed matches no name, and what pandas and R call a column that had none.
	IsUnnamed = regexp.MustCompile(`^(|unnamed: \d+|__index_level_\d+__|\.\.\.\d+)$`).MatchString
	// IsPosition matches what --no-header and pandas call the columns of a file without a header.
	IsPosition = regexp.MustCompile(`^\d\d?$`).MatchString
)

// IsUsual reports whether a name is in one of the lists.
func IsUsual(name string) bool {
	return slices.Contains(slices.Concat(LabelNames, TextNames, IDNames, slices.Concat(PairNames...)), name)
}

// IsAside reports whether a column is no input: it has no name, or holds the ids or the splits.
func IsAside(name string) bool {
	return IsUnnamed(name) || name == "split" || slices.Contains(IDNames, name)
}

// IsOdd reports whether a name is none that a header of numbered columns would have.
func IsOdd(name string) bool { return !IsPosition(name) && !IsUsual(name) && !IsUnnamed(name) }

// Usual returns the one column with a usual name. Its error is the start of a sentence.
func Usual(header, names, taken []string, numbered bool) (string, error) {
	found := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.Contains(header, name) || slices.Contains(taken, name)
	})
	switch {
	case numbered && len(header) == 1:
		return "", usage.Errorf("the rows have one column, and none is left for")
	case numbered:
		return "", usage.Errorf("any of the columns 1 to %d could be", len(header))
	case len(found) == 0:
		return "", usage.Errorf("none of the columns %.40q has a usual name for", header[:min(len(header), 20)])
	case len(found) > 1 && found[0] != names[0]:
		return "", usage.Errorf("each of the columns %q could be", found)
	}
	return found[0], nil
}
