package tabular

import (
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
)

// FixedFeatures gives a table's rows as its nets read them.
func (s *Set) FixedFeatures(train []int) describe.Features {
	if fitted := s.Fit(train); fitted != nil {
		s = fitted.(*Set)
	}
	inputs, width := s.Inputs()
	fill := func(values []float32, stride int, rows []int) {
		batch := inputs.NewBatch().(*Batch)
		batch.Load(rows, data.View{})
		for i := range rows {
			copy(values[i*stride:], batch.Values[i*width:][:width])
		}
	}
	return describe.Features{Name: "standardised columns", Width: width, Fill: fill}
}

// Surface is the standardised columns.
func (s *Set) Surface(rows []int) describe.Surface {
	if s.RepeatsByChance() {
		return describe.Surface{Untold: "the columns have so few values that equal rows are not taken for copies"}
	}
	surface := describe.SurfaceOf(s.withUnread(s.FixedFeatures(rows)), s.DigestRow)
	if !areEmbeddings(s, rows[0]) {
		// Two customers may well differ in nothing but their age, so only rounding is let pass.
		surface.MaxRadius = 0.01 // standard deviations
	}
	return surface
}

// withUnread adds numbers that set rows apart whose texts differ.
func (s *Set) withUnread(inputs describe.Features) describe.Features {
	if s.unread == nil {
		return inputs
	}
	const more = 8 // a byte of the hash each
	return describe.Joined(inputs, describe.ByRow("the texts' hashes", more, func(vector []float32, row int) {
		for i := range vector {
			vector[i] = float32(uint8(s.unread[row]>>(8*i))) / 256
		}
	}), 1)
}

// areEmbeddings reports whether a row is many numbers, and not mostly the zeros of categories.
func areEmbeddings(s *Set, row int) bool {
	inputs, width := s.Inputs()
	batch := inputs.NewBatch().(*Batch)
	batch.Load([]int{row}, data.View{})
	numbers := len(slices.DeleteFunc(batch.Values, func(value float32) bool { return value == 0 }))
	return numbers >= max(32, width/2)
}
