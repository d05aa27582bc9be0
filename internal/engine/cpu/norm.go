package cpu

import (
	"math"

	"github.com/curbench-go/curbench/internal/engine/device"
)

func invStd(variance, eps float32) float32 { return float32(1 / math.Sqrt(float64(variance+eps))) }

// InvStd implements device.Norms.
func (*CPU) InvStd(dst, variance device.Buffer, eps float32) {
	out := floats(dst)
	for j, v := range floats(variance) {
		out[j] = invStd(v, eps)
	}
}

// Normalize implements device.Norms.
func (c *CPU) Normalize(y, x, gamma, beta device.Buffer, n device.Norm, running *device.Running, relu bool) {
	out, in, scale, shift, mean, inv := floats(y), floats(x), floats(gamma), floats(beta), floats(n.Mean), floats(n.InvStd)
	cols, rows := n.Cols, len(in)/n.Cols
	floor := lowest(relu)
	if n.Over == device.Rows {
		c.each(rows, 2*cols, func(w *worker, lo, hi int) {
			zeros := w.zeros(slotFirst, cols)
			for i := lo; i < hi; i++ {
				from, to := row(in, i, cols), row(out, i, cols)
				mean[i] = c.k.Sum(from) / float32(cols)
				inv[i] = invStd(c.k.Deviation(from, mean[i])/float32(cols), n.Eps)
				c.k.Scale(to, from, inv[i], -mean[i]*inv[i])
				c.k.Affine(to, to, zeros, scale, shift, floor)
			}
		})
		return
	}
	if !n.Fixed {
		c.columnStatistics(in, n, device.Counts{Total: rows}, running)
	}
	c.each(rows, cols, func(w *worker, lo, hi int) {
		factor := w.floats(slotFirst, cols)
		c.k.Mul(factor, scale, inv)
		c.k.Affine(out[lo*cols:hi*cols], in[lo*cols:], mean, factor, shift, floor)
	})
}

// columnStatistics takes the variance in a second pass, around the mean, where it does not cancel.
// Without counts.Each, a row stands for itself.
func (c *CPU) columnStatistics(x []float32, n device.Norm, counts device.Counts, running *device.Running) {
	mean, inv, cols, rows := floats(n.Mean), floats(n.InvStd), n.Cols, len(x)/n.Cols
	each, total := floats(counts.Each), float32(counts.Total)
	c.sum(mean, false, rows, grain/cols, func(_ *worker, sum []float32, lo, hi int) {
		if each == nil {
			c.k.ColumnSum(x[lo*cols:hi*cols], sum)
		} else {
			c.k.CountedSum(x[lo*cols:hi*cols], sum, each[lo:hi])
		}
	})
	for j := range mean {
		mean[j] /= total
	}
	squares := inv
	c.sum(squares, false, rows, grain/cols, func(_ *worker, sum []float32, lo, hi int) {
		if each == nil {
			c.k.ColumnDot(x[lo*cols:hi*cols], x[lo*cols:], mean, mean, sum)
		} else {
			c.k.CountedSquares(x[lo*cols:hi*cols], mean, sum, each[lo:hi])
		}
	})
	if running != nil {
		m := running.Momentum
		c.Combine(running.Mean, running.Mean, n.Mean, 1-m, m)
		c.Combine(running.Variance, running.Variance, n.InvStd, 1-m, m/float32(counts.Total-1))
	}
	for j, square := range squares {
		inv[j] = invStd(square/total, n.Eps)
	}
}

// NormalizeGrad implements device.Norms. With x̂ the normalised input and g = γ·dy, and means taken over
// what the statistics are, dx = InvStd·(g − mean(g) − x̂·mean(g·x̂)).
func (c *CPU) NormalizeGrad(dx, dGamma, dBeta, dy, x, gamma device.Buffer, n device.Norm) {
	cols, rows := n.Cols, x.Len()/n.Cols
	if n.Over != device.Rows {
		c.columnNormGrad(dx, dGamma, dBeta, dy, x, gamma, n, device.Counts{Total: rows})
		return
	}
	out, d, in, scale, mean, inv := floats(dx), floats(dy), floats(x), floats(gamma), floats(n.Mean), floats(n.InvStd)
	sums := c.arena.alloc(2 * cols)
	defer c.arena.free(sums)
	c.sum(sums.data, false, rows, grain/cols, func(w *worker, sum []float32, lo, hi int) {
		unit, g := w.floats(slotFirst, cols), w.floats(slotSecond, cols)
		for i := lo; i < hi; i++ {
			c.k.Scale(unit, row(in, i, cols), inv[i], -mean[i]*inv[i])
			c.k.MulAdd(sum[:cols], row(d, i, cols), unit, sum[:cols])
			c.k.ColumnSum(row(d, i, cols), sum[cols:])
			c.k.Mul(g, row(d, i, cols), scale)
			share := -inv[i] / float32(cols)
			c.k.Scale(unit, unit, share*c.k.Dot(g, unit), share*c.k.Sum(g))
			c.k.Axpby(row(out, i, cols), g, unit, inv[i], 1)
		}
	})
	copy(floats(dGamma), sums.data)
	copy(floats(dBeta), sums.data[cols:])
}

// columnNormGrad is NormalizeGrad for batch norm, with counts as in columnStatistics.
func (c *CPU) columnNormGrad(
	dx, dGamma, dBeta, dy, x, gamma device.Buffer,
	n device.Norm,
	counts device.Counts,
) {
	out, d, in := floats(dx), floats(dy), floats(x)
	scale, mean, inv := floats(gamma), floats(n.Mean), floats(n.InvStd)
	cols, rows := n.Cols, len(in)/n.Cols
	sums := c.arena.alloc(2 * cols)
	defer c.arena.free(sums)
	byGamma, byBeta, each := floats(dGamma), floats(dBeta), floats(counts.Each)
	c.sum(sums.data, false, rows, grain/cols, func(w *worker, sum []float32, lo, hi int) {
		c.k.ColumnDot(d[lo*cols:hi*cols], in[lo*cols:], w.zeros(slotFirst, cols), mean, sum[:cols])
		c.k.ColumnSum(d[lo*cols:hi*cols], sum[cols:])
	})
	for j := range cols {
		byGamma[j], byBeta[j] = sums.data[j]*inv[j], sums.data[cols+j]
	}
	c.each(rows, cols, func(w *worker, lo, hi int) {
		direct, slope, offset := w.floats(slotFirst, cols), w.zeros(slotSecond, cols), w.zeros(slotThird, cols)
		c.k.Mul(direct, scale, inv)
		if !n.Fixed {
			for j := range cols {
				share := -direct[j] / float32(counts.Total)
				slope[j], offset[j] = share*inv[j]*byGamma[j], share*byBeta[j]
			}
		}
		to := out[lo*cols : hi*cols]
		if each == nil {
			c.k.NormGrad(to, d[lo*cols:], in[lo*cols:], mean, direct, slope, offset)
		} else {
			c.k.CountedNormGrad(to, d[lo*cols:], in[lo*cols:], mean, direct, slope, offset, each[lo:hi])
		}
	})
}
