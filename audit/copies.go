package audit

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/maths/copies"
)

// twins gives each example the first with the same content, and the first that is the same or near. Either
// may be the example itself.
type twins struct{ same, original []int }

func (s *subject) findCopies(ctx context.Context) (twins, error) {
	surface := describe.Surface{Untold: "no copies are looked for among such examples"}
	if examples, ok := s.dataset.Examples.(describe.Comparable); ok {
		surface = examples.Surface(s.rows)
	}
	if surface.Digest == nil {
		s.env.Logf("%s", surface.Untold)
		return twins{data.Span(0, len(s.rows)), data.Span(0, len(s.rows))}, nil
	}
	s.env.Logf("looking for copies")
	same := copies.Exact(len(s.rows), func(w io.Writer, i int) { surface.Digest(w, s.rows[i]) })
	var distinct, rows []int
	for i, first := range same {
		if first == i {
			distinct = append(distinct, i)
			rows = append(rows, s.rows[i])
		}
	}

	sketches, err := s.sketch(ctx, surface, rows)
	if err != nil {
		return twins{}, err
	}
	near, err := copies.Near(ctx, sketches, s.radius(surface, sketches), s.key.For("near"))
	if err != nil {
		return twins{}, err
	}
	original := make([]int, len(same))
	for at, i := range distinct {
		original[i] = distinct[near[at]]
	}
	for i, first := range same {
		original[i] = original[first]
	}
	return twins{same, original}, nil
}

// radius is the distance within which two examples are near-copies.
func (s *subject) radius(surface describe.Surface, sketches []copies.Sketch) float64 {
	if surface.Radius > 0 {
		return surface.Radius
	}
	return min(copies.Radius(sketches, s.key.For("radius")), cmp.Or(surface.MaxRadius, math.Inf(1)))
}

// groups lists each original with its copies, those first that do the most harm.
func (s *subject) groups(t twins) []Copies {
	groups := []Copies{}
	places := map[int]int{} // in groups, by original
	for i, original := range t.original {
		if original == i {
			continue
		}
		if _, listed := places[original]; !listed {
			places[original] = len(groups)
			groups = append(groups, Copies{IDs: []string{s.id(original)}, Exact: true})
		}
		g := &groups[places[original]]
		g.IDs = append(g.IDs, s.id(i))
		g.Exact = g.Exact && t.same[i] == original
		g.AcrossSplits = g.AcrossSplits || s.splits[i] != s.splits[original]
		g.LabelsDiffer = g.LabelsDiffer || s.labels[i] != s.labels[original]
	}
	slices.SortStableFunc(groups, func(a, b Copies) int { return cmp.Compare(b.harm(), a.harm()) })
	return groups
}

func (c Copies) harm() (rank int) {
	if c.LabelsDiffer {
		rank += 2
	}
	if c.AcrossSplits {
		rank++
	}
	return rank
}
