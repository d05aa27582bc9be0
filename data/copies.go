package data

import (
	"fmt"
	"maps"
	"slices"

	"github.com/curbench-go/curbench/internal/maths/copies"
	"github.com/curbench-go/curbench/internal/message/quantity"
)

// findCopies keeps copies together where a seed cuts the splits, and warns of those that lie across
// the splits that were given.
func (d *Dataset) findCopies() {
	d.originals = nil
	examples, ok := d.Examples.(copies.Digester)
	if !ok || copies.ByChance(examples) {
		return
	}
	originals := copies.Exact(len(d.Labels), examples.DigestRow)
	d.warnOfOverlap(originals)
	if d.Valid != nil {
		return
	}

	var repeats []int
	seen := make([]bool, len(originals))
	for _, row := range d.Train {
		if seen[originals[row]] {
			repeats = append(repeats, row)
		}
		seen[originals[row]] = true
	}
	if len(repeats) == 0 {
		return
	}
	// Each class needs an example to train on, and each held-out set one more.
	distinct := len(d.Train) - len(repeats)
	if distinct < len(d.Classes)+2 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("the %d examples are copies of just %d, too few to keep "+
			"copies in one split, so the scores are on examples that were trained on", len(d.Train), distinct))
		return
	}
	d.originals = originals
	d.Notes = append(d.Notes, fmt.Sprintf(
		"%s of earlier examples (first: %s), so copies are kept in one split",
		quantity.Count(len(repeats), "repeat"), d.describeCopy(repeats[0], originals[repeats[0]])))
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
