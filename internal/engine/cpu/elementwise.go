package cpu

import (
	"math"

	"github.com/curbench-go/curbench/internal/engine/device"
)

const leakySlope = 0.2

// Scale implements device.Elementwise.
func (c *CPU) Scale(dst, x device.Buffer, a, b float32) {
	c.unary(dst, x, func(dst, x []float32) { c.k.Scale(dst, x, a, b) })
}

// Combine implements device.Elementwise.
func (c *CPU) Combine(dst, x, y device.Buffer, a, b float32) {
	c.binary(dst, x, y, func(dst, x, y []float32) { c.k.Axpby(dst, x, y, a, b) })
}

func (c *CPU) unary(dst, x device.Buffer, kernel func(dst, x []float32)) {
	out := floats(dst)
	in := floats(x)[:len(out)]
	if isSmall(len(out)) {
		c.pool.alone(func(*worker) { kernel(out, in) })
		return
	}
	c.elements(len(out), func(lo, hi int) { kernel(out[lo:hi], in[lo:hi]) })
}

func (c *CPU) binary(dst, x, y device.Buffer, kernel func(dst, x, y []float32)) {
	out := floats(dst)
	left, right := floats(x)[:len(out)], floats(y)[:len(out)]
	if isSmall(len(out)) {
		c.pool.alone(func(*worker) { kernel(out, left, right) })
		return
	}
	c.elements(len(out), func(lo, hi int) { kernel(out[lo:hi], left[lo:hi], right[lo:hi]) })
}

// spread applies vector where y has a value for each element or column, and scalar where for each row.
func (c *CPU) spread(
	dst, x, y device.Buffer,
	s device.Spread,
	vector func(dst, x, y []float32),
	scalar func(dst, x []float32, y float32),
) {
	if s.Over == device.Elements {
		c.binary(dst, x, y, vector)
		return
	}
	out, left, right := floats(dst), floats(x), floats(y)
	c.each(s.Rows, s.Cols, func(_ *worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			if to, from := row(out, i, s.Cols), row(left, i, s.Cols); s.Over == device.Columns {
				vector(to, from, right[:s.Cols])
			} else {
				scalar(to, from, right[i])
			}
		}
	})
}

func row(matrix []float32, i, cols int) []float32 { return matrix[i*cols : (i+1)*cols] }

// Add implements device.Elementwise.
func (c *CPU) Add(dst, x, y device.Buffer, s device.Spread, relu bool) {
	if s.Over == device.Columns && s.Cols <= pageFloats {
		c.addToRows(floats(dst), floats(x), floats(y)[:s.Cols], relu)
		return
	}
	vector := func(dst, x, y []float32) { c.k.Axpby(dst, x, y, 1, 1) }
	if relu {
		vector = c.k.AddReLU
	}
	c.spread(dst, x, y, s, vector, func(dst, x []float32, y float32) {
		if c.k.Scale(dst, x, 1, y); relu {
			c.k.Leaky(dst, dst, 0)
		}
	})
}

// addToRows adds y to each row of x, as (x − 0)·1 + y, which takes one call for many narrow rows.
func (c *CPU) addToRows(dst, x, y []float32, relu bool) {
	cols := len(y)
	c.each(len(dst)/cols, cols, func(w *worker, lo, hi int) {
		zeros, ones := w.zeros(slotFirst, cols), w.ones(slotSecond, cols)
		c.k.Affine(dst[lo*cols:hi*cols], x[lo*cols:hi*cols], zeros, ones, y, lowest(relu))
	})
}

// lowest returns the floor that Affine is given for a ReLU, or for none.
func lowest(relu bool) float32 {
	if relu {
		return 0
	}
	return float32(math.Inf(-1))
}

// Mul implements device.Elementwise.
func (c *CPU) Mul(dst, x, y device.Buffer, s device.Spread) {
	c.spread(dst, x, y, s, c.k.Mul, func(dst, x []float32, y float32) { c.k.Scale(dst, x, y, 0) })
}

// Reduce implements device.Elementwise.
func (c *CPU) Reduce(dst, x, y device.Buffer, s device.Spread) {
	out, left, right := floats(dst), floats(x), floats(y)
	switch {
	case s.Over == device.Elements && y == nil:
		c.Scale(dst, x, 1, 0)
	case s.Over == device.Elements:
		c.Mul(dst, x, y, s)
	case s.Over == device.Columns:
		c.sum(out, false, s.Rows, 2*grain/s.Cols, func(w *worker, sum []float32, lo, hi int) {
			lo, hi = lo*s.Cols, hi*s.Cols
			if y == nil {
				w.columnSum(left[lo:hi], sum)
			} else {
				zeros := w.zeros(slotFirst, s.Cols)
				c.k.ColumnDot(left[lo:hi], right[lo:hi], zeros, zeros, sum)
			}
		})
	default:
		c.each(s.Rows, s.Cols, func(_ *worker, lo, hi int) {
			for i := lo; i < hi; i++ {
				if y == nil {
					out[i] = c.k.Sum(row(left, i, s.Cols))
				} else {
					out[i] = c.k.Dot(row(left, i, s.Cols), row(right, i, s.Cols))
				}
			}
		})
	}
}

func (w *worker) zeros(slot, n int) []float32 {
	zeros := w.floats(slot, n)
	clear(zeros)
	return zeros
}

func (w *worker) ones(slot, n int) []float32 {
	ones := w.zeros(slot, n)
	w.k.Scale(ones, ones, 0, 1)
	return ones
}

// activation returns the kernels of f and of its derivative.
func (c *CPU) activation(f device.Activation) (func(dst, x []float32), func(dst, d, at []float32)) {
	switch f {
	case device.ReLU, device.LeakyReLU:
		slope := float32(0)
		if f == device.LeakyReLU {
			slope = leakySlope
		}
		return func(dst, x []float32) { c.k.Leaky(dst, x, slope) }, func(dst, d, y []float32) { c.k.LeakyGrad(dst, d, y, slope) }
	case device.ELU:
		return c.k.ELU, c.k.ELUGrad
	case device.Tanh:
		return c.k.Tanh, c.k.TanhGrad
	case device.Sigmoid:
		return c.k.Sigmoid, c.k.SigmoidGrad
	case device.GELU:
		return c.k.GELU, c.k.GELUGrad
	case device.GELUTanh:
		return c.k.GELUTanh, c.k.GELUTanhGrad
	case device.Exp:
		return oneByOne(math.Exp), c.k.Mul
	case device.Log:
		return oneByOne(math.Log), divide
	default:
		return logSigmoid, logSigmoidGrad
	}
}

// oneByOne makes a kernel of a function that only losses use. They have too few values for a
// vector kernel to matter.
func oneByOne(f func(float64) float64) func(dst, x []float32) {
	return func(dst, x []float32) {
		for i, v := range x {
			dst[i] = float32(f(float64(v)))
		}
	}
}

func divide(dst, x, y []float32) {
	for i, v := range x {
		dst[i] = v / y[i]
	}
}

// Power implements device.Elementwise.
func (c *CPU) Power(dst, x device.Buffer, p float64) {
	c.unary(dst, x, oneByOne(func(v float64) float64 { return math.Pow(v, p) }))
}

// logSigmoid sees one value for each example, too few for a vector kernel to matter.
func logSigmoid(dst, x []float32) {
	for i, v := range x {
		dst[i] = min(v, 0) - float32(math.Log1p(math.Exp(-math.Abs(float64(v)))))
	}
}

func logSigmoidGrad(dst, d, x []float32) {
	for i, v := range x {
		dst[i] = d[i] / float32(1+math.Exp(float64(v)))
	}
}

// Activate implements device.Elementwise.
func (c *CPU) Activate(dst, x device.Buffer, f device.Activation) {
	kernel, _ := c.activation(f)
	c.unary(dst, x, kernel)
}

// ActivateGrad implements device.Elementwise.
func (c *CPU) ActivateGrad(dst, d, at device.Buffer, f device.Activation) {
	_, kernel := c.activation(f)
	c.binary(dst, d, at, kernel)
}

// Dropout implements device.Elementwise.
func (c *CPU) Dropout(dst, x device.Buffer, p float64, key uint64) {
	out, in := floats(dst), floats(x)
	c.elements(len(out), func(lo, hi int) { c.drop(out[lo:hi], in[lo:hi], lo, p, key) })
}

// drop applies the part of a dropout mask that starts at element first.
func (c *CPU) drop(dst, x []float32, first int, p float64, key uint64) {
	c.k.Dropout(dst, x, uint32(key)+uint32(first), uint32(key>>32), uint32(p*(1<<24)), float32(1/(1-p)))
}

// columnSum adds narrow rows several at a time, so that the vectors are full.
func (w *worker) columnSum(x, sum []float32) {
	if len(sum) <= line && len(x) >= 4*line*len(sum) {
		wide := w.zeros(slotFirst, line*len(sum))
		w.k.ColumnSum(x[:len(x)-len(x)%len(wide)], wide)
		w.k.ColumnSum(wide, sum)
		x = x[len(x)-len(x)%len(wide):]
	}
	w.k.ColumnSum(x, sum)
}
