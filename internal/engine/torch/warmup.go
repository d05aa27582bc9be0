package torch

import "github.com/curbench-go/curbench/internal/engine/device"

// warmUp pays for what a GPU does at the first use of a kernel, so that no run is charged for it:
// cuBLAS and cuDNN start and take their workspaces, and ATen's code is loaded. What is allocated
// after that is the overhead that Usage leaves out.
func (d *Device) warmUp() {
	if d.gpu < 0 {
		return
	}
	const side = 512 // large enough for cuBLAS to be given the products
	var buffers []device.Buffer
	ones := func(n int) device.Buffer {
		b := d.Alloc(n)
		d.Fill(b, 1)
		buffers = append(buffers, b)
		return b
	}
	x, y := ones(side*side), ones(side*side)
	row := ones(side)

	for _, bias := range []device.Buffer{nil, row} {
		p := device.MatMul{M: side, N: side, K: side, Bias: bias}
		d.MatMul(y, x, x, p)
		p.TransB = true
		d.MatMul(y, x, x, p)
	}
	d.MatMul(y, x, x, device.MatMul{M: side, N: side, K: side, TransA: true, Add: true})

	const channels = 64
	images := device.Grid{Images: side / channels, Height: 32, Width: 16, Channels: channels}
	convolution := device.Conv{In: images, Out: images, Size: 3, Stride: 1, Pad: 1}
	filters := ones(channels * channels * 9)
	d.Conv(y, x, filters, nil, convolution, false, false)
	d.ConvGrad(y, ones(filters.Len()), x, x, filters, convolution)

	d.Power(y, x, 0.7)
	d.LogSoftmax(y, x, side)
	d.Clip([]device.Buffer{y}, 1)

	values := make([]float32, side)
	d.Write(row, values)
	d.Read(values, row)
	for _, b := range buffers {
		d.Free(b)
	}
	d.overhead = d.ask("allocated_bytes") - d.live - d.store.bytes()
	d.ResetPeak()
}
