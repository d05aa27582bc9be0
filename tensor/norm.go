package tensor

import "github.com/curbench-go/curbench/internal/engine/device"

const (
	batchNormEps      = 1e-5
	batchNormMomentum = 0.1
)

// BatchNorm returns γ·(x − μ)/√(σ² + 1e-5) + β, and its ReLU if relu is set. In training μ and σ² are
// those of each column of x, and move mean and variance a tenth of the way, the latter unbiased.
// Otherwise they are mean and variance, as also for an x of one row, which has no variance.
func (t *Tape) BatchNorm(x, gamma, beta, mean, variance *Tensor, relu bool) *Tensor {
	n, running := t.batchStatistics(x, mean, variance)
	if !t.mode.Train || x.rows() == 1 {
		n.Fixed, t.degenerate = true, t.mode.Train
		running = nil
		t.k.Scale(n.Mean, mean.buffer, 1, 0)
		t.k.InvStd(n.InvStd, variance.buffer, n.Eps)
	}
	return t.normalize(x, gamma, beta, n, running, relu)
}

// batchStatistics makes room for the statistics of x, and returns the running ones if they are to move.
func (t *Tape) batchStatistics(x, mean, variance *Tensor) (device.Norm, *device.Running) {
	cols := x.cols()
	require(mean.Len() == cols && variance.Len() == cols, "BatchNorm", x, mean, variance)
	n := device.Norm{
		Over:   device.Columns,
		Cols:   cols,
		Eps:    batchNormEps,
		Mean:   t.keep(cols),
		InvStd: t.keep(cols),
	}
	if t.mode.KeepStatistics {
		return n, nil
	}
	return n, &device.Running{Mean: mean.buffer, Variance: variance.buffer, Momentum: batchNormMomentum}
}

// Degenerate reports whether a batch norm in training had one value for each column. The protocol
// skips such a batch.
func (t *Tape) Degenerate() bool { return t.degenerate }

// LayerNorm returns γ·(x − μ)/√(σ² + eps) + β, with μ and σ² those of each row.
func (t *Tape) LayerNorm(x, gamma, beta *Tensor, eps float64) *Tensor {
	n := device.Norm{
		Over:   device.Rows,
		Cols:   x.cols(),
		Eps:    float32(eps),
		Mean:   t.keep(x.rows()),
		InvStd: t.keep(x.rows()),
	}
	return t.normalize(x, gamma, beta, n, nil, false)
}

func (t *Tape) normalize(x, gamma, beta *Tensor, n device.Norm, running *device.Running, relu bool) *Tensor {
	require(gamma.Len() == n.Cols && beta.Len() == n.Cols, "a norm", x, gamma, beta)
	y := t.tensor(x.shape...)
	t.k.Normalize(y.buffer, x.buffer, gamma.buffer, beta.buffer, n, running, relu)
	gradient := func(dx, dGamma, dBeta, dy, gamma device.Buffer) {
		t.k.NormalizeGrad(dx, dGamma, dBeta, dy, x.buffer, gamma, n)
	}
	// The Jacobian of x̂ is symmetric, so its gradient kernel gives its tangent too.
	return t.rectify(relu, t.recordNorm(y, x, gamma, beta, n, gradient, gradient))
}

// normRule is a kernel with the arguments of NormalizeGrad.
type normRule func(dx, dGamma, dBeta, dy, gamma device.Buffer)

// recordNorm notes the rules of y = γ·x̂ + β. With a γ of ones, tangent turns dx into dx̂.
func (t *Tape) recordNorm(y, x, gamma, beta *Tensor, n device.Norm, gradient, tangent normRule) *Tensor {
	return t.record(y, func() {
		dGamma, dBeta := t.k.Alloc(n.Cols), t.k.Alloc(n.Cols)
		gradient(y.flow, dGamma, dBeta, y.flow, gamma.buffer)
		t.put(x, t.take(y))
		t.put(gamma, dGamma)
		t.put(beta, dBeta)
	}, func() {
		// dy = γ·dx̂ + dγ·x̂ + dβ
		known := n
		known.Fixed = n.Over == device.Columns
		t.give(y, func(dst device.Buffer) {
			t.k.Normalize(dst, x.buffer, t.tangent(gamma), t.tangent(beta), known, nil, false)
		})
		if x.learns {
			ones := t.scratch(n.Cols)
			t.k.Fill(ones, 1)
			t.give(y, func(dst device.Buffer) {
				tangent(dst, t.scratch(n.Cols), t.scratch(n.Cols), x.flow, ones)
				t.k.Mul(dst, dst, gamma.buffer, device.Spread{Over: device.Columns, Rows: x.rows(), Cols: n.Cols})
			})
		}
	}, x, gamma, beta)
}
