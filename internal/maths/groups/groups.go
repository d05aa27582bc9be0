// Package groups works with rows that belong together, and that no cut may part. A grouping has a number
// for each row, which is the same within a group. In a nil one, each row is alone.
package groups

import "slices"

// Members lists the places in rows by group. The groups come in the order of their first members.
func Members(grouping, rows []int) (members [][]int) {
	found := map[int]int{} // the place in members, by group
	for place, row := range rows {
		if grouping == nil {
			members = append(members, []int{place})
			continue
		}
		at, seen := found[grouping[row]]
		if !seen {
			at = len(members)
			found[grouping[row]] = at
			members = append(members, nil)
		}
		members[at] = append(members[at], place)
	}
	return members
}

// Among reports whether two of the rows are in one group.
func Among(grouping, rows []int) bool {
	return grouping != nil && len(Members(grouping, rows)) < len(rows)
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
		latest := map[int]int{}
		for row, group := range grouping {
			if other, seen := latest[group]; seen {
				x, y := first(row), first(other)
				joined[max(x, y)] = min(x, y)
			}
			latest[group] = row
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
