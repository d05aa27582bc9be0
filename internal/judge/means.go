package judge

import (
	"context"
	"slices"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/cpu"
	"github.com/curbench-go/curbench/internal/engine/headroom"
)

// nearestMeans scores each seat x by −‖x − μ‖²/2, for each class's mean μ without its group. It is a poor
// classifier. But wrong labels hardly move a mean, so it knows better than a regression which classes are
// out of the question.
func (s *seating) nearestMeans(ctx context.Context, dev *cpu.CPU, features describe.Features) ([][]float32, error) {
	headroom.Require(4*int64(s.classes)*int64(len(s.rows)+4*features.Width), 0)
	all := totals{sums: make([]float64, s.classes*features.Width), sizes: make([]int, s.classes)}
	s.total(dev, all, features, part{0, len(s.rows)}, 1)

	var scores [][]float32
	for i, p := range s.parts {
		rest := all
		if i > 0 {
			rest = totals{sums: slices.Clone(all.sums), sizes: slices.Clone(all.sizes)}
			s.total(dev, rest, features, p, -1)
		}
		some, err := rest.score(ctx, dev, features, s.rows[p.from:p.to])
		if err != nil {
			return nil, err
		}
		for j, row := range some {
			counted := -1 // the class whose mean has the seat
			if i == 0 {
				counted = s.labels[j]
			}
			rest.leaveOut(row, counted)
		}
		scores = append(scores, some...)
	}
	return scores, nil
}

// totals has one class's sum of features after another, and how many seats each has.
type totals struct {
	sums  []float64
	sizes []int
}

// total takes a part into some totals or, with the sign −1, out of them.
func (s *seating) total(dev *cpu.CPU, to totals, features describe.Features, p part, sign int) {
	for first := p.from; first < p.to; first += chunk {
		end := min(first+chunk, p.to)
		x := load(dev, features, s.rows[first:end])
		addByLabel(dev, to.sums, float64(sign), x, s.labels[first:end])
		dev.Release(x)
		for _, label := range s.labels[first:end] {
			to.sizes[label] += sign
		}
	}
}

func (t totals) score(
	ctx context.Context, dev *cpu.CPU, features describe.Features, rows []int,
) (scores [][]float32, _ error) {
	width := features.Width
	means := make([]float32, len(t.sums))
	for i, sum := range t.sums {
		means[i] = float32(sum / float64(max(t.sizes[i/width], 1)))
	}
	var halves []float32
	for mean := range slices.Chunk(means, width) {
		halves = append(halves, float32(-describe.SquaredLength(mean)/2))
	}
	for some := range slices.Chunk(rows, chunk) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		x := load(dev, features, some)
		products := dev.Product(x, cpu.MatrixOf(means, width).T(), halves)
		dev.EachRow(x, func(i int, row []float32) {
			dev.Kernels().Scale(products.Row(i), products.Row(i), 1, float32(-describe.SquaredLength(row)/2))
		})
		dev.Release(x)
		scores = append(scores, rowsOf(products)...)
	}
	return scores, nil
}

// leaveOut takes an example out of the mean of the class that counts it, if any, which moves that away by
// the factor n/(n − 1). A class without other examples gets the lowest score.
func (t totals) leaveOut(scores []float32, counted int) {
	if counted >= 0 && t.sizes[counted] > 1 {
		n := float64(t.sizes[counted])
		scores[counted] *= float32(n * n / ((n - 1) * (n - 1)))
	}
	lowest := slices.Min(scores)
	for class, size := range t.sizes {
		if size == 0 || size == 1 && class == counted {
			scores[class] = lowest
		}
	}
}
