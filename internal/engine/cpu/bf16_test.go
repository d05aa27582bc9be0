package cpu

import (
	"math"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

// An operation draws its inputs with input, and returns its result.
type operation func(c *CPU, input func(n int) device.Buffer) device.Buffer

func resultOf(t *testing.T, op operation, precision device.Precision, threads int, roundFirst bool) []float32 {
	c := New(simd.Sets()[0], threads)
	defer c.Close()
	if !c.SetPrecision(precision) {
		t.Skip("this processor has no AVX512-BF16")
	}
	return floats(op(c, func(n int) device.Buffer {
		x := normal(c, n)
		if roundFirst {
			for i, value := range floats(x) {
				fraction, exponent := math.Frexp(float64(value))
				floats(x)[i] = float32(math.Ldexp(math.RoundToEven(256*fraction)/256, exponent))
			}
		}
		return x
	}))
}

func relativeError(got, want []float32) float64 {
	var squares, total float64
	for i, value := range want {
		squares += math.Pow(float64(got[i]-value), 2)
		total += math.Pow(float64(value), 2)
	}
	return math.Sqrt(squares / total)
}

// checkBF16 compares an operation with its fp32 result, on inputs that were rounded first or not.
func checkBF16(t *testing.T, what any, op operation, roundFirst bool, tolerance float64) {
	t.Helper()
	got := resultOf(t, op, device.BF16, 1, false)
	distance := relativeError(got, resultOf(t, op, device.FP32, 1, roundFirst))
	t.Logf("%+v: %.2g", what, distance)
	if distance > tolerance || math.IsNaN(distance) {
		t.Errorf("%+v is off by %.2g", what, distance)
	}
	for _, threads := range []int{2, 5} {
		if !slices.Equal(got, resultOf(t, op, device.BF16, threads, false)) {
			t.Errorf("%+v differs on %d threads", what, threads)
		}
	}
}

func TestBF16RoundsTheInputsOfProducts(t *testing.T) {
	for _, size := range [][3]int{
		{1, 64, 64}, {7, 65, 67}, {205, 301, 515}, {70, 70, 1031}, {200, 10, 99}, {401, 330, 517},
	} {
		for flags := range 8 {
			p := device.MatMul{M: size[0], N: size[1], K: size[2], TransA: flags&1 > 0, TransB: flags&2 > 0}
			narrow := p.N < 64
			checkBF16(t, p, func(c *CPU, input func(int) device.Buffer) device.Buffer {
				y, p := normal(c, p.M*p.N), p
				if flags&4 > 0 {
					p.Bias, p.Add, p.ReLU = normal(c, p.N), true, true
				}
				c.MatMul(y, input(p.M*p.K), input(p.K*p.N), p)
				return y
			}, !narrow, 2e-6)
		}
	}
}

// convRules returns a convolution, its input's gradient and its weights'.
func convRules(p device.Conv) (forward, byInput, byWeights operation) {
	weights := p.Size * p.Size * p.In.Channels * p.Out.Channels
	forward = func(c *CPU, input func(int) device.Buffer) device.Buffer {
		y := normal(c, p.Out.Len())
		c.Conv(y, input(p.In.Len()), input(weights), normal(c, p.Out.Channels), p, true, true)
		return y
	}
	byInput = func(c *CPU, input func(int) device.Buffer) device.Buffer {
		dx := c.Alloc(p.In.Len())
		c.ConvGrad(dx, nil, input(p.Out.Len()), input(p.In.Len()), input(weights), p)
		return dx
	}
	byWeights = func(c *CPU, input func(int) device.Buffer) device.Buffer {
		dw := c.Alloc(weights)
		c.ConvGrad(nil, dw, input(p.Out.Len()), input(p.In.Len()), input(weights), p)
		return dw
	}
	return forward, byInput, byWeights
}

func TestBF16RoundsTheInputsOfConvolutions(t *testing.T) {
	for _, p := range []device.Conv{
		convOf(3, 21, 3, 64, 7, 2),
		convOf(5, 9, 64, 128, 3, 2),
		convOf(3, 5, 131, 133, 3, 1),
		convOf(2, 7, 600, 70, 1, 1),
	} {
		forward, byInput, byWeights := convRules(p)
		for _, op := range []operation{forward, byInput, byWeights} {
			checkBF16(t, p, op, true, 2e-6)
		}
	}
}

func TestBF16RoundsOnlyWinogradsGradients(t *testing.T) {
	for _, p := range []device.Conv{convOf(9, 16, 64, 128, 3, 1), convOf(3, 7, 192, 64, 3, 1)} {
		forward, byInput, byWeights := convRules(p)
		checkBF16(t, p, forward, false, 0)
		checkBF16(t, p, byInput, false, 0.02)
		checkBF16(t, p, byWeights, false, 0.02)
	}
}

func TestBF16NeedsItsKernels(t *testing.T) {
	for _, set := range simd.Sets() {
		c := New(set, 1)
		if c.SetPrecision(device.BF16) != (set.BF16 != nil) || c.SetPrecision(device.TF32) {
			t.Errorf("%s takes a precision that it has no kernels for, or refuses one that it has", set.Name)
		}
		c.Close()
	}
}
