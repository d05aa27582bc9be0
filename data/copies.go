package data

import (
	"fmt"
	"maps"
	"slices"

	"github.com/curbench-go/curbench/internal/maths/copies"
	"github.com/curbench-go/curbench/internal/maths/groups"
	"github.com/curbench-go/curbench/internal/message/quantity"
)

// findGroups joins the groups that were given with the copies, and warns of the copies that lie across
// the splits that were given.
func (d *Dataset) findGroups() {
	d.grouped = d.Groups != nil
	d.Copies = nil
	if d.Status == Own {
		d.Copies = copies.Among(d.Examples)
	}
	if d.Copies == nil {
		return
	}
	d.warnOfOverlap(d.Copies)

	members := groups.Members(d.Copies, d.Train)
	distinct, repeats := len(members), len(d.Train)-len(members)
	switch {
	case repeats == 0 && !d.grouped:
		d.Copies = nil
	case repeats == 0 || d.Valid != nil:
	case distinct < len(d.Classes)+2: // each class needs an example to train on, and each held-out set one
		d.Warnings = append(d.Warnings, fmt.Sprintf("the %d examples are copies of just %d, too few to keep "+
			"copies in one split, so the scores are on examples that were trained on", len(d.Train), distinct))
		d.Copies = nil
	default:
		d.grouped = true
		first := d.firstRepeat(members)
		d.Notes = append(d.Notes, fmt.Sprintf("%s of earlier examples (first: %s), so copies are kept in one split",
			quantity.Count(repeats, "repeat"), d.describeCopy(first, d.Copies[first])))
	}
	d.Groups = groups.Join(d.Groups, d.Copies)
}

// firstRepeat takes the places in Train of each set of copies, and returns a row.
func (d *Dataset) firstRepeat(members [][]int) int {
	place := len(d.Train)
	for _, same := range members {
		if len(same) > 1 {
			place = min(place, same[1])
		}
	}
	return d.Train[place]
}

func (d *Dataset) warnOfOverlap(originals []int) {
	sets := map[string][]int{"validation": d.Valid, "test": d.Test}
	maps.Copy(sets, d.More)
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		d.warnOfCopies(originals, name, sets[name], "training", d.Train)
	}
	d.warnOfCopies(originals, "test", d.Test, "validation", d.Valid)
}

// warnOfCopies counts the rows of a scored set that have a copy in a set that the net has met before.
func (d *Dataset) warnOfCopies(originals []int, name string, rows []int, metName string, met []int) {
	if len(rows) == 0 {
		return
	}
	metAs := make(map[int]int, len(met))
	for _, row := range slices.Backward(met) {
		metAs[originals[row]] = row
	}
	count, first := 0, ""
	for _, row := range rows {
		other, ok := metAs[originals[row]]
		if !ok {
			continue
		}
		if count == 0 {
			first = d.describeCopy(row, other)
		}
		count++
	}
	if count > 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf(
			"the %s split has a copy of %d of the %d %s examples, which can lift the score (first: %s)",
			metName, count, len(rows), name, first))
	}
}

func (d *Dataset) describeCopy(row, original int) string {
	return fmt.Sprintf("%.200q is %.200q", d.RowID(row), d.RowID(original))
}
