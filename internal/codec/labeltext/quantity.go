package labeltext

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

var (
	// amount is a number with or without a currency or a unit.
	amount    = regexp.MustCompile(`^(-?)\p{Sc}? ?([-+]?[\d.,]*\d(?:[eE][-+]?\d+)?)(?: ?[%\p{Sc}]| \pL{1,7})?$`)
	thousands = regexp.MustCompile(`^-?\d{1,3}(,\d{3})+(\.\d+)?$`)
	padded    = regexp.MustCompile(`^0\d+$`)
	// namesClasses matches the columns that say of themselves that their numbers are codes.
	namesClasses = regexp.MustCompile(`(?i)label|class|categor|intent|topic|species|type|code|(\b|_)id$`)
)

// amountOf returns NaN for a word, and for a code with zeros in front.
func amountOf(label string) float64 {
	parts := amount.FindStringSubmatch(label)
	if parts == nil || padded.MatchString(label) {
		return math.NaN()
	}
	number := parts[1] + parts[2]
	switch {
	case thousands.MatchString(number):
		number = strings.ReplaceAll(number, ",", "")
	case strings.Contains(number, ","):
		number = strings.NewReplacer(".", "", ",", ".").Replace(number)
	}
	return Number(number)
}

// Quantity reports whether a column's labels, given by how often each occurs, measure or count something.
// Many whole numbers may be classes all the same, which shows in how they are spread.
func Quantity(column string, counts map[string]int) bool {
	const mostGrades = 20 // half stars are classes
	rows := map[float64]int{}
	words := 0
	for label, count := range counts {
		if value := amountOf(label); math.IsNaN(value) {
			words++
		} else {
			rows[value] += count
		}
	}
	if len(rows) <= mostGrades || len(rows) < 9*words {
		return false
	}
	values := slices.Sorted(maps.Keys(rows))
	if slices.ContainsFunc(values, func(value float64) bool { return value != math.Floor(value) }) {
		return true
	}

	values = slices.DeleteFunc(values, func(value float64) bool { return value == -1 }) // it often stands for none
	sizes := make([]int, len(values))
	lone := 0
	for i, value := range values {
		sizes[i] = rows[value]
		if sizes[i] == 1 {
			lone++
		}
	}
	lowest, highest := values[0], values[len(values)-1]
	filled := float64(len(values)) / (highest - lowest + 1)
	switch {
	case thinsOutAtBothEnds(sizes):
		return true
	case (lowest == 0 || lowest == 1) && filled >= 0.8: // numbered, though a sample may lack some
		return false
	case 5*lone >= len(values):
		return true
	}
	// Ages and years fill a range, and codes lie apart.
	return filled >= 0.5 && !namesClasses.MatchString(column)
}

// thinsOutAtBothEnds reports whether the lowest and the highest eighth of the values are each far rarer than
// the rest. The numbers of classes have no such order.
func thinsOutAtBothEnds(sizes []int) bool {
	mean := func(part []int) (sum float64) {
		for _, size := range part {
			sum += float64(size)
		}
		return sum / float64(len(part))
	}
	n, end := len(sizes), max(len(sizes)/8, 3)
	return 3*max(mean(sizes[:end]), mean(sizes[n-end:])) < mean(sizes[end:n-end])
}
