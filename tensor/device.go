package tensor

import (
	"github.com/curbench-go/curbench/internal/engine/device"
)

// Device holds tensors and computes on them. It serves one goroutine at a time.
type Device struct {
	k      device.Device
	notice string
	unused lists
}

// Name returns the name that opens this device.
func (d *Device) Name() string { return d.k.Name() }

// String describes the hardware.
func (d *Device) String() string { return d.k.Name() + " (" + d.k.Describe() + ")" }

// Memory returns the bytes that tensors take now, and the most that they took since ResetPeak.
func (d *Device) Memory() (live, peak int64) { return d.k.Usage() }

// ResetPeak starts a new measurement of the peak memory.
func (d *Device) ResetPeak() { d.k.ResetPeak() }

// Share calls body on ranges that cover n pieces of work, on as many threads as the device was opened with.
// body must not use the device.
func (d *Device) Share(n int, body func(lo, hi int)) {
	if threads, ok := d.k.(interface{ Share(int, func(int, int)) }); ok {
		threads.Share(n, body)
	} else {
		body(0, n)
	}
}

// Close releases the device. Its tensors may not be used afterwards.
func (d *Device) Close() { d.k.Close() }

// Zeros returns a tensor that lives until its Free. No gradient is taken for it.
func (d *Device) Zeros(shape ...int) *Tensor {
	x := newTensor(d.k, shape)
	d.k.Fill(x.buffer, 0)
	return x
}

// Parameter is Zeros for a tensor that is learned.
func (d *Device) Parameter(shape ...int) *Tensor {
	x := d.Zeros(shape...)
	x.learns, x.leaf = true, true
	return x
}
