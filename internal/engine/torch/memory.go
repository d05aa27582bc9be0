package torch

import (
	"encoding/binary"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/curbench-go/curbench/internal/engine/device"
)

// buffer names a slot of the shim.
type buffer struct{ slot, size int }

func (b *buffer) Len() int { return b.size }

// indices stay on the host until a kernel takes them along.
type indices []int32

func (i indices) Len() int { return len(i) }

type buffers struct {
	slots      int
	vacant     []int // in order, so that each step takes the same slots
	live, peak int64
	shared     atomic.Bool // another device has been open on the same GPU

	// The allocator counts the libraries' workspaces and the store too. Its peak starts anew when
	// the store changes, and earlierPeak is the one before that.
	overhead, earlierPeak int64
	store                 imageStore
}

// Alloc implements device.Memory.
func (d *Device) Alloc(n int) device.Buffer { return d.alloc(n) }

func (b *buffers) alloc(n int) *buffer {
	b.live += 4 * int64(n)
	b.peak = max(b.peak, b.live)
	return &buffer{slot: b.newSlot(), size: n}
}

func (b *buffers) newSlot() int {
	if len(b.vacant) == 0 {
		b.slots++
		return b.slots
	}
	slot := b.vacant[0]
	b.vacant = slices.Delete(b.vacant, 0, 1)
	return slot
}

// NewIndices implements device.Memory.
func (*Device) NewIndices(values []int32) device.Indices { return indices(slices.Clone(values)) }

// Free implements device.Memory. It works after a failure too, when deferred calls clean up.
func (d *Device) Free(allocation any) {
	switch a := allocation.(type) {
	case *sparse:
		d.freeSparse(a)
	case *buffer:
		d.release(a)
		d.live -= 4 * int64(a.size)
	}
}

func (d *Device) release(b *buffer) {
	d.write("release", b)
	place, _ := slices.BinarySearch(d.vacant, b.slot)
	d.vacant = slices.Insert(d.vacant, place, b.slot)
	b.slot = 0
}

// Usage implements device.Memory. The peak is that of the GPU's allocator, as of the last batch,
// without the libraries' workspaces and the kept images. On the CPU and on a shared GPU it is that
// of this device's buffers, without the kernels' temporaries.
func (d *Device) Usage() (live, peak int64) {
	if d.gpu < 0 || d.shared.Load() {
		return d.live, d.peak
	}
	allocated := d.thread.peak.Load() - d.overhead - d.store.bytes()
	return d.live, max(d.live, d.earlierPeak, allocated)
}

// ResetPeak implements device.Memory.
func (d *Device) ResetPeak() {
	d.peak = d.live
	d.earlierPeak = 0
	d.call("reset_peak")
	d.wait()
}

// Read implements device.Memory.
func (d *Device) Read(dst []float32, src device.Buffer) {
	d.receive("download", unsafe.Pointer(&dst[0]), len(dst), src)
}

// ask waits for a kernel whose answer is a number.
func (d *Device) ask(kernel string) int64 {
	answer := new(int64)
	d.receive(kernel, unsafe.Pointer(answer))
	return *answer
}

// receive waits for a kernel that writes to an address, which is its first argument.
func (d *Device) receive(kernel string, address unsafe.Pointer, arguments ...any) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(address)
	d.write(kernel, uint64(uintptr(address)), arguments)
	d.wait()
}

// Write implements device.Memory.
func (d *Device) Write(dst device.Buffer, src []float32) { d.call("upload", dst, src) }

// Fill implements device.Memory.
func (d *Device) Fill(dst device.Buffer, value float32) { d.call("fill", dst, value) }

// Copy implements device.Memory.
func (d *Device) Copy(dst, src device.Block, rows, cols int, add bool) {
	if rows == 1 && src.Offset == 0 && dst.Offset > 0 && !add { // as a step's losses go into the epoch's
		place := binary.NativeEndian.AppendUint64(nil, uint64(dst.Offset))
		d.call("copy_at", dst.Buffer, place, src.Buffer, cols)
		return
	}
	d.call("copy", dst.Buffer, dst.Offset, dst.Stride, src.Buffer, src.Offset, src.Stride, rows, cols, add)
}
