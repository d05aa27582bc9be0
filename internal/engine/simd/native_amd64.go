package simd

import "golang.org/x/sys/cpu"

func native() (sets []*Set) {
	x86 := &cpu.X86
	if !x86.HasAVX2 || !x86.HasFMA {
		return nil
	}
	avx2 := complete(setAVX2, gathersAVX2, nativeProducts(8, productsAVX2))
	if x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512VL && x86.HasBMI2 {
		wide := complete(setAVX512, gathersAVX512, nativeProducts(16, productsAVX512))
		// A segment's row has a value for each head, which fills no more than half a wide vector.
		wide.LessMax, wide.LessDot, wide.OverSum = avx2.LessMax, avx2.LessDot, avx2.OverSum
		sets = append(sets, wide)
	}
	return append(sets, avx2)
}

// sparseShapes holds a kernel for each number of vectors, less one, with a whole and a partial last one.
type sparseShapes = [][2]func(r *Rows, column, tail int)

// sparseKernels holds the sparse products of one instruction set.
type sparseKernels struct {
	lanes             int
	gathers, scatters sparseShapes
	// heads is the widest gather, with a weight for every headCols columns.
	heads func(r *Rows, column, head int)
	// These take lineFloats of each of patchLines lines.
	gatherLines, scatterLines func(r *Rows, column, apart int)
}

func (k *sparseKernels) cover(r *Rows, shapes sparseShapes) {
	widest := k.lanes * len(shapes)
	for column := 0; column < r.Cols; column += widest {
		cols := min(widest, r.Cols-column)
		tail := cols & (k.lanes - 1)
		shapes[(cols-1)/k.lanes][min(tail, 1)](r, column, tail)
	}
}

func complete(set Set, sparse sparseKernels, products Products) *Set {
	set.Products = products
	set.ListChosen = listChosen
	// Half a vector cannot be read back from a masked store until that has reached the cache.
	fitting := func(r *Rows) *sparseKernels {
		if r.Cols <= gathersAVX2.lanes {
			return &gathersAVX2
		}
		return &sparse
	}
	set.Gather = func(r *Rows) { fitting(r).cover(r, fitting(r).gathers) }
	set.Scatter = func(r *Rows) { fitting(r).cover(r, fitting(r).scatters) }
	set.GatherHeads = func(r *Rows, heads int) {
		widest := sparse.lanes * len(sparse.gathers)
		if r.Cols != heads*headCols || r.Cols%widest != 0 {
			byHeads(set.Gather, r, heads)
			return
		}
		for column := 0; column < r.Cols; column += widest {
			sparse.heads(r, column, column/headCols)
		}
	}
	set.GatherLines = byLineFloats(sparse.gatherLines, gatherByLines(set.Gather))
	set.ScatterLines = byLineFloats(sparse.scatterLines, scatterByLines(set.Scatter))
	return &set
}

// byLineFloats covers the columns with a kernel, and leaves the shapes that it lacks to general.
func byLineFloats(kernel func(r *Rows, column, apart int), general Lines) Lines {
	return func(r *Rows, lines, apart int) {
		if lines != patchLines || r.Cols%lineFloats != 0 {
			general(r, lines, apart)
			return
		}
		for column := 0; column < r.Cols; column += lineFloats {
			kernel(r, column, apart)
		}
	}
}

// patchLines is the number of lines for which there are kernels of their own: that of LeNet.
const patchLines = 5

// lineFloats is how many floats of each line those kernels take at once.
const lineFloats = 16

// headCols is the width of a head for which there are kernels of its own: that of GAT.
const headCols = 32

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
