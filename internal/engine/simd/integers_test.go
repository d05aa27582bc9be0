package simd

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// withIntegers runs a test on each set that has them, with the same draws, and compares the bits that
// it returns.
func withIntegers(t *testing.T, test func(t *testing.T, k *Integers, s *source) []float32) {
	var first []float32
	for _, set := range Sets() {
		if set.Integers == nil {
			continue
		}
		t.Run(set.Name, func(t *testing.T) {
			got := test(t, set.Integers, &source{Rand: rand.New(rand.NewPCG(1, 2))})
			if first == nil {
				first = got
			}
			if !slices.Equal(asBits(got), asBits(first)) {
				t.Error("the bits are not those of the first set")
			}
		})
	}
}

func wantNear(t *testing.T, i int, got float32, want, within float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= within) {
		t.Fatalf("value %d is %v, want %v", i, got, want)
	}
}

func TestRotateIsHadamardsTransform(t *testing.T) {
	withIntegers(t, func(t *testing.T, k *Integers, s *source) []float32 {
		const n, eighth = 384, 48
		got, x, factors := s.floats(n), s.floats(n), s.floats(n)
		k.Rotate(got, x, factors)
		place := func(i int) uint { return uint(i/eighth*8 + i%8) }
		for i := range got {
			want := 0.0
			for j := range x {
				if i%eighth/8 == j%eighth/8 {
					want += float64(x[j]*factors[j]) * float64(1-bits.OnesCount(place(i)&place(j))%2*2)
				}
			}
			wantNear(t, i, got[i], want, 1e-4)
		}
		return got
	})
}

// unpack returns the whole numbers of a row from Quantize.
func unpack(quads []float32) (whole []int) {
	for chunk := range slices.Chunk(asBits(quads), Chunk/4) {
		for i := range Chunk {
			whole = append(whole, int(chunk[i%16]>>(i/16*8)&0xff)-128)
		}
	}
	return whole
}

// hardRow returns random values, or those whose products come nearest to the limits of 16 bits.
func hardRow(s *source, kind, n int) []float32 {
	x := s.floats(n)
	sign := float32(1 - kind%2*2)
	for i := range x {
		switch kind / 2 % 6 {
		case 0: // the longest groups
			x[i] = sign
		case 1: // the longest pairs
			x[i] = sign * float32(1-min(i%16, 1))
		case 2:
			x[i] = sign * float32(1-min(i, 1))
		case 3:
			x[i] = 0
		}
	}
	return x
}

func TestIntegerProductsAreExact(t *testing.T) {
	const rows, cols, depth, quads, height = 2 * TileRows, 64, 256, 256 / 4, 256 / Chunk * ChunkRows
	withIntegers(t, func(t *testing.T, k *Integers, s *source) []float32 {
		quantize := func(count int) (all, steps []float32) {
			all = make([]float32, count*quads)
			for i := range count {
				x := hardRow(s, i, depth)
				step := k.Quantize(all[i*quads:], x)
				for j, whole := range unpack(all[i*quads:][:quads]) {
					wantNear(t, j, x[j], float64(whole)*float64(step), 0.5001*float64(step))
				}
				if largest := max(slices.Max(x), -slices.Min(x)); largest > 0 && largest < 31*step {
					t.Errorf("the step %v is too long for values of up to %v", step, largest)
				}
				steps = append(steps, step)
			}
			return all, steps
		}
		a, rowSteps := quantize(rows)
		b, columnSteps := quantize(cols)
		columns, panel := make([]float32, cols*height), make([]float32, k.Panel*height)
		for j := range cols {
			Sign(columns[j*height:], b[j*quads:][:quads])
		}
		c, bias := s.floats(rows*cols), s.floats(cols)
		before := slices.Clone(c)
		for j := 0; j < cols; j += k.Panel {
			plainTranspose(panel, columns[j*height:], k.Panel, height, k.Panel, height)
			for half := range 2 {
				k.Product(&IntegerTile{
					A: a[half*TileRows*quads:], B: panel, C: c[half*TileRows*cols+j:],
					RowSteps: rowSteps[half*TileRows:], ColumnSteps: columnSteps[j:], Bias: bias[j:],
					Scratch: s.floats(IntegerScratch),
					Strips:  1, Chunks: depth / Chunk, ARow: quads, CRow: cols, Add: half == 1,
				})
			}
		}
		for n, got := range c {
			i, j, sum := n/cols, n%cols, 0
			column := unpack(b[j*quads:][:quads])
			for d, whole := range unpack(a[i*quads:][:quads]) {
				sum += whole * column[d]
			}
			want := float32(math.FMA(float64(float32(sum)*rowSteps[i]), float64(columnSteps[j]), float64(bias[j])))
			if i >= TileRows {
				want += before[n]
			}
			wantNear(t, n, got, float64(want), 0)
		}
		return c
	})
}

func TestQuantizePassesOnWhatIsNotFinite(t *testing.T) {
	withIntegers(t, func(t *testing.T, k *Integers, s *source) []float32 {
		for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
			x := s.floats(256)
			x[70] = float32(bad)
			if step := k.Quantize(s.floats(64), x); !math.IsNaN(float64(step)) {
				t.Errorf("a row with %v has the step %v", bad, step)
			}
		}
		return nil
	})
}

func TestRoughKernels(t *testing.T) {
	withIntegers(t, func(t *testing.T, k *Integers, s *source) []float32 {
		const n = 1280
		x, gamma, beta := s.floats(n), s.floats(n), s.floats(n)
		x[0], x[1] = 300, -300
		active, exact := s.floats(n), s.floats(n)
		k.GELU(active, x)
		plain.GELU(exact, x)
		normal, mean := s.floats(n), plain.Sum(x)/n
		k.Normalize(normal, x, gamma, beta, 0.5)
		deviation := math.Sqrt(float64(plain.Deviation(x, mean))/n + 0.5)
		for i := range x {
			wantNear(t, i, active[i], float64(exact[i]), 3e-4)
			wantNear(t, i, normal[i], float64((x[i]-mean)*gamma[i])/deviation+float64(beta[i]), 1e-3)
		}
		return slices.Concat(active, normal)
	})
}

func halfOf(pairs []float32, i, half int) int { return int(int16(asBits(pairs)[i] >> (16 * half))) }

func TestPairsAndTheirProducts(t *testing.T) {
	withIntegers(t, func(t *testing.T, k *Integers, s *source) []float32 {
		const side, rows, depth = 64, 8, 19
		x := s.floats(2 * side * side)
		x[side+15], x[side+16] = -20, 30
		if got := k.Largest(x, 5, 16, side); got != 20 {
			t.Errorf("the largest is %v", got)
		}
		pairs := s.floats(side * side)
		k.Pair(pairs, side, x, side, side, 2*side, side, 100)
		for i, value := range x {
			wantNear(t, i, 100*value, float64(halfOf(pairs, i/side/2*side+i%side, i/side%2)), 0.5)
		}
		for width, product := range k.PairProducts {
			c, cols := s.floats(2*TileRows*side), 16*(width+1)
			product(&Tile{A: pairs, B: pairs, C: c, Rows: rows, Depth: depth, ARow: 1, AStep: side, BStep: side, CRow: side})
			k.Widen(c, side, c, rows, cols, side, 0.5)
			for n := range rows * cols {
				i, j, sum := n/cols, n%cols, 0
				for d := range 2 * depth {
					sum += halfOf(pairs, d/2*side+i, d%2) * halfOf(pairs, d/2*side+j, d%2)
				}
				wantNear(t, n, c[i*side+j], float64(float32(sum)/2), 0)
			}
		}
		return pairs
	})
}

func TestSoftmaxOfSums(t *testing.T) {
	withIntegers(t, func(t *testing.T, k *Integers, s *source) []float32 {
		const rows, cols, scale = 39, 32, 0.001
		sums, shares := make([]int32, rows*cols), s.floats((rows+1)*cols)
		for i := range sums {
			sums[i] = s.Int32N(9000) - 20_000
		}
		sums[0], sums[1] = math.MaxInt32/1000, math.MinInt32
		for i, sum := range sums {
			asBits(shares)[i] = uint32(sum)
		}
		k.Softmax(shares, rows, cols, cols, scale)
		for j := range cols {
			terms, total, most := make([]float64, rows+1), 0.0, float64(max(sums[j], 0))
			for i := range rows {
				terms[i] = math.Exp(scale * (float64(sums[i*cols+j]) - most))
				total += terms[i]
			}
			for i, term := range terms {
				want := math.MaxInt16 * term / total
				wantNear(t, i*cols+j, float32(halfOf(shares, i/2*cols+j, i%2)), want, 2e-4*want+0.5)
			}
		}
		return shares
	})
}
