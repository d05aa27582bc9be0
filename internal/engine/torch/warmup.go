package torch

import "github.com/curbench-go/curbench/internal/engine/device"

// warmUp pays for what a GPU does at the first use of a kernel, so that no run is charged for it:
// cuBLAS and cuDNN start and take their workspaces, and ATen's code is loaded. What is allocated
// after that is the overhead that Usage leaves out.
func (d *Device) warmUp() {
	if d.gpu < 0 {
		return
	}
	const side = 64
	var buffers []device.Buffer
	ones := func(n int) device.Buffer {
		b := d.Alloc(n)
		d.Fill(b, 1)
		buffers = append(buffers, b)
		return b
	}
	x, y := ones(side*side), ones(side*side)
	row, gamma, beta := ones(side), ones(side), ones(side)

	for _, bias := range []device.Buffer{nil, row} {
		p := device.MatMul{M: side, N: side, K: side, Bias: bias}
		d.MatMul(y, x, x, p)
		p.TransB = true
		d.MatMul(y, x, x, p)
		p.ReLU = true
		d.MatMul(y, x, x, p)
	}
	d.MatMul(y, x, x, device.MatMul{M: side, N: side, K: side, TransA: true, Add: true})

	images := device.Grid{Images: 1, Height: 8, Width: 8, Channels: side}
	convolution := device.Conv{In: images, Out: images, Size: 3, Stride: 1, Pad: 1}
	filters := ones(side * side * 9)
	d.Conv(y, x, filters, nil, convolution, false, false)
	d.ConvGrad(y, ones(filters.Len()), x, x, filters, convolution)

	for _, over := range []device.Axis{device.Columns, device.Rows} {
		s := device.Spread{Over: over, Rows: side, Cols: side}
		d.Add(y, x, row, s, true)
		d.Mul(y, x, row, s)
		d.Reduce(row, x, x, s)
		n := device.Norm{Over: over, Cols: side, Eps: 1, Mean: ones(side), InvStd: ones(side)}
		d.Normalize(y, x, gamma, beta, n, nil, false)
		d.NormalizeGrad(y, gamma, beta, y, x, gamma, n)
	}
	for f := device.ReLU; f <= device.Log; f++ {
		d.Activate(y, x, f)
		d.ActivateGrad(y, y, x, f)
	}
	d.Scale(y, x, 2, 1)
	d.Power(y, x, 0.7)
	d.InvStd(y, x, 1)
	d.LogSoftmax(y, x, side)
	d.Copy(device.Block{Buffer: y, Stride: side}, device.Block{Buffer: x}, 2, 2, false)
	d.Clip([]device.Buffer{y}, 1)
	slot := device.AdamSlot{Value: x, Gradient: y, Mean: ones(x.Len()), Square: ones(x.Len()), Step: 1}
	d.Adam([]device.AdamSlot{slot}, device.Adam{Rate: 1, Eps: 1, Decay: 1})

	values := make([]float32, side)
	d.Write(row, values)
	d.Read(values, row)
	for _, b := range buffers {
		d.Free(b)
	}
	d.overhead = d.ask("allocated_bytes") - d.live - d.store.bytes()
	d.ResetPeak()
}
