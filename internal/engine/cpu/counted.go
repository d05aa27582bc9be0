package cpu

import "github.com/curbench-go/curbench/internal/engine/device"

var _ device.Shortcuts = (*CPU)(nil)

// NormalizeCounted implements device.Shortcuts.
func (c *CPU) NormalizeCounted(
	y, x, gamma, beta device.Buffer,
	n device.Norm,
	counts device.Counts,
	running *device.Running,
	relu bool,
) {
	c.columnStatistics(floats(x), n, counts, running)
	n.Fixed = true
	c.Normalize(y, x, gamma, beta, n, nil, relu)
}

// NormalizeCountedGrad implements device.Shortcuts.
func (c *CPU) NormalizeCountedGrad(
	dx, dGamma, dBeta, dy, x, gamma device.Buffer,
	n device.Norm,
	counts device.Counts,
) {
	c.columnNormGrad(dx, dGamma, dBeta, dy, x, gamma, n, counts)
}
