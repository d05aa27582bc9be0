// Package cpu implements the device interface on the processor's vector units and threads.
//
// Results do not depend on the number of threads: work is either split so that each output has one
// writer, or summed in chunks whose sizes depend on the shapes alone.
package cpu

import (
	"fmt"
	"runtime"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

// CPU is the default device.
type CPU struct {
	k     *simd.Set
	pool  *pool
	arena arena
	bf16  bool
}

var _ device.Device = (*CPU)(nil)

// New starts a device with the given kernels and number of threads.
func New(kernels *simd.Set, threads int) *CPU {
	return &CPU{k: kernels, pool: newPool(kernels, threads)}
}

// Name implements device.Device.
func (*CPU) Name() string { return "cpu" }

// SetPrecision implements device.Device.
func (c *CPU) SetPrecision(p device.Precision) bool {
	has := p == device.FP32 || p == device.BF16 && c.k.BF16 != nil
	if has {
		c.bf16 = p == device.BF16
	}
	return has
}

// Describe implements device.Device.
func (c *CPU) Describe() string {
	threads := "1 thread"
	if n := c.threads(); n > 1 {
		threads = fmt.Sprint(n, " threads")
	}
	return fmt.Sprintf("%s, %s kernels, %s", runtime.GOARCH, c.k.Name, threads)
}

// Close stops the workers.
func (c *CPU) Close() {
	c.reportMultiplications()
	c.pool.close()
}

func (c *CPU) threads() int { return len(c.pool.workers) }

// grain is the number of floats that is worth handing to another thread.
const grain = 8192

// isSmall reports whether so many floats are left to one thread.
func isSmall(floats int) bool { return floats < 2*grain }

// each calls body on ranges that cover n items of about size floats each. The ranges depend on the
// thread count, so body must give each item a result of its own.
func (c *CPU) each(n, size int, body func(w *worker, lo, hi int)) {
	if isSmall(n * size) {
		c.pool.alone(func(w *worker) { body(w, 0, n) })
		return
	}
	tasks := max(1, min(n, n*size/grain, 4*c.threads()))
	if tasks > c.threads() {
		tasks -= tasks % c.threads()
	}
	c.pool.run(tasks, func(w *worker, task int) { body(w, n*task/tasks, n*(task+1)/tasks) })
}

// Share lends the threads to work on the host.
func (c *CPU) Share(n int, body func(lo, hi int)) {
	c.each(n, grain, func(_ *worker, lo, hi int) { body(lo, hi) })
}

// elements is each for n floats, in ranges that start on cache lines.
func (c *CPU) elements(n int, body func(lo, hi int)) {
	if isSmall(n) {
		c.pool.alone(func(*worker) { body(0, n) })
		return
	}
	c.each(ceilDiv(n, line), line, func(_ *worker, lo, hi int) { body(lo*line, min(hi*line, n)) })
}

// sum sets dst to the sum of what body adds up for each range of n items. The ranges hold at least
// chunk items, and neither they nor the order of the sum depend on the thread count.
func (c *CPU) sum(dst []float32, add bool, n, chunk int, body func(w *worker, partial []float32, lo, hi int)) {
	const mostFloats = 1 << 20 // of partial sums, so that they stay in the cache
	stride := roundUp(len(dst), line)
	parts := max(1, min(n/max(chunk, 1), 64, mostFloats/stride))
	if parts > 2 {
		parts &^= 1
	}
	partials := c.arena.alloc(parts * stride)
	defer c.arena.free(partials)
	c.pool.run(parts, func(w *worker, part int) {
		partial := partials.data[part*stride:][:len(dst)]
		clear(partial)
		body(w, partial, n*part/parts, n*(part+1)/parts)
	})
	c.each(ceilDiv(len(dst), line), line*parts, func(_ *worker, lo, hi int) {
		total := dst[lo*line : min(hi*line, len(dst))]
		if !add {
			clear(total)
		}
		for part := range parts {
			c.k.Axpby(total, total, partials.data[part*stride+lo*line:], 1, 1)
		}
	})
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
func roundUp(a, b int) int { return ceilDiv(a, b) * b }
