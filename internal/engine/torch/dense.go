package torch

import (
	"cmp"

	"github.com/curbench-go/curbench/internal/engine/device"
)

func spread(s device.Spread) []any { return []any{int(s.Over), s.Rows, s.Cols} }

// Scale implements device.Elementwise.
func (d *Device) Scale(dst, x device.Buffer, a, b float32) { d.call("scale", dst, x, a, b) }

// Combine implements device.Elementwise.
func (d *Device) Combine(dst, x, y device.Buffer, a, b float32) { d.call("combine", dst, x, y, a, b) }

// Add implements device.Elementwise.
func (d *Device) Add(dst, x, y device.Buffer, s device.Spread, relu bool) {
	d.call("add", dst, x, y, spread(s), relu)
}

// Mul implements device.Elementwise.
func (d *Device) Mul(dst, x, y device.Buffer, s device.Spread) { d.call("mul", dst, x, y, spread(s)) }

// Reduce implements device.Elementwise.
func (d *Device) Reduce(dst, x, y device.Buffer, s device.Spread) {
	d.call("reduce", dst, x, y, spread(s))
}

// Power implements device.Elementwise.
func (d *Device) Power(dst, x device.Buffer, p float64) { d.call("power", dst, x, p) }

// Activate implements device.Elementwise.
func (d *Device) Activate(dst, x device.Buffer, f device.Activation) {
	d.call("activate", dst, x, int(f))
}

// ActivateGrad implements device.Elementwise.
func (d *Device) ActivateGrad(dst, dy, at device.Buffer, f device.Activation) {
	d.call("activate_grad", dst, dy, at, int(f))
}

// Dropout implements device.Elementwise.
func (d *Device) Dropout(dst, x device.Buffer, p float64, key uint64) {
	d.call("dropout", dst, x, p, key)
}

// MatMul implements device.Products.
func (d *Device) MatMul(c, a, b device.Buffer, p device.MatMul) {
	d.call("matmul", c, a, b, p.M, p.N, p.K, p.TransA, p.TransB, p.Bias, p.Add, p.ReLU)
}

func norm(n device.Norm) []any { return []any{int(n.Over), n.Cols, n.Eps, n.Mean, n.InvStd, n.Fixed} }

// Normalize implements device.Norms.
func (d *Device) Normalize(y, x, gamma, beta device.Buffer, n device.Norm, running *device.Running, relu bool) {
	r := cmp.Or(running, &device.Running{})
	d.call("normalize", y, x, gamma, beta, norm(n), r.Mean, r.Variance, r.Momentum, relu)
}

// NormalizeGrad implements device.Norms.
func (d *Device) NormalizeGrad(dx, dGamma, dBeta, dy, x, gamma device.Buffer, n device.Norm) {
	d.call("normalize_grad", dx, dGamma, dBeta, dy, x, gamma, norm(n))
}

// InvStd implements device.Norms.
func (d *Device) InvStd(dst, variance device.Buffer, eps float32) {
	d.call("inv_std", dst, variance, eps)
}

// CrossEntropy implements device.Losses.
func (d *Device) CrossEntropy(losses, slope, logits, targets device.Buffer) {
	d.call("cross_entropy", losses, slope, logits, targets)
}

// LogSoftmax implements device.Losses.
func (d *Device) LogSoftmax(dst, x device.Buffer, cols int) { d.call("log_softmax", dst, x, cols) }

// OneHot implements device.Losses.
func (d *Device) OneHot(dst device.Buffer, labels device.Indices) {
	d.call("one_hot", dst, []int32(labels.(indices)))
}

// Clip implements device.Updates.
func (d *Device) Clip(gradients []device.Buffer, limit float64) {
	if len(gradients) > 0 {
		d.call("clip", gradients, limit)
	}
}

// Adam implements device.Updates, with one fused kernel for the parameters that are at the same step.
func (d *Device) Adam(slots []device.AdamSlot, p device.Adam) {
	d.endStep()
	decay := 0.0
	if p.Decay != 1 {
		decay = (1 - p.Decay) / p.Rate
	}
	var values, gradients, means, squares []device.Buffer
	for i, s := range slots {
		values = append(values, s.Value)
		gradients = append(gradients, s.Gradient)
		means = append(means, s.Mean)
		squares = append(squares, s.Square)
		if i == len(slots)-1 || slots[i+1].Step != s.Step {
			d.write("adam", values, gradients, means, squares, s.Step, p.Rate, p.Beta1, p.Beta2, p.Eps, decay)
			values, gradients, means, squares = nil, nil, nil, nil
		}
	}
	d.endUpdate()
}
