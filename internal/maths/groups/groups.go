// Package groups works with rows that belong together, and that no cut may part. A grouping has a number
// for each row, from 0 to below the number of rows, which is the same within a group.
// In a nil one, each row is alone.
package groups

import "slices"

// Members lists the places in rows by group. The groups come in the order of their first members.
func Members(grouping, rows []int) [][]int {
	members := make([][]int, 0, len(rows))
	places := make([]int, len(rows))    // most groups have one member, and need no slice of their own
	found := make([]int, len(grouping)) // by group, its place in members from 1
	for place, row := range rows {
		if grouping != nil && found[grouping[row]] > 0 {
			at := found[grouping[row]] - 1
			members[at] = append(members[at], place)
			continue
		}
		places[place] = place
		members = append(members, places[place:place+1:place+1])
		if grouping != nil {
			found[grouping[row]] = len(members)
		}
	}
	return members
}

// Among reports whether two of the rows are in one group.
func Among(grouping, rows []int) bool {
	if grouping == nil {
		return false
	}
	seen := make([]bool, len(grouping))
	for _, row := range rows {
		if seen[grouping[row]] {
			return true
		}
		seen[grouping[row]] = true
	}
	return false
}

// Join returns the grouping in which rows are together if a chain of groups of a or b links them. Each
// row gets the first of its group. It returns nil only if both are nil.
func Join(a, b []int) []int {
	if a == nil && b == nil {
		return nil
	}
	joined := make([]int, max(len(a), len(b)))
	for row := range joined {
		joined[row] = row
	}
	first := func(row int) int {
		for joined[row] != row {
			joined[row] = joined[joined[row]]
			row = joined[row]
		}
		return row
	}
	for _, grouping := range [][]int{a, b} {
		latest := make([]int, len(grouping)) // by group, a row from 1
		for row, group := range grouping {
			if latest[group] > 0 {
				x, y := first(row), first(latest[group]-1)
				joined[max(x, y)] = min(x, y)
			}
			latest[group] = row + 1
		}
	}
	for row := range joined {
		joined[row] = first(row)
	}
	return joined
}

// Deal gives each of some groups to the one of k folds that has the fewest members so far, and returns
// each fold's members.
func Deal(members [][]int, k int) [][]int {
	folds, sizes := make([][]int, k), make([]int, k)
	for _, group := range members {
		smallest := slices.Index(sizes, slices.Min(sizes))
		folds[smallest] = append(folds[smallest], group...)
		sizes[smallest] += len(group)
	}
	return folds
}

// Largest returns the size of the largest group, or 0 for a nil grouping.
func Largest(grouping []int) (size int) {
	sizes := make([]int, len(grouping))
	for _, group := range grouping {
		sizes[group]++
		size = max(size, sizes[group])
	}
	return size
}
