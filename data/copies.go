package data

import (
	"fmt"

	"github.com/curbench-go/curbench/internal/maths/copies"
	"github.com/curbench-go/curbench/internal/maths/groups"
	"github.com/curbench-go/curbench/internal/message/quantity"
)

// findGroups joins the groups that were given with the copies. guessed says that a reader found them.
func (d *Dataset) findGroups(guessed bool) {
	d.grouped = d.Groups != nil
	d.Copies, d.strays = nil, nil
	isNamedGraphs := d.source.format == nil && d.Examples.Domain() == Graph // TUDataset's are split as in papers
	if d.Status == Own && !isNamedGraphs {
		d.Copies = copies.Among(d.Examples)
	}
	if d.Copies == nil {
		return
	}
	joined := groups.Join(d.Groups, d.Copies)
	members := groups.Members(d.Copies, d.Train)
	distinct, repeats := len(members), len(d.Train)-len(members)

	// Copies that run across the groups would link most rows, and leave nothing to cut.
	if half := len(joined) / 2; d.grouped && groups.Largest(joined) > half && groups.Largest(d.Groups) <= half {
		if !guessed || 2*repeats < len(d.Train) {
			d.Copies, d.strays = nil, d.Copies
			d.Notes = append(d.Notes, "copies run across the groups, so those of held-out examples are not trained on")
			return
		}
		joined = d.Copies
		d.Notes = append(d.Notes, "but most rows are copies across those groups, as if each of several people had "+
			"labelled them, so only the copies make groups")
	}
	switch {
	case repeats == 0 && !d.grouped && !d.copiesCross():
		d.Copies = nil
	case repeats > 0 && distinct < len(d.Classes)+2: // each class needs an example to train on, and each held-out set one
		d.Warnings = append(d.Warnings, fmt.Sprintf("the %d examples are copies of just %d, too few to keep "+
			"copies in one split, so the scores say nothing of any other example", len(d.Train), distinct))
		d.Copies = nil
	case repeats == 0 || d.Valid != nil:
	default:
		d.grouped = true
		first := d.firstRepeat(members)
		d.Notes = append(d.Notes, fmt.Sprintf("%s of earlier examples (first: %s), so copies are kept in one split",
			quantity.Count(repeats, "repeat"), d.describeCopy(first, d.Copies[first])))
	}
	if d.Copies != nil {
		d.Groups = joined
	}
}

// copiesCross reports whether two of the splits that no seed cuts share an example.
func (d *Dataset) copiesCross() bool {
	splitOf := make([]int8, len(d.Copies)) // by original, from 1
	for split, rows := range [][]int{d.Train, d.Valid, d.scored()} {
		for _, row := range rows {
			if met := splitOf[d.Copies[row]]; met != 0 && met != int8(split+1) {
				return true
			}
			splitOf[d.Copies[row]] = int8(split + 1)
		}
	}
	return false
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

func (d *Dataset) describeCopy(row, original int) string {
	return fmt.Sprintf("%.200q is %.200q", d.RowID(row), d.RowID(original))
}
