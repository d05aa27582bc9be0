package cpu

import "github.com/curbench-go/curbench/internal/engine/device"

// MatMul implements device.Products.
func (c *CPU) MatMul(dst, a, b device.Buffer, m device.MatMul) {
	p := product{
		c: rowMajor(floats(dst), m.N), a: rowMajor(floats(a), m.K), b: rowMajor(floats(b), m.N),
		m: m.M, n: m.N, k: m.K, bias: floats(m.Bias), add: m.Add, relu: m.ReLU,
	}
	if m.TransA {
		p.a = rowMajor(floats(a), m.M).t()
	}
	if m.TransB {
		p.b = rowMajor(floats(b), m.K).t()
	}
	c.multiply(p)
}
