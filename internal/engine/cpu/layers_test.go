package cpu

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

func normal(c *CPU, n int) device.Buffer {
	x, stream := c.arena.alloc(n), rand.New(rand.NewPCG(uint64(n), 0))
	for i := range x.data {
		x.data[i] = float32(stream.NormFloat64())
	}
	return x
}

func convOf(images, side, in, out, size, stride int) device.Conv {
	after := ceilDiv(side, stride)
	return device.Conv{
		In:   device.Grid{Images: images, Height: side, Width: side, Channels: in},
		Out:  device.Grid{Images: images, Height: after, Width: after, Channels: out},
		Size: size, Stride: stride, Pad: size / 2,
	}
}

// benchmarkPrecisions times one thread in each precision that the processor has.
func benchmarkPrecisions(b *testing.B, c *CPU, name string, multiplications int, body func()) {
	for precision, label := range []string{device.FP32: "fp32", device.BF16: "bf16"} {
		if !c.SetPrecision(device.Precision(precision)) {
			continue
		}
		b.Run(name+"/"+label, func(b *testing.B) {
			for b.Loop() {
				body()
			}
			b.ReportMetric(2*float64(multiplications*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOPS")
		})
	}
}

func oneThread(b *testing.B) *CPU {
	kernels, err := simd.Choose()
	if err != nil {
		b.Fatal(err)
	}
	c := New(kernels, 1)
	b.Cleanup(c.Close)
	return c
}

// BenchmarkResNetLayers counts the multiplications of a direct convolution.
func BenchmarkResNetLayers(b *testing.B) {
	c := oneThread(b)
	for _, l := range [][4]int{
		{32, 64, 64, 1}, {16, 128, 128, 1}, {8, 256, 256, 1}, {4, 512, 512, 1},
		{32, 64, 128, 2}, {16, 128, 256, 2}, {8, 256, 512, 2},
	} {
		p := convOf(50, l[0], l[1], l[2], 3, l[3])
		x, y, w := normal(c, p.In.Len()), normal(c, p.Out.Len()), normal(c, 9*l[1]*l[2])
		dx, dw, count := c.Alloc(x.Len()), c.Alloc(w.Len()), p.Out.Len()*9*l[1]
		benchmarkPrecisions(b, c, fmt.Sprint(l, "/y"), count, func() { c.Conv(y, x, w, nil, p, false, false) })
		benchmarkPrecisions(b, c, fmt.Sprint(l, "/dx"), count, func() { c.ConvGrad(dx, nil, y, x, w, p) })
		benchmarkPrecisions(b, c, fmt.Sprint(l, "/dw"), count, func() { c.ConvGrad(nil, dw, y, x, w, p) })
	}
}

func BenchmarkDenseLayers(b *testing.B) {
	c := oneThread(b)
	for _, l := range [][3]int{
		{50, 256, 256}, {900, 384, 1536}, {3250, 512, 512}, {3500, 256, 512}, {1000, 3072, 768},
	} {
		rows, in, out := l[0], l[1], l[2]
		x, y, w := normal(c, rows*in), normal(c, rows*out), normal(c, in*out)
		dx, dw, count := c.Alloc(x.Len()), c.Alloc(w.Len()), rows*in*out
		benchmarkPrecisions(b, c, fmt.Sprint(l, "/y"), count, func() {
			c.MatMul(y, x, w, device.MatMul{M: rows, N: out, K: in, TransB: true})
		})
		benchmarkPrecisions(b, c, fmt.Sprint(l, "/dx"), count, func() {
			c.MatMul(dx, y, w, device.MatMul{M: rows, N: in, K: out})
		})
		benchmarkPrecisions(b, c, fmt.Sprint(l, "/dw"), count, func() {
			c.MatMul(dw, y, x, device.MatMul{M: out, N: in, K: rows, TransA: true})
		})
	}
}
