package data

import "slices"

// Unsplit returns a split that trains on all rows, with their labels as given, and holds none out. So it also has
// those that were withheld for a score's sake.
func (d *Dataset) Unsplit() *Split {
	rows := slices.Concat(d.Train, d.Valid, d.scored())
	slices.Sort(rows)
	rows = slices.Compact(rows)
	s := &Split{Dataset: d, Train: rows, TrainLabels: d.LabelsOf(rows)}
	s.reveal()
	return s
}
