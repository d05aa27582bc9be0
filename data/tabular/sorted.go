package tabular

import (
	"math"
	"slices"
)

// tagged has the rank of a cell's value in its upper half, and a tag in the lower. Integers sort fastest.
type tagged uint64

func (t tagged) rank() uint32 { return uint32(t >> 32) }
func (t tagged) tag() int     { return int(uint32(t)) }

// sorted returns the cells of some rows by value, and then by tag.
func (c *column) sorted(rows []int, tag func(row int) int) []tagged {
	cells := make([]tagged, len(rows))
	for i, row := range rows {
		cells[i] = tagged(rank(c.value(row)))<<32 | tagged(tag(row))
	}
	slices.Sort(cells)
	return cells
}

// rank orders numbers as cmp.Compare does.
func rank(x float32) uint32 {
	switch {
	case math.IsNaN(float64(x)):
		return 0
	case x < 0:
		return ^math.Float32bits(x)
	}
	return math.Float32bits(x) | 1<<31
}
