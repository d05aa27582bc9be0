package tabular

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// sample returns enough rows to judge a column by.
func (s *Set) sample() []int {
	const enough = 20_000
	if s.rows <= enough {
		return data.Span(0, s.rows)
	}
	rows := random.Seed(0).For("sample").Rand().Perm(s.rows)[:enough]
	slices.Sort(rows)
	return rows
}

// suspects warns of the columns that would lift the score without helping on new data.
func (s *Set) suspects(labels []int) (warnings []string) {
	const few = 20
	if s.rows < few {
		return nil
	}
	rows := s.sample()
	var ids, leaks []string
	for _, c := range s.columns {
		if c.width == 1 && c.looksLikeIDs(rows) {
			ids = append(ids, c.name)
		}
		if c.width <= 1 && c.givesAway(labels, rows) {
			leaks = append(leaks, c.name)
		}
	}
	if ids != nil {
		warnings = append(warnings, fmt.Sprintf("the numbers in %s look like ids; "+
			"if they are, give --ignore-column", usertable.Listed(usertable.Quoted(ids))))
	}
	if leaks != nil {
		warnings = append(warnings, fmt.Sprintf("the label can be told from a single column: %s; "+
			"if that would not be known of a new example, give --ignore-column", usertable.Listed(usertable.Quoted(leaks))))
	}
	return warnings
}

var idName = regexp.MustCompile(`id$|^id[ _.-]|(^|[ _.-])(index|key|no|nr|number|row)\.?$`)

// looksLikeIDs reports whether the numbers are whole, and either count the rows or are nearly all
// distinct under a name such as "user_id".
func (c *column) looksLikeIDs(rows []int) bool {
	values := map[float32]bool{}
	for _, row := range rows {
		number := c.numbers[row]
		if isMissing(number) || float64(number) != math.Floor(float64(number)) {
			return false
		}
		values[number] = true
	}
	if idName.MatchString(c.name) {
		return 10*len(values) >= 9*len(rows)
	}
	span := float64(slices.Max(c.numbers) - slices.Min(c.numbers))
	return len(values) == len(rows) && span < 1.5*float64(len(c.numbers))
}

// givesAway reports whether a rule on this column alone makes at most 2% of the mistakes that naming the
// largest class does. The rule gives each value its most frequent label. Learning by heart counts as a
// mistake: a category with one row, or more ranges of numbers than there are classes.
func (c *column) givesAway(labels, rows []int) bool {
	value := func(row int) float32 {
		if c.width == 0 {
			return float32(c.codes[row])
		}
		return c.numbers[row]
	}
	rows = slices.Clone(rows)
	slices.SortFunc(rows, func(a, b int) int {
		return cmp.Or(cmp.Compare(value(a), value(b)), labels[a]-labels[b])
	})
	sizes := map[int]int{}
	for _, row := range rows {
		sizes[labels[row]]++
	}
	baseline := len(rows) - slices.Max(slices.Collect(maps.Values(sizes)))

	mistakes, ranges, previous := 0, 0, -1
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && cmp.Compare(value(rows[n]), value(rows[0])) == 0 {
			n++
		}
		class, count := mostFrequent(labels, rows[:n])
		mistakes += n - count
		if c.width == 0 && n == 1 {
			mistakes++
		}
		if c.width == 1 && class != previous {
			ranges++
		}
		previous = class
		rows = rows[n:]
	}
	return baseline > 0 && 50*(mistakes+max(0, ranges-len(sizes))) <= baseline
}

// mostFrequent takes rows that are sorted by label.
func mostFrequent(labels, rows []int) (class, count int) {
	start := 0
	for i, row := range rows {
		if labels[row] != labels[rows[start]] {
			start = i
		}
		if i-start+1 > count {
			class, count = labels[row], i-start+1
		}
	}
	return class, count
}

// RepeatsByChance reports whether the columns have so few values that one row in twenty would equal
// another if they were independent. Equal rows are then different examples, and no copies.
func (s *Set) RepeatsByChance() bool {
	const often = 0.05
	rows := s.sample()
	pairs := float64(len(rows)) * float64(len(rows)-1) / 2
	equals := float64(s.rows) // that a row can expect
	var cell []byte
	for _, c := range s.columns {
		counts := map[string]int{}
		equalPairs := 0
		for _, row := range rows {
			cell = c.appendCell(cell[:0], row)
			equalPairs += counts[string(cell)]
			counts[string(cell)]++
		}
		// One column of lists or of measurements does not make its own copies likely.
		if c.width > 1 || 4*len(counts) > len(rows) {
			return false
		}
		equals *= float64(equalPairs) / pairs
		if equals < often {
			return false
		}
	}
	return true
}
