package simd

import "golang.org/x/sys/cpu"

func native() (sets []*Set) {
	x86 := &cpu.X86
	if !x86.HasAVX2 || !x86.HasFMA {
		return nil
	}
	if x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512VL && x86.HasBMI2 {
		sets = append(sets, complete(setAVX512, 16, gathersAVX512, nativeProducts(16, productsAVX512)))
	}
	return append(sets, complete(setAVX2, 8, gathersAVX2, nativeProducts(8, productsAVX2)))
}

// gatherShapes holds a kernel for each number of vectors, less one, with a whole and a partial last one.
type gatherShapes = [][2]func(r *Rows, column, tail int)

func complete(set Set, lanes int, gathers gatherShapes, products Products) *Set {
	set.Products = products
	set.Gather = func(r *Rows) {
		widest := lanes * len(gathers)
		for column := 0; column < r.Cols; column += widest {
			cols := min(widest, r.Cols-column)
			tail := cols & (lanes - 1)
			gathers[(cols-1)/lanes][min(tail, 1)](r, column, tail)
		}
	}
	return &set
}

// FlushDenormals makes the current thread treat denormal floats as zero, which many processors
// otherwise handle a hundred times slower. It returns the mode to give to Restore.
func FlushDenormals() uint32 {
	const flushToZero, denormalsAreZero = 1 << 15, 1 << 6
	mode := floatMode()
	setFloatMode(mode | flushToZero | denormalsAreZero)
	return mode
}

// Restore undoes FlushDenormals.
func Restore(mode uint32) { setFloatMode(mode) }

// Pause tells the processor that the thread is waiting in a loop.
func Pause() { pause() }
