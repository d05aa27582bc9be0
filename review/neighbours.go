package review

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/maths/copies"
	"github.com/curbench-go/curbench/internal/subject"
)

// neighbours finds the nearest examples by the judge's features. Their sketches give the candidates, which
// spares holding features that may be thousands wide.
type neighbours struct {
	among    *subject.Subject
	placeOf  []int
	features describe.Features
	sketches []copies.Sketch
	lengths  []float32 // squared
	found    memo[[]int]
}

func newNeighbours(ctx context.Context, among *subject.Subject, features describe.Features) (*neighbours, error) {
	sketches, err := among.Sketch(ctx, describe.SurfaceOf(features, nil), among.Rows)
	n := &neighbours{among: among, placeOf: among.Places(), features: features, sketches: sketches}
	for i := range sketches {
		n.lengths = append(n.lengths, float32(describe.SquaredLength(sketches[i][:])))
	}
	return n, err
}

type candidate struct {
	row      int
	distance float32
}

func nearer(a, b candidate) int { return cmp.Or(cmp.Compare(a.distance, b.distance), a.row-b.row) }

// of returns rows, the nearest first. An example that is not asked about has none.
func (n *neighbours) of(row int) []int {
	const shown = 5
	if n.placeOf[row] < 0 {
		return nil
	}
	return n.found.get(row, func() (rows []int) {
		near, own := n.candidates(n.placeOf[row]), n.features.Load([]int{row})
		for i, c := range near {
			other := n.features.Load([]int{c.row})
			for j := range other {
				other[j] -= own[j]
			}
			near[i].distance = float32(describe.SquaredLength(other))
		}
		slices.SortFunc(near, nearer)
		for _, c := range near[:min(len(near), shown)] {
			rows = append(rows, c.row)
		}
		return rows
	})
}

func (n *neighbours) candidates(place int) (near []candidate) {
	const most = 100
	blas := blas32.Implementation()
	for other, row := range n.among.Rows {
		c := candidate{row, n.lengths[other] - 2*blas.Sdot(copies.Width, n.sketches[place][:], 1, n.sketches[other][:], 1)}
		if other == place || len(near) == most && c.distance >= near[most-1].distance {
			continue
		}
		at, _ := slices.BinarySearchFunc(near, c, nearer)
		near = slices.Insert(near[:min(len(near), most-1)], at, c)
	}
	return near
}
