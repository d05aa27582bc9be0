package data

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/message/quantity"
)

// NoGroups is the Options.GroupColumn that has no ids looked for.
const NoGroups = "none"

// Whole returns the dataset with no row withheld from its splits. It is for looking at all labels, not for scores.
func (d *Dataset) Whole() *Dataset {
	whole := *d
	whole.Withheld, whole.strays = nil, nil
	whole.Warnings = slices.DeleteFunc(slices.Clone(d.Warnings), func(warning string) bool {
		return slices.Contains(d.whyWithheld, warning)
	})
	return &whole
}

// kept returns a copy of some rows, without the Withheld.
func (d *Dataset) kept(rows []int) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(row int) bool {
		_, withheld := slices.BinarySearch(d.Withheld, row)
		return withheld
	})
}

// withhold adds rows to the Withheld, and says why.
func (d *Dataset) withhold(rows []int, set, why string) {
	if len(rows) == 0 {
		return
	}
	d.Withheld = append(d.Withheld, rows...)
	slices.Sort(d.Withheld)
	warning := fmt.Sprintf("left out %s that would lift the score: %s", quantity.Count(len(rows), set+" example"), why)
	d.Warnings = append(d.Warnings, warning)
	d.whyWithheld = append(d.whyWithheld, warning)
}

// scored lists the rows that are scored and never pick an epoch.
func (d *Dataset) scored() []int {
	rows := slices.Clone(d.Test)
	for _, name := range slices.Sorted(maps.Keys(d.More)) {
		rows = append(rows, d.More[name]...)
	}
	return rows
}

// separateGroups keeps each group to one of the splits that no seed cuts. The test set stays whole.
func (d *Dataset) separateGroups() {
	if d.Groups == nil {
		return
	}
	rows, why := d.sharing(d.Valid, d.Test)
	if len(rows) < len(d.Valid) || d.Times != nil { // a seed's cut would ignore the times
		d.withhold(rows, "validation", why)
	} else if len(rows) > 0 { // as where one file serves as both
		d.withhold(rows, "validation", why+", so another validation set is cut from the training split")
		d.Valid = nil
	}
	rows, why = d.sharing(d.Train, append(d.scored(), d.kept(d.Valid)...))
	d.withhold(rows, "training", why)
}

// sharing returns those of some rows whose group has a row among the held-out ones.
func (d *Dataset) sharing(rows, heldOut []int) (shared []int, why string) {
	metAs := make(map[int]int, len(heldOut))
	for _, row := range slices.Backward(heldOut) {
		metAs[d.Groups[row]] = row
	}
	for _, row := range d.kept(rows) {
		other, met := metAs[d.Groups[row]]
		if !met {
			continue
		}
		if shared == nil {
			why = fmt.Sprintf("each has a copy or one of its group among those that are held out (first: %.200q with %.200q)",
				d.RowID(row), d.RowID(other))
		}
		shared = append(shared, row)
	}
	return shared, why
}

// dropStrays leaves out the examples that have a copy in a later split, where the groups could not see to that.
func (s *Split) dropStrays() error {
	d := s.Dataset
	if d.strays == nil {
		return nil
	}
	later := make([]bool, len(d.strays)) // by original
	without := func(rows, heldOut []int) []int {
		for _, row := range heldOut {
			later[d.strays[row]] = true
		}
		return slices.DeleteFunc(rows, func(row int) bool { return later[d.strays[row]] })
	}
	s.Valid = without(s.Valid, s.Test)
	s.Train = without(s.Train, slices.Concat(s.Valid, d.scored()))
	if len(s.Train) == 0 || len(s.Valid) == 0 {
		return errTooLittle
	}
	return nil
}

// separateTimes has each split end before the next begins. It cuts those that are not given from the latest rows.
func (d *Dataset) separateTimes() error {
	if d.Times == nil {
		return nil
	}
	d.withholdLate(d.Valid, d.Test, "validation")
	d.withholdLate(d.Train, append(d.scored(), d.kept(d.Valid)...), "training")
	if d.Valid != nil {
		return nil
	}
	rows := d.kept(d.Train)
	if len(rows) == 0 {
		return d.checkKept()
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(d.Times[a], d.Times[b]) })
	var starts []int // of each time but the first
	for i := 1; i < len(rows); i++ {
		if d.Times[rows[i]] != d.Times[rows[i-1]] {
			starts = append(starts, i)
		}
	}
	sizes := d.Sizes()
	if len(starts) == 0 || len(starts) == 1 && d.Test == nil {
		return fmt.Errorf("it has only %s, too few to train on the past and score on what follows",
			quantity.Count(len(starts)+1, "different time"))
	}
	if d.Test == nil {
		at := 1 + nearest(starts[1:], sizes.Train+sizes.Valid)
		rows, d.Test = rows[:starts[at]], rows[starts[at]:]
		starts = starts[:at]
	}
	start := starts[nearest(starts, len(rows)-sizes.Valid)]
	d.Train, d.Valid = slices.Concat(rows[:start], d.Withheld), rows[start:]
	if class := slices.Index(d.classSizes(rows[:start]), 0); class >= 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("the class %.40q only comes after the times that are trained on", d.Classes[class]))
	}
	return nil
}

// nearest returns the place of the one of some ascending numbers that is nearest to another.
func nearest(numbers []int, to int) int {
	at, _ := slices.BinarySearch(numbers, to)
	if at == len(numbers) || at > 0 && to-numbers[at-1] <= numbers[at]-to {
		return at - 1
	}
	return at
}

func (d *Dataset) withholdLate(rows, heldOut []int, set string) {
	start := math.Inf(1)
	for _, row := range heldOut {
		start = min(start, d.Times[row])
	}
	late := slices.DeleteFunc(d.kept(rows), func(row int) bool { return d.Times[row] < start })
	d.withhold(late, set, "they are not earlier than all that are held out")
}

// checkKept refuses splits that withholding has left without two classes to train on, or an example to validate on.
func (d *Dataset) checkKept() error {
	if d.Withheld == nil || len(slices.Compact(d.LabelsOf(d.kept(d.Train)))) > 1 && d.Sizes().Valid > 0 {
		return nil
	}
	return errTooLittle
}

var errTooLittle = errors.New("too little is left to train and validate on without the examples that are copies of held-out ones, of " +
	"their groups, or no earlier than they are; give the data without splits, or --group-column " + NoGroups +
	" if new examples will come from the same groups")
