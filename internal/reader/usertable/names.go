package usertable

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/table"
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
func IsUsual(name string) bool { return slices.Contains(usualNames, name) }

var usualNames = slices.Concat(LabelNames, TextNames, IDNames, slices.Concat(PairNames...))

// IsAside reports whether a column is no input: it has no name, or holds the ids or the splits.
func IsAside(name string) bool {
	return IsUnnamed(name) || name == "split" || slices.Contains(IDNames, name)
}

// IsOdd reports whether a name is none that a header of numbered columns would have.
func IsOdd(name string) bool { return !IsPosition(name) && !IsUsual(name) && !IsUnnamed(name) }

// Usual returns the one column with a usual name for what it holds, such as "text". A flag of that name
// gives any other.
func Usual(what string, header, names, taken []string, numbered bool) (string, error) {
	found := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.Contains(header, name) || slices.Contains(taken, name)
	})
	var doubt string
	switch {
	case numbered && len(header) == 1:
		doubt = "the rows have one column, and none is left for"
	case numbered:
		doubt = fmt.Sprintf("any of the columns 1 to %d could be", len(header))
	case len(found) == 0:
		doubt = fmt.Sprintf("none of the columns %.40q has a usual name for", header[:min(len(header), 20)])
	case len(found) > 1 && found[0] != names[0]:
		doubt = fmt.Sprintf("each of the columns %q could be", found)
	default:
		return found[0], nil
	}
	return "", usage.Errorf("%s the %s; name it with --%s-column", doubt, what, strings.ToLower(what))
}

// Columns says what to read. In turns a user's names into a header's, which the other methods need.
type Columns struct {
	Inputs []string
	// Label is empty for examples to predict on.
	Label string
	// Ignored are not taken for ids or splits.
	Ignored []string
}

// In returns the columns as a header calls them.
func (c Columns) In(header []string) Columns {
	called := func(names []string) []string {
		names = slices.Clone(names)
		for i, name := range names {
			if name != table.Fold(name) { // which spares a wide table the search
				names[i] = table.Column(header, name)
			}
		}
		return names
	}
	c.Inputs, c.Ignored = called(c.Inputs), called(c.Ignored)
	c.Label = table.Column(header, c.Label)
	return c
}

// Names lists the inputs, and then the label if there is one.
func (c Columns) Names() []string {
	if c.Label == "" {
		return c.Inputs
	}
	return append(slices.Clone(c.Inputs), c.Label)
}

// Others returns the columns of a header that could be inputs beside the label.
func (c Columns) Others(header []string) []string {
	return slices.DeleteFunc(slices.Clone(header), func(name string) bool {
		return name == c.Label || IsAside(name) || slices.Contains(c.Ignored, name)
	})
}

// Check refuses a header that does not have each of the Names once.
func (c Columns) Check(header []string) error {
	counts := map[string]int{}
	for _, name := range header {
		counts[name]++
	}
	named := map[string]bool{}
	for _, name := range c.Names() {
		switch {
		case counts[name] == 0:
			return UnknownColumn(name, header)
		case counts[name] > 1:
			return fmt.Errorf("two columns are called %q", name)
		case named[name]:
			return usage.Errorf("the column %q is named twice", name)
		}
		named[name] = true
	}
	return nil
}

// UnknownColumn is usage.Unknown for a header, which may be too long to show.
func UnknownColumn(name string, header []string) error {
	hint := ""
	if near := usage.Nearest(name, header); near != "" {
		hint = fmt.Sprintf(" (did you mean %.40q?)", near)
	}
	return usage.Errorf("unknown column %q%s; the table has %s", name, hint, Listed(Quoted(header)))
}

// Quoted shortens and quotes names, for a message.
func Quoted(names []string) (all []string) {
	for _, name := range names {
		all = append(all, fmt.Sprintf("%.40q", name))
	}
	return all
}

// Listed joins as many items as a line can bear.
func Listed(items []string) string {
	const shown = 30
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], " "), len(items)-shown)
	}
	return strings.Join(items, " ")
}
