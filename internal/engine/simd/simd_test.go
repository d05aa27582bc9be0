package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// source draws the same operands for each set. Every slice is followed by guard values, which are
// compared too, so a kernel that writes past its end fails.
type source struct {
	*rand.Rand
	drawn [][]float32
}

func (s *source) floats(n int) []float32 {
	x := make([]float32, n+20)
	for i := range x {
		x[i] = float32(2 * s.NormFloat64())
	}
	s.drawn = append(s.drawn, x)
	return x[:n]
}

func (s *source) size() int {
	awkward := []int{1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 37, 63, 64, 65, 127, 128, 129, 300}
	return awkward[s.IntN(len(awkward))]
}

func (s *source) keep(result float32) { s.floats(1)[0] = result }

func (s *source) unary(f func(dst, x []float32)) {
	n := s.size()
	f(s.floats(n), s.floats(n))
}

func (s *source) binary(f func(dst, x, y []float32)) {
	s.unary(func(dst, x []float32) { f(dst, x, s.floats(len(x))) })
}

// matrices returns functions that draw a matrix and a row of one random shape.
func (s *source) matrices() (matrix, row func() []float32) {
	rows, cols := s.IntN(6), s.size()
	return func() []float32 { return s.floats(rows * cols) }, func() []float32 { return s.floats(cols) }
}

var calls = map[string]func(k *Set, s *source){
	"Axpby":   func(k *Set, s *source) { s.binary(func(d, x, y []float32) { k.Axpby(d, x, y, 0.3, -2) }) },
	"Scale":   func(k *Set, s *source) { s.unary(func(d, x []float32) { k.Scale(d, x, 0.3, -2) }) },
	"Mul":     func(k *Set, s *source) { s.binary(k.Mul) },
	"MulAdd":  func(k *Set, s *source) { s.binary(func(d, x, y []float32) { k.MulAdd(d, x, y, d) }) },
	"AddReLU": func(k *Set, s *source) { s.binary(k.AddReLU) },
	"Exp":     func(k *Set, s *source) { s.unary(func(d, x []float32) { k.Exp(d, x, 2, -1) }) },

	"Leaky":        func(k *Set, s *source) { s.unary(func(d, x []float32) { k.Leaky(d, x, 0.2) }) },
	"LeakyGrad":    func(k *Set, s *source) { s.binary(func(d, x, y []float32) { k.LeakyGrad(d, x, y, 0.2) }) },
	"ELU":          func(k *Set, s *source) { s.unary(k.ELU) },
	"ELUGrad":      func(k *Set, s *source) { s.binary(k.ELUGrad) },
	"Tanh":         func(k *Set, s *source) { s.unary(k.Tanh) },
	"TanhGrad":     func(k *Set, s *source) { s.binary(k.TanhGrad) },
	"Sigmoid":      func(k *Set, s *source) { s.unary(k.Sigmoid) },
	"SigmoidGrad":  func(k *Set, s *source) { s.binary(k.SigmoidGrad) },
	"GELU":         func(k *Set, s *source) { s.unary(k.GELU) },
	"GELUGrad":     func(k *Set, s *source) { s.binary(k.GELUGrad) },
	"GELUTanh":     func(k *Set, s *source) { s.unary(k.GELUTanh) },
	"GELUTanhGrad": func(k *Set, s *source) { s.binary(k.GELUTanhGrad) },

	"Dropout": func(k *Set, s *source) {
		s.unary(func(d, x []float32) { k.Dropout(d, x, s.Uint32(), s.Uint32(), s.Uint32N(1<<24), 2.5) })
	},
	"Adam": func(k *Set, s *source) {
		s.binary(func(p, m, v []float32) {
			plain.Mul(v, v, v)
			k.Adam(p, m, v, s.floats(len(p)), 0.1, 0.01, 0.99, 0.3, 1.5, 1e-3)
		})
	},

	"Sum":       func(k *Set, s *source) { s.keep(k.Sum(s.floats(s.size()))) },
	"Dot":       func(k *Set, s *source) { s.unary(func(x, y []float32) { s.keep(k.Dot(x, y)) }) },
	"Deviation": func(k *Set, s *source) { s.keep(k.Deviation(s.floats(s.size()), 3)) },
	"Max": func(k *Set, s *source) {
		x := s.floats(s.size())
		plain.Scale(x, x, 1, -8)
		s.keep(k.Max(x))
	},
	"Dots": func(k *Set, s *source) {
		rows, cols := s.IntN(20), []int{s.size(), 32}[s.IntN(2)]
		k.Dots(s.floats(rows), s.floats(rows*cols), s.floats(rows*cols), cols)
	},

	"ColumnSum": func(k *Set, s *source) { m, r := s.matrices(); k.ColumnSum(m(), r()) },
	"ColumnDot": func(k *Set, s *source) { m, r := s.matrices(); k.ColumnDot(m(), m(), r(), r(), r()) },
	"Affine":    func(k *Set, s *source) { m, r := s.matrices(); k.Affine(m(), m(), r(), r(), r(), -1) },
	"NormGrad":  func(k *Set, s *source) { m, r := s.matrices(); k.NormGrad(m(), m(), m(), r(), r(), r(), r()) },

	"CountedSum":     func(k *Set, s *source) { m, r := s.matrices(); k.CountedSum(m(), r(), s.floats(6)) },
	"CountedSquares": func(k *Set, s *source) { m, r := s.matrices(); k.CountedSquares(m(), r(), r(), s.floats(6)) },
	"CountedNormGrad": func(k *Set, s *source) {
		m, r := s.matrices()
		k.CountedNormGrad(m(), m(), m(), r(), r(), r(), r(), s.floats(6))
	},

	"CopyRows": func(k *Set, s *source) {
		rows, cols := s.IntN(6), s.size()
		k.CopyRows(s.floats(rows*(cols+3)), s.floats(rows*(cols+1)), rows, cols, cols+3, cols+1)
	},
	"AddRows": func(k *Set, s *source) {
		rows, cols := s.IntN(6), s.size()
		k.AddRows(s.floats(rows*(cols+3)), s.floats(rows*(cols+1)), rows, cols, 1+s.IntN(cols+3), cols+1)
	},
	"Pool": func(k *Set, s *source) {
		n, channels := s.IntN(6), s.size()
		k.Pool(s.floats(n*channels), s.floats(4*n*channels+1), n, channels, 2*n*channels+1)
	},
	"PoolGrad": func(k *Set, s *source) {
		n, channels := s.IntN(6), s.size()
		k.PoolGrad(s.floats(n*channels), s.floats(4*n*channels+1), s.floats(4*n*channels+1), n, channels, 2*n*channels+1)
	},
	"PoolChoice": func(k *Set, s *source) {
		n, channels := s.IntN(6), s.size()
		x := s.floats(4*n*channels + 1)
		for i, v := range x {
			x[i] = float32(int(v)) // so that there are ties
		}
		k.PoolChoice(s.floats(n*channels), s.floats(n*channels), x, n, channels, 2*n*channels+1)
	},
	"PoolPlanes": testPoolPlanes,
	"ListChosen": testListChosen,
	"Gather":     func(k *Set, s *source) { k.Gather(s.sparse(1 + s.IntN(150))) },
	"Scatter":    func(k *Set, s *source) { k.Scatter(s.sparse(1 + s.IntN(150))) },
	"GatherHeads": func(k *Set, s *source) {
		heads := 1 + s.IntN(8)
		k.GatherHeads(s.sparse(heads*[]int{5, 32, 32}[s.IntN(3)]), heads)
	},
	"GatherLines":  func(k *Set, s *source) { k.GatherLines(s.patches()) },
	"ScatterLines": func(k *Set, s *source) { k.ScatterLines(s.patches()) },

	"LessMax": func(k *Set, s *source) { m, start, cols := s.segments(); k.LessMax(m(), m(), start, cols) },
	"LessDot": func(k *Set, s *source) { m, start, cols := s.segments(); k.LessDot(m(), m(), m(), start, cols) },
	"OverSum": func(k *Set, s *source) {
		m, start, cols := s.segments()
		x := m()
		plain.Mul(x, x, x)
		k.OverSum(x, x, start, cols)
	},
}

func (s *source) sparse(cols int) *Rows {
	r := &Rows{Cols: cols, WeightStride: s.IntN(3), Add: s.IntN(2) == 0, Start: []int32{2}, Index: []int32{0, 0}}
	for range s.IntN(5) {
		for range s.IntN(4) {
			r.Index = append(r.Index, s.Int32N(5))
		}
		r.Start = append(r.Start, int32(len(r.Index)))
	}
	r.DstStride, r.SrcStride = r.Cols+1, r.Cols+2
	r.Dst, r.Src, r.Weight = s.floats(5*r.DstStride), s.floats(5*r.SrcStride), s.floats(40)
	return r
}

func (s *source) patches() (r *Rows, lines, apart int) {
	lines = []int{3, 5, 5}[s.IntN(3)]
	cols := []int{7, 16, 32}[s.IntN(3)]
	r = s.sparse(lines * (cols + 1))
	r.Cols = cols
	return r, lines, cols + 1
}

// segments returns a function that draws a matrix, and the starts of some segments of its rows.
func (s *source) segments() (matrix func() []float32, start []int32, cols int) {
	start, cols = []int32{s.Int32N(3)}, s.size()
	for i := range s.IntN(5) {
		start = append(start, start[i]+s.Int32N(4))
	}
	return func() []float32 { return s.floats(int(start[len(start)-1]) * cols) }, start, cols
}

func eachFastSet(t *testing.T, test func(t *testing.T, set *Set)) {
	if len(native()) == 0 {
		t.Skip("this processor runs only the plain kernels")
	}
	for _, set := range native() {
		t.Run(set.Name, func(t *testing.T) { test(t, set) })
	}
}

func TestKernelsEqualPlain(t *testing.T) {
	eachFastSet(t, func(t *testing.T, set *Set) {
		for _, field := range reflect.VisibleFields(reflect.TypeFor[Set]()) {
			if field.Type.Kind() != reflect.Func {
				continue
			}
			call := calls[field.Name]
			if call == nil {
				call = productCalls[field.Name]
			}
			if call == nil {
				t.Fatalf("%s has no test", field.Name)
			}
			// The kernels that exist once for each shape need more draws to reach them all.
			trials := max(60, map[string]int{"Product": 2000, "Gather": 400, "Scatter": 400}[field.Name])
			for seed := range uint64(trials) {
				fast, slow := source{Rand: rand.New(rand.NewPCG(seed, 0))}, source{Rand: rand.New(rand.NewPCG(seed, 0))}
				call(set, &fast)
				call(&plain, &slow)
				if err := differ(slices.Concat(fast.drawn...), slices.Concat(slow.drawn...), 5e-5); err != nil {
					t.Fatalf("%s, seed %d: %v", field.Name, seed, err)
				}
			}
		}
	})
}

func differ(got, want []float32, tolerance float64) error {
	for i := range want {
		g, w := float64(got[i]), float64(want[i])
		if math.IsNaN(g) != math.IsNaN(w) || math.Abs(g-w) > tolerance*max(1, math.Abs(w)) {
			return fmt.Errorf("value %d is %v, want %v", i, g, w)
		}
	}
	return nil
}

func TestActivationsOverTheirWholeRange(t *testing.T) {
	x := []float32{0, 1e-20, -1e-6, 1e4, -1e4, 200, -200, float32(math.NaN())}
	for v := float32(-30); v < 30; v += 0.013 {
		x = append(x, v)
	}
	eachFastSet(t, func(t *testing.T, set *Set) {
		for _, name := range []string{"ELU", "Tanh", "Sigmoid", "GELU", "GELUTanh"} {
			apply := func(k *Set) []float32 {
				y := make([]float32, len(x))
				reflect.ValueOf(*k).FieldByName(name).Interface().(func(dst, x []float32))(y, x)
				return y
			}
			if err := differ(apply(set), apply(&plain), 5e-7); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		y := make([]float32, 3)
		set.Exp(y, []float32{float32(math.Inf(-1)), -100, 0}, 1, 0)
		if !slices.Equal(y, []float32{0, 0, 1}) {
			t.Errorf("exp(−∞, −100, 0) = %v", y)
		}
	})
}

func TestDropoutMasksAreFairAndIndependent(t *testing.T) {
	const n, p = 1 << 16, 0.25
	mask := func(first, key uint32) []float32 {
		x := slices.Repeat([]float32{1}, n)
		Sets()[0].Dropout(x, x, first, key, p*(1<<24), 1)
		return x
	}
	a := mask(0, 1)
	if kept := plain.Sum(a) / n; math.Abs(float64(kept)-(1-p)) > 0.01 {
		t.Errorf("kept %v, want %v", kept, 1-p)
	}
	for _, b := range [][]float32{mask(1, 1), mask(64, 1), mask(0, 0x9e3779b9)} {
		if both := plain.Dot(a, b) / n; math.Abs(float64(both)-(1-p)*(1-p)) > 0.01 {
			t.Errorf("two masks both keep %v, want %v", both, (1-p)*(1-p))
		}
	}
}

func TestChooseFollowsTheEnvironment(t *testing.T) {
	t.Setenv("CURBENCH_SIMD", "Go")
	if set, err := Choose(); err != nil || set != &plain {
		t.Errorf("got %v, %v", set, err)
	}
	t.Setenv("CURBENCH_SIMD", "mmx")
	if _, err := Choose(); err == nil {
		t.Error("an unknown set was accepted")
	}
}
