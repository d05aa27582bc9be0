package subject

import (
	"cmp"
	"context"
	"io"
	"math"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/maths/copies"
)

// Twins gives each example the first with the same content, and the first that is the same or near. Either
// may be the example itself.
type Twins struct{ Same, Original []int }

// FindCopies compares how the examples look.
func (s *Subject) FindCopies(ctx context.Context) (Twins, error) {
	surface := describe.Surface{Untold: "no copies are looked for among such examples"}
	if examples, ok := s.Dataset.Examples.(describe.Comparable); ok {
		surface = examples.Surface(s.Rows)
	}
	if surface.Digest == nil {
		s.Env.Logf("%s", surface.Untold)
		return Twins{data.Span(0, len(s.Rows)), data.Span(0, len(s.Rows))}, nil
	}
	s.Env.Logf("looking for copies")
	same := copies.Exact(len(s.Rows), func(w io.Writer, i int) { surface.Digest(w, s.Rows[i]) })
	var distinct, rows []int
	for i, first := range same {
		if first == i {
			distinct = append(distinct, i)
			rows = append(rows, s.Rows[i])
		}
	}

	sketches, err := s.Sketch(ctx, surface, rows)
	if err != nil {
		return Twins{}, err
	}
	radius, err := s.radius(ctx, surface, sketches)
	if err != nil {
		return Twins{}, err
	}
	near, err := copies.Near(sketches, radius, s.Key.For("near"), s.each(ctx))
	if err != nil {
		return Twins{}, err
	}
	original := make([]int, len(same))
	for at, i := range distinct {
		original[i] = distinct[near[at]]
	}
	for i, first := range same {
		original[i] = original[first]
	}
	return Twins{same, original}, nil
}

// CopiesByRow gives each of the dataset's rows that of its Original.
func (s *Subject) CopiesByRow(t Twins) []int {
	rows := data.Span(0, len(s.Dataset.Labels))
	for i, original := range t.Original {
		rows[s.Rows[i]] = s.Rows[original]
	}
	return rows
}

// radius is the distance within which two examples are near-copies.
func (s *Subject) radius(ctx context.Context, surface describe.Surface, sketches []copies.Sketch) (float64, error) {
	if surface.Radius > 0 {
		return surface.Radius, nil
	}
	radius, err := copies.Radius(sketches, s.Key.For("radius"), s.each(ctx))
	return min(radius, cmp.Or(surface.MaxRadius, math.Inf(1))), err
}
