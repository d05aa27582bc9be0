package tabular

import (
	"fmt"
	"math"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/copies"
	"github.com/curbench-go/curbench/internal/maths/groups"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// findGroups returns the groups that only the inputs show, or nil. It leaves out the columns that are none.
func (c *collector) findGroups(set *Set) (grouping []int) {
	const few = 20
	if set.rows < few || len(set.columns) < 2 {
		return nil
	}
	rows := data.Span(0, min(set.rows, set.enoughRows()))

	if rater := set.raterColumn(rows); rater != nil {
		others := set.without(rater)
		if twins := copies.Exact(set.rows, others.DigestRow); groups.Largest(twins) > 1 {
			grouping = twins
			c.notes = append(c.notes, usertable.GroupsNote(twins, fmt.Sprintf("differ only in %.40q", rater.name)))
		}
	}
	if !c.findsIDs {
		return grouping
	}
	for _, ids := range set.columns {
		isCategory := slices.Contains(c.categories, ids.name) || usertable.NamesCategory(ids.name)
		if isCategory || usertable.NamesRater(ids.name) || !ids.isDiscrete(rows) {
			continue
		}
		if !set.marksSources(ids, rows) && (len(rows) == set.rows || !set.marksSources(ids, set.sampleBy(ids))) {
			continue
		}
		own := ids.grouping(set.rows)
		joined := groups.Join(grouping, own)
		if 2*groups.Largest(joined) > set.rows {
			continue
		}
		c.notes = append(c.notes, usertable.GroupsNote(own, fmt.Sprintf("share %.40q, and are alike in the rest,", ids.name)))
		if ids.width == 0 || ids.counts(own) {
			set.columns = set.without(ids).columns
		}
		return joined
	}
	return grouping
}

// enoughRows is how many rows are searched for groups.
func (s *Set) enoughRows() int {
	const mostCells, fewestRows = 1 << 16, 200
	return max(fewestRows, mostCells/len(s.columns))
}

// sampleBy returns the rows with some of a column's values. In a plain sample of a large table, no row would meet
// its fellows.
func (s *Set) sampleBy(c *column) (rows []int) {
	enough := s.enoughRows()
	most := math.MaxUint64 / uint64(1+(s.rows-1)/enough)
	for row := 0; row < s.rows && len(rows) < enough; row++ {
		if c.hash(row, 0) <= most {
			rows = append(rows, row)
		}
	}
	return rows
}

func (s *Set) without(c *column) *Set {
	other := *s
	other.columns = slices.DeleteFunc(slices.Clone(s.columns), func(kept *column) bool { return kept == c })
	return &other
}

// value is a row's number, or the code of its category.
func (c *column) value(row int) float32 {
	if c.width == 0 {
		return float32(c.codes[row])
	}
	return c.numbers[row]
}

func (c *column) isMissingAt(row int) bool {
	return c.width == 0 && c.categories[c.codes[row]] == "" || c.width > 0 && isMissing(c.numbers[row])
}

// isDiscrete reports whether some rows hold categories or whole numbers.
func (c *column) isDiscrete(rows []int) bool {
	return c.width == 0 || c.width == 1 && !c.Time && !slices.ContainsFunc(rows, func(row int) bool {
		return !c.isMissingAt(row) && float64(c.numbers[row]) != math.Floor(float64(c.numbers[row]))
	})
}

// hash is the same for equal cells of one column.
func (c *column) hash(row int, salt uint64) uint64 {
	if c.width == 0 {
		return mix(mix(salt) ^ uint64(c.codes[row]))
	}
	hash := mix(salt)
	for _, number := range c.row(row) {
		hash = mix(hash ^ uint64(math.Float32bits(number)))
	}
	return hash
}

// raterColumn returns the one in which alone many rows differ, as those of one example do in who labelled it.
func (s *Set) raterColumn(rows []int) *column {
	const mostRaters = 12 // of an example, on average; more rows than that share a category
	if at := slices.IndexFunc(s.columns, func(c *column) bool { return !c.isDiscrete(rows) }); at >= 0 {
		rows = s.sampleBy(s.columns[at])
	}
	sums := make([]uint64, len(rows))
	for i, c := range s.columns {
		for at, row := range rows {
			sums[at] += c.hash(row, uint64(i))
		}
	}
	count := func(hashes []uint64) int {
		slices.Sort(hashes)
		return len(slices.Compact(hashes))
	}
	distinct := count(slices.Clone(sums))
	for i, c := range s.columns {
		if usertable.NamesRater(c.name) && !s.without(c).RepeatsByChance() {
			return c
		}
		if !c.isDiscrete(rows) || usertable.NamesCategory(c.name) {
			continue
		}
		others := slices.Clone(sums)
		for at, row := range rows {
			others[at] -= c.hash(row, uint64(i))
		}
		examples := count(others)
		if 10*examples < 9*distinct && mostRaters*examples >= distinct && s.without(c).seldomEqual(rows) {
			return c
		}
	}
	return nil
}

// marksSources reports whether a column is one of ids under any name: it has many values, and rows that share one
// are much more alike in most other numbers than rows with neighbouring values are. Of a measurement they are not.
func (s *Set) marksSources(ids *column, rows []int) bool {
	const few, mostCompared = 20, 15
	rows = slices.DeleteFunc(slices.Clone(rows), ids.isMissingAt)
	for i, cell := range ids.sorted(rows, func(row int) int { return row }) {
		rows[i] = cell.tag()
	}
	// Each value gives one pair of each kind. Else the common values would fill the first, and the outliers the second.
	var same, next [][2]int
	for i := 2; i < len(rows); i++ {
		if value := ids.value(rows[i-1]); value == ids.value(rows[i-2]) && value != ids.value(rows[i]) {
			same = append(same, [2]int{rows[i-2], rows[i-1]})
			next = append(next, [2]int{rows[i-1], rows[i]})
		}
	}
	if len(same) < few {
		return false
	}

	compared, alike, varies := 0, 0, false
	for _, c := range s.columns {
		for item := 0; item < c.width && c != ids && compared < mostCompared; item++ {
			within, between := c.distance(item, same), c.distance(item, next)
			compared++
			if within < between/2 {
				alike++
				varies = varies || within > 0
			}
		}
	}
	// Where nothing varies, the rows are copies, or the other columns describe a category.
	return alike >= 2 && 2*alike > compared && varies
}

// distance is the mean absolute difference in one item, over pairs of rows.
func (c *column) distance(item int, pairs [][2]int) float64 {
	sum, count := 0.0, 0.0
	for _, pair := range pairs {
		if difference := c.row(pair[0])[item] - c.row(pair[1])[item]; !isMissing(difference) {
			sum += math.Abs(float64(difference))
			count++
		}
	}
	return sum / count
}

// grouping gives each row the first with its value.
func (c *column) grouping(rows int) []int {
	firsts := data.Span(0, rows)
	seen := map[float32]int{}
	for row := range firsts {
		if first, met := seen[c.value(row)]; met && !c.isMissingAt(row) {
			firsts[row] = first
		} else {
			seen[c.value(row)] = row
		}
	}
	return firsts
}

// counts reports whether the numbers do nothing but count their groups.
func (c *column) counts(grouping []int) bool {
	count := len(groups.Members(grouping, data.Span(0, len(grouping))))
	return float64(slices.Max(c.numbers)-slices.Min(c.numbers)) < 1.5*float64(count)
}
