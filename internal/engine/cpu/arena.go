package cpu

import (
	"slices"
	"unsafe"

	"github.com/curbench-go/curbench/internal/engine/headroom"
)

const (
	line       = 16 // floats in a cache line
	pageFloats = 1024
	slabFloats = 8 << 20 // the least that is taken from Go's heap at once
	// Go clears all of a slab if some of its pages were used before. A small net is spared that.
	firstSlabFloats = 2 << 20
)

// buffer is a piece of a slab. It serves as device.Buffer and as device.Indices.
type buffer struct {
	data []float32
	extent
}

func (b *buffer) Len() int { return len(b.data) }

func (b *buffer) ints() []int32 { return asInts(b.data) }

func asInts(memory []float32) []int32 {
	return unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory))
}

type extent struct{ slab, offset, size int }

// arena hands out memory by best fit and joins what comes back to its free neighbours. Batches of
// graphs and text differ in size at each step, which free lists by size would answer by growing.
type arena struct {
	slabs      [][]float32
	gaps       []extent // by slab, then offset
	live, peak int64    // bytes
}

// alloc returns n floats.
func (a *arena) alloc(n int) *buffer {
	size := roundUp(max(n, 1), line)
	best := -1
	for i, gap := range a.gaps {
		if gap.size >= size && (best < 0 || gap.size < a.gaps[best].size) {
			best = i
		}
	}
	if best < 0 {
		// Slabs grow with the arena, which keeps the share lost at their ends small. Pages that are
		// never touched cost nothing.
		total := max(size, slabFloats, int(a.peak/8))
		if len(a.slabs) == 0 {
			total = max(size, firstSlabFloats)
		}
		slab := onPage(headroom.Floats(size+pageFloats, total+pageFloats, a.live))
		preferHugePages(slab)
		best = len(a.gaps)
		a.gaps = append(a.gaps, extent{len(a.slabs), 0, len(slab)})
		a.slabs = append(a.slabs, slab)
	}
	gap := &a.gaps[best]
	b := &buffer{a.slabs[gap.slab][gap.offset:][:n:n], extent{gap.slab, gap.offset, size}}
	gap.offset += size
	gap.size -= size
	if gap.size == 0 {
		a.gaps = slices.Delete(a.gaps, best, best+1)
	}
	a.live += 4 * int64(size)
	a.peak = max(a.peak, a.live)
	return b
}

func (a *arena) free(buffers ...*buffer) {
	for _, b := range buffers {
		a.release(b)
	}
}

func (a *arena) release(b *buffer) {
	if b.data == nil {
		panic("cpu: a buffer was freed twice")
	}
	b.data = nil
	a.live -= 4 * int64(b.size)
	at, _ := slices.BinarySearchFunc(a.gaps, b.extent, func(x, y extent) int {
		if x.slab != y.slab {
			return x.slab - y.slab
		}
		return x.offset - y.offset
	})
	a.gaps = slices.Insert(a.gaps, at, b.extent)
	a.join(at + 1)
	a.join(at)
}

// join merges gap i into the one before it, if they touch.
func (a *arena) join(i int) {
	if i == 0 || i == len(a.gaps) {
		return
	}
	if before, gap := &a.gaps[i-1], a.gaps[i]; before.slab == gap.slab && before.offset+before.size == gap.offset {
		before.size += gap.size
		a.gaps = slices.Delete(a.gaps, i, i+1)
	}
}

// aligned returns n floats that start on a page.
func aligned(n int) []float32 { return onPage(make([]float32, n+pageFloats)) }

// onPage returns all but a page of memory, from the start of a page on.
func onPage(memory []float32) []float32 {
	skip := -uintptr(unsafe.Pointer(&memory[0])) / 4 % pageFloats
	return memory[skip:][:len(memory)-pageFloats]
}
