package cpu

import (
	"math"
	"math/rand/v2"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

// integerLayer is a linear layer in 8 bits. With R a rotation and f a factor for each input,
// x·wᵀ = (x·f)R · ((w/f)R)ᵀ. Both sides are rounded in that form, where they have no outliers, with a
// step for each row. So no row depends on another, and no data is needed to choose a step.
type integerLayer struct {
	in, out              int
	factors, steps, bias []float32
	panels               []float32
}

// carver cuts a buffer into parts. Without one it only counts.
type carver struct {
	data []float32
	used int
}

func (c *carver) take(n int) []float32 {
	c.used += n
	if c.data == nil {
		return nil
	}
	return c.data[c.used-n : c.used]
}

func (c *carver) layer(in, out int) integerLayer {
	return integerLayer{in, out, c.take(in), c.take(out), c.take(out), c.take(packedDepth(in) * out)}
}

// packedDepth is the number of floats that hold the weights of one output.
func packedDepth(in int) int { return in / simd.Chunk * simd.ChunkRows }

// packLayer fills l with some layers, side by side. norm, unless empty, is the one that they follow.
func (c *CPU) packLayer(l integerLayer, norm device.Layer, parts ...device.Layer) {
	c.chooseFactors(l.factors, norm, parts)
	inverses := make([]float32, l.in)
	for i, factor := range l.factors {
		inverses[i] = 1 / factor
	}
	k, depth, each := c.k.Integers, packedDepth(l.in), l.out/len(parts)
	c.pool.run(l.out/k.Panel, func(w *worker, panel int) {
		rotated, quads := w.floats(slotFirst, l.in), w.floats(slotSecond, l.in/4)
		columns := w.floats(slotThird, k.Panel*depth)
		for column := range k.Panel {
			j := panel*k.Panel + column
			part, scale := parts[j/each], float32(1)
			if part.Scale != nil {
				scale = floats(part.Scale)[j%each]
			}
			k.Rotate(rotated, row(floats(part.Weight), j%each, l.in), inverses)
			l.steps[j] = k.Quantize(quads, rotated) * scale / 64 // each side's rotation multiplies by 8
			l.bias[j] = floats(part.Bias)[j%each] * scale
			simd.Sign(row(columns, column, depth), quads)
		}
		c.k.Transpose(l.panels[panel*k.Panel*depth:], columns, k.Panel, depth, k.Panel, depth)
	})
}

// chooseFactors evens out the two sides. The error goes by |x·f|·|w/f|, which is least where f² is the
// length of an input's weights over the input's own size. A norm before it tells the latter.
// Random signs keep the rotation from gathering the inputs' mean in one place.
func (c *CPU) chooseFactors(factors []float32, norm device.Layer, parts []device.Layer) {
	zeros := make([]float32, len(factors))
	lengths, sizes := make([]float32, len(factors)), make([]float32, len(factors))
	addSquares := func(sums []float32, x device.Buffer) {
		if x != nil {
			c.k.ColumnDot(floats(x), floats(x), zeros, zeros, sums)
		}
	}
	for _, part := range parts {
		addSquares(lengths, part.Weight)
	}
	addSquares(sizes, norm.Weight)
	addSquares(sizes, norm.Bias)
	raise(lengths)
	raise(sizes)
	signs := rand.NewPCG(1, 1)
	for i := range factors {
		factors[i] = float32(math.Sqrt(math.Sqrt(float64(lengths[i] / sizes[i]))))
		if signs.Uint64()&1 == 1 {
			factors[i] = -factors[i]
		}
	}
}

// raise adds a share of their mean to some squares, so that none is near 0.
func raise(squares []float32) {
	sum := float32(1e-12)
	for _, square := range squares {
		sum += square
	}
	for i := range squares {
		squares[i] += sum / float32(16*len(squares))
	}
}

// apply sets or adds to whole strips of y. It asks for each row of the input in turn.
func (w *worker) apply(l integerLayer, y matrix, rows int, add bool, input func(i int) []float32) {
	k, depth := w.k.Integers, packedDepth(l.in)
	stride := l.in/4 + line // no power of two, which the cache would map to few places
	memory := carver{data: w.floats(slotPackedA, simd.IntegerScratch+l.in+rows*stride+rows)}
	t := &w.integerTile
	t.Scratch = memory.take(simd.IntegerScratch)
	rotated := memory.take(l.in)
	t.A, t.RowSteps = memory.take(rows*stride), memory.take(rows)
	for i := range rows {
		k.Rotate(rotated, input(i), l.factors)
		t.RowSteps[i] = k.Quantize(t.A[i*stride:], rotated)
	}

	_ = y.data[(rows-1)*y.row+l.out-1] // the assembly checks no bounds
	t.Strips, t.Chunks = rows/simd.TileRows, l.in/simd.Chunk
	t.ARow, t.CRow, t.Add = stride, y.row, add
	for j := 0; j < l.out; j += k.Panel {
		t.B, t.C = l.panels[j*depth:], y.data[j:]
		t.ColumnSteps, t.Bias = l.steps[j:], l.bias[j:]
		k.Product(t)
	}
	w.multiplications += rows * l.in * l.out
}
