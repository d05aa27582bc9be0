package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// transformed returns all that a transform of a random window may have touched.
func transformed(k *Set, kind Transform, seed uint64) []float32 {
	s := source{Rand: rand.New(rand.NewPCG(seed, 0))}
	side := 4
	if kind == OfInput {
		side = 6
	}
	w := Window{Top: s.IntN(2), Left: s.IntN(2), Channels: 16 * (1 + s.IntN(5))}
	w.Bottom = side - s.IntN(side-w.Top)
	w.Right = side - s.IntN(side-w.Left)
	w.Line = 7 * w.Channels
	w.Point = w.Channels + 3
	w.Pixels = s.floats(6 * w.Line)
	w.Points = s.floats(36 * w.Point)
	w.Scratch = make([]float32, 36*w.Channels)
	if kind == ToOutput {
		w.Bias = s.floats(w.Channels * s.IntN(2))
		w.Add = s.IntN(2) == 0
		w.ReLU = s.IntN(2) == 0
	}
	k.Transform(kind, &w)
	return slices.Concat(s.drawn...)
}

func TestTransformsEqualPlain(t *testing.T) {
	eachFastSet(t, func(t *testing.T, set *Set) {
		for _, kind := range []Transform{OfInput, OfGradient, ToOutput} {
			for seed := range uint64(100) {
				if err := differ(transformed(set, kind, seed), transformed(&plain, kind, seed), 5e-5); err != nil {
					t.Fatalf("transform %d, seed %d: %v", kind, seed, err)
				}
			}
		}
	})
}
