package simd

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRoundingToBF16(t *testing.T) {
	for bits, want := range map[uint32]uint32{
		0x3f800000: 0x3f80,
		0x3f808000: 0x3f80, // ties go to even
		0x3f818000: 0x3f82,
		0xbf808001: 0xbf81,
		0x7f7fffff: 0x7f80, // to infinity
		0x7f800001: 0x7fc0, // a NaN stays one
		0x807fffff: 0x8000,
	} {
		x := []float32{math.Float32frombits(bits)}
		for _, set := range Sets() {
			kernels := cmp.Or(set.BF16, plainBF16(set.Panel))
			got := []float32{0}
			kernels.PairAcross(got, x, 1, 1, 1, 1)
			if math.Float32bits(got[0]) != want {
				t.Errorf("%s rounds %#x to %#x, want %#x", set.Name, bits, math.Float32bits(got[0]), want)
			}
		}
	}
}

var bf16Calls = map[string]func(k *BF16, panel int, s *source){
	"PairAcross": func(k *BF16, _ int, s *source) {
		rows, cols := s.IntN(6), s.size()
		k.PairAcross(s.floats(rows*(cols+3)), s.floats(rows*(cols+1)), rows, cols, cols+3, cols+1)
	},
	"PairDown": func(k *BF16, _ int, s *source) {
		rows, cols := s.IntN(6), s.size()
		k.PairDown(s.floats(rows*(cols+3)), s.floats(rows*(cols+1)), rows, cols, cols+3, cols+1)
	},
	"Product": func(k *BF16, panel int, s *source) {
		product := func(t *Tile) {
			for _, x := range [][]float32{t.A, t.B} {
				for i := range x {
					x[i] = pair(x[i], float32(s.NormFloat64()))
				}
			}
			k.Product(t)
		}
		productCalls["Product"](&Set{Products: Products{Panel: panel, Product: product}}, s)
	},
}

// Products of two bfloat16 are exact in float32, so even the sums have the same bits.
func TestBF16EqualsPlain(t *testing.T) {
	set := Sets()[0]
	if set.BF16 == nil {
		t.Skip("this processor has no AVX512-BF16")
	}
	for name, call := range bf16Calls {
		for seed := range uint64(1000) {
			fast, slow := source{Rand: rand.New(rand.NewPCG(seed, 0))}, source{Rand: rand.New(rand.NewPCG(seed, 0))}
			call(set.BF16, set.Panel, &fast)
			call(plainBF16(set.Panel), set.Panel, &slow)
			if err := differ(slices.Concat(fast.drawn...), slices.Concat(slow.drawn...), 0); err != nil {
				t.Fatalf("%s, seed %d: %v", name, seed, err)
			}
		}
	}
}
