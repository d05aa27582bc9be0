package review

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/subject"
)

const (
	// rare is the share of a class at each end of a column's numbers that is unusual. A category is so below it.
	rare = 0.05
	// A class with fewer rows has no habits, nor has a column with more categories.
	fewestRows, mostCategories = 20, 50
	// enoughRows of each class tell its habits.
	enoughRows = 2000
)

// habits has, for each class of a table, what its rows have in each column.
type habits []map[string]habit

// habit has either numbers, in ascending order, or the share of each category.
type habit struct {
	numbers []float64
	shares  map[string]float64
}

func newHabits(s *subject.Subject, previews []describe.Preview) habits {
	if previews == nil {
		return nil
	}
	members := make([][]int, len(s.Dataset.Classes))
	for i, row := range s.Rows {
		members[s.Labels[i]] = append(members[s.Labels[i]], row)
	}
	all := make(habits, len(members))
	for class, rows := range members {
		columns := map[string][]string{}
		for i := 0; i < len(rows); i += 1 + len(rows)/enoughRows {
			for _, cell := range previews[rows[i]].Cells {
				columns[cell[0]] = append(columns[cell[0]], cell[1])
			}
		}
		all[class] = map[string]habit{}
		for name, values := range columns {
			if len(values) >= fewestRows && table.Fold(name) != "id" {
				all[class][name] = habitOf(values)
			}
		}
	}
	return all
}

func numberOf(cell string) (number float64, ok bool) {
	number, err := strconv.ParseFloat(cell, 64)
	return number, err == nil && !math.IsNaN(number)
}

func habitOf(values []string) habit {
	h := habit{shares: map[string]float64{}}
	for _, value := range values {
		h.shares[value] += 1 / float64(len(values))
		if number, ok := numberOf(value); ok {
			h.numbers = append(h.numbers, number)
		}
	}
	const fewCodes = 5 // numbers with no more values are taken for categories
	switch {
	case 2*len(h.numbers) > len(values) && len(h.shares) > fewCodes:
		slices.Sort(h.numbers)
		return habit{numbers: h.numbers}
	case len(h.shares) > min(mostCategories, len(values)/4):
		return habit{}
	}
	return habit{shares: h.shares}
}

// share returns how much of the class has a value, or for a number lies as far out. It is 1 if that is not known.
func (h habit) share(value string) float64 {
	if h.shares != nil {
		return h.shares[value]
	}
	number, ok := numberOf(value)
	if !ok || h.numbers == nil {
		return 1
	}
	below, _ := slices.BinarySearch(h.numbers, number)
	upTo, _ := slices.BinarySearch(h.numbers, math.Nextafter(number, math.Inf(1)))
	return float64(min(upTo, len(h.numbers)-below)) / float64(len(h.numbers))
}

func (h habit) String() string {
	if h.shares == nil {
		tail := int(rare * float64(len(h.numbers)))
		return fmt.Sprintf("mostly %.6g to %.6g", h.numbers[tail], h.numbers[len(h.numbers)-1-tail])
	}
	values := slices.Sorted(maps.Keys(h.shares))
	usual := slices.MaxFunc(values, func(a, b string) int { return cmp.Compare(h.shares[a], h.shares[b]) })
	return fmt.Sprintf("%s in %.0f%%", cmp.Or(describe.Shorten(usual, 40), "empty"), 100*h.shares[usual])
}

// broken returns the most unusual cells of a row.
func (h habits) broken(cells [][2]string, label int) []Cell {
	const most = 4
	unusual := []Cell{}
	if h == nil {
		return unusual
	}
	shares := map[string]float64{}
	for _, cell := range cells {
		habit := h[label][cell[0]]
		if shares[cell[0]] = habit.share(cell[1]); shares[cell[0]] < rare {
			unusual = append(unusual, Cell{Column: cell[0], Value: cell[1], Usual: habit.String()})
		}
	}
	slices.SortStableFunc(unusual, func(a, b Cell) int { return cmp.Compare(shares[a.Column], shares[b.Column]) })
	return unusual[:min(len(unusual), most)]
}
