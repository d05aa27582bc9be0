package tabular

import (
	"math"
	"slices"

	"github.com/curbench-go/curbench/data"
)

// farthest is the most deviations that an input lies from the mean, so that no outlier overflows.
const farthest = 100

// Inputs returns the rows as vectors, and their width. A set that no run has scaled is scaled on all its rows.
func (s *Set) Inputs() (_ data.Inputs, width int) {
	in := &inputs{Set: s.measured(), slots: make([][]int, len(s.columns))}
	for i, c := range s.columns {
		in.width += in.scales[i].inputs()
		in.quick = append(in.quick, newQuickScale(&in.scales[i]))
		for _, category := range c.categories {
			slot, known := slices.BinarySearch(in.scales[i].Categories, category)
			if !known {
				slot = -1
			}
			in.slots[i] = append(in.slots[i], slot)
		}
	}
	return in, in.width
}

type inputs struct {
	*Set
	width int
	quick []*quickScale // by column, or nil
	slots [][]int       // by column and code, the category's input, or −1 if training did not have it
}

func (in *inputs) NewBatch() data.Batch { return &Batch{Width: in.width, from: in} }

// Batch is the vectors of several examples.
type Batch struct {
	// Values is [Len, Width].
	Values     []float32
	Len, Width int

	from    *inputs
	numbers []float32 // scratch
}

// Load implements data.Batch.
func (b *Batch) Load(rows []int, _ data.View) {
	b.Len = len(rows)
	b.Values = slices.Grow(b.Values[:0], b.Len*b.Width)[:b.Len*b.Width]
	clear(b.Values)
	start := 0
	for i := range b.from.columns {
		b.loadColumn(b.Values[min(start, len(b.Values)):], i, rows)
		start += b.from.scales[i].inputs()
	}
}

// loadColumn sets the inputs of column i. values starts with those of the first row.
func (b *Batch) loadColumn(values []float32, i int, rows []int) {
	c, scale := b.from.columns[i], &b.from.scales[i]
	switch c.width {
	case 0:
		for at, row := range rows {
			if slot := b.from.slots[i][c.codes[row]]; slot >= 0 {
				values[at*b.Width+slot] = 1
			}
		}
	case 1:
		// The rows lie far apart, and a loop that only fetches them waits for many at once.
		b.numbers = b.numbers[:0]
		for _, row := range rows {
			b.numbers = append(b.numbers, c.numbers[row])
		}
		scale.standardiseDown(values, b.Width, b.numbers)
	default:
		quick := b.from.quick[i]
		for at, row := range rows {
			vector := values[at*b.Width:]
			if quick == nil || !quick.standardise(vector, c.row(row)) {
				scale.standardise(vector, c.row(row))
			}
		}
	}
}

// standardise leaves at 0, the mean, a number that is missing or did not vary in training.
func (s *scale) standardise(vector, numbers []float32) {
	for i, number := range numbers {
		switch {
		case isMissing(number):
			if s.Gaps {
				vector[len(numbers)] = 1
			}
		case s.Std[i] > 0:
			vector[i] = deviations(number, s.Mean[i], s.Std[i])
		}
	}
}

// standardiseDown is standardise for a column of single numbers, whose vectors lie width apart.
func (s *scale) standardiseDown(values []float32, width int, numbers []float32) {
	mean, std := s.Mean[0], s.Std[0]
	for at, number := range numbers {
		if s.isOutlier(number) && !isMissing(number) {
			values[at*width+1] = 1
			number = min(max(number, s.Range[0]), s.Range[1])
		}
		if std > 0 && !isMissing(number) {
			values[at*width] = deviations(number, mean, std)
		} else {
			s.standardise(values[at*width:], numbers[at:at+1])
		}
	}
}

func deviations(number float32, mean, std float64) float32 {
	d := (float64(number) - mean) / std
	if math.Abs(d) > farthest {
		d = math.Copysign(farthest, d)
	}
	return float32(d)
}

// Numbers lists the inputs that are numbers, and not the marks of a category or a gap.
func (s *Set) Numbers() (places []int) {
	start := 0
	for _, scale := range s.measured().scales {
		places = append(places, data.Span(start, start+len(scale.Mean))...)
		start += scale.inputs()
	}
	return places
}
