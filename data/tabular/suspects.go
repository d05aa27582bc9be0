package tabular

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/lists"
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
	var leaks []string
	for _, c := range s.columns {
		if c.width <= 1 && c.givesAway(labels, rows) {
			leaks = append(leaks, c.name)
		}
	}
	if leaks != nil {
		warnings = append(warnings, fmt.Sprintf("the label can be told from a single column: %s; "+
			"if that would not be known of a new example, give --ignore-column", usertable.Listed(usertable.Quoted(leaks))))
	}
	return warnings
}

// areIDs reports whether some numbers are whole, and either count the rows or are nearly all distinct under a name
// such as "user_id". It goes by the first file, since each may count anew.
func (c *collector) areIDs(name string, values []float64) bool {
	const few, enough = 20, 20_000
	if len(c.files) > 1 {
		values = values[:c.files[1].first]
	}
	isFraction := func(value float64) bool { return value != math.Floor(value) } // or missing
	if len(values) < few || slices.ContainsFunc(values, isFraction) {
		return false
	}
	first := values[:min(len(values), enough)]
	named := usertable.NamesID(name)
	counts := !namesQuantity(name) && len(c.cells) > 1 && areCounted(values)
	if !named && !counts {
		return false
	}
	seen := map[float64]bool{}
	for i, value := range first {
		seen[value] = true
		if repeats := i + 1 - len(seen); repeats > 0 && !named || 10*repeats > len(first) {
			return false
		}
	}
	return true
}

// namesQuantity matches the measurements that may well go up evenly from row to row.
var namesQuantity = regexp.MustCompile(`(?i)(^|[ _.-])(year|month|week|day|hour|minute|second|time|t|age|x|rank|` +
	`size|count|amount|price|score|value|length|weight|height|depth)s?($|[ _.-])`).MatchString

// areCounted reports whether whole numbers lie about as close as they can, or rise in even steps, and are no Unix times.
func areCounted(values []float64) bool {
	const firstTime, lastTime = 9e8, 2.2e9 // 1998 and 2039, in seconds
	low, high := slices.Min(values), slices.Max(values)
	for _, unit := range []float64{1, 1e3, 1e6, 1e9} {
		if low > firstTime*unit && high < lastTime*unit {
			return false
		}
	}
	usual := (high - low) / float64(len(values))
	for i := 1; i < len(values) && usual >= 1.5; i++ {
		if step := values[i] - values[i-1]; step <= 0 || step > 3*usual {
			return false
		}
	}
	return true
}

// givesAway reports whether a rule on this column alone makes at most 2% of the mistakes that naming the
// largest class does. The rule gives each value its most frequent label. Learning by heart counts as a
// mistake: a category with one row, or more ranges of numbers than there are classes.
func (c *column) givesAway(labels, rows []int) bool {
	cells := c.sorted(rows, func(row int) int { return labels[row] })
	sizes := lists.Count[int](lists.Pick(labels, rows), slices.Max(labels)+1)
	baseline := len(rows) - slices.Max(sizes)
	classes := len(slices.DeleteFunc(sizes, func(size int) bool { return size == 0 }))

	mistakes, ranges, previous := 0, 0, -1
	for len(cells) > 0 {
		n := 1
		for n < len(cells) && cells[n].rank() == cells[0].rank() {
			n++
		}
		class, count := mostFrequent(cells[:n])
		mistakes += n - count
		if c.width == 0 && n == 1 {
			mistakes++
		}
		if c.width == 1 && class != previous {
			ranges++
		}
		previous = class
		cells = cells[n:]
	}
	return baseline > 0 && 50*(mistakes+max(0, ranges-classes)) <= baseline
}

// mostFrequent takes sorted cells of one value, tagged with their labels.
func mostFrequent(cells []tagged) (class, count int) {
	start := 0
	for i, cell := range cells {
		if cell != cells[start] {
			start = i
		}
		if i-start+1 > count {
			class, count = cell.tag(), i-start+1
		}
	}
	return class, count
}
