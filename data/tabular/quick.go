package tabular

import (
	"slices"

	"github.com/curbench-go/curbench/internal/engine/simd"
)

// quickScale standardises embeddings with vector kernels, as (x − mean)·factor + rest. Number by
// number, that takes longer than training a linear head does.
type quickScale struct {
	k            *simd.Set
	mean, factor []float32
	rest         []float32 // makes up for the rounding of mean
}

// newQuickScale returns nil for a column too narrow to gain by it.
func newQuickScale(s *scale) *quickScale {
	const narrowest = 16
	n := len(s.Mean)
	if n < narrowest {
		return nil
	}
	kernels, err := simd.Choose()
	if err != nil {
		return nil // opening the device reports it
	}
	q := &quickScale{
		k:      kernels,
		mean:   make([]float32, n),
		factor: make([]float32, n),
		rest:   make([]float32, n),
	}
	for i, mean := range s.Mean {
		if s.Std[i] > 0 {
			q.mean[i] = float32(mean)
			q.factor[i] = float32(1 / s.Std[i])
			q.rest[i] = float32((float64(q.mean[i]) - mean) / s.Std[i])
		}
	}
	return q
}

// standardise reports false, and leaves zeros, if a number may be missing or too far out.
func (q *quickScale) standardise(vector, numbers []float32) bool {
	vector = vector[:len(numbers)]
	q.k.Axpby(vector, numbers, q.mean, 1, -1)
	q.k.MulAdd(vector, vector, q.factor, q.rest)
	const most = 1024 // usual numbers, whose squares then sum to a tenth of the limit
	for part := range slices.Chunk(vector, most) {
		if !(q.k.Dot(part, part) <= farthest*farthest) {
			clear(vector)
			return false
		}
	}
	return true
}
