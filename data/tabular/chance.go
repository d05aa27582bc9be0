package tabular

import (
	"math"
	"slices"
)

// often is the number of equal rows that a row can expect, from which they are put down to chance.
const often = 0.05

// RepeatsByChance reports whether the columns have so few values that one row in twenty would equal
// another if they were independent. Equal rows are then different examples, and no copies.
func (s *Set) RepeatsByChance() bool {
	if s.unread != nil {
		return false
	}
	rows := s.sample()
	equals := float64(s.rows) // that a row can expect
	chances := make([]float64, len(s.columns))
	for i, c := range s.columns {
		var values int
		chances[i], values = c.chanceOfEqual(rows)
		equals *= chances[i]
		// One column of lists or of measurements does not make its own copies likely.
		if c.width > 1 || 4*values > len(rows) || equals < often {
			return false
		}
	}

	// Many copies of a few rows make each column look coarse, so its numbers are judged again without them.
	rows = s.distinct(rows)
	for i, c := range s.columns {
		if c.width == 1 && len(s.columns) > 1 {
			chance, _ := c.chanceOfEqual(rows)
			equals *= min(1, max(chance, c.fineness(rows))/chances[i])
		}
	}
	return equals >= often
}

// seldomEqual is stricter than not RepeatsByChance, since it does not trust a single column of measurements.
func (s *Set) seldomEqual(rows []int) bool {
	equals := float64(s.rows)
	for _, c := range s.columns {
		chance, _ := c.chanceOfEqual(rows)
		equals *= chance
		if c.width > 1 || equals < often {
			return true
		}
	}
	return false
}

// chanceOfEqual returns the share of the pairs of some rows that have one value, and the number of values.
func (c *column) chanceOfEqual(rows []int) (chance float64, values int) {
	counts := map[string]int{}
	var cell []byte
	equalPairs := 0
	for _, row := range rows {
		cell = c.appendCell(cell[:0], row)
		equalPairs += counts[string(cell)]
		counts[string(cell)]++
	}
	return float64(equalPairs) / max(1, float64(len(rows))*float64(len(rows)-1)/2), len(counts)
}

// fineness is the smallest step between the numbers of some rows, over their span. It is 1 for a few numbers.
func (c *column) fineness(rows []int) float64 {
	const few = 10
	var numbers []float32
	for _, row := range rows {
		if !isMissing(c.numbers[row]) {
			numbers = append(numbers, c.numbers[row])
		}
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	if len(numbers) < few {
		return 1
	}
	step := math.Inf(1)
	for i := range len(numbers) - 1 {
		step = min(step, float64(numbers[i+1]-numbers[i]))
	}
	return step / float64(numbers[len(numbers)-1]-numbers[0])
}

// distinct returns the first of each set of equal rows.
func (s *Set) distinct(rows []int) (firsts []int) {
	seen := map[string]bool{}
	var entry []byte
	for _, row := range rows {
		if entry = s.appendRow(entry[:0], row); !seen[string(entry)] {
			seen[string(entry)] = true
			firsts = append(firsts, row)
		}
	}
	return firsts
}
