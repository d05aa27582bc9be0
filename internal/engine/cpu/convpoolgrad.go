package cpu

import (
	"math"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

// chosen is one image's gradient by a convolution's output, of which pooling and ReLU leave about
// an eighth. It is a sparse matrix with a row for each channel.
//
// The input is copied into strips, one under each column of the output, whose lines are padded to
// whole vectors. A patch is then a run of consecutive lines, and index holds the first of them.
type chosen struct {
	device.Conv
	run, padded int // floats in a strip's line

	start, index []int32
	weight       []float32
}

// ConvPoolGrad implements device.Shortcuts.
func (c *CPU) ConvPoolGrad(dx, dw, dy, choice, x, weights device.Buffer, p device.Conv) {
	run, out := span(p, 1), p.Out.Channels
	padded := roundUp(run, line)
	size, imageSize := pooledSize(p.Out), p.In.Len()/p.In.Images

	byTap := c.weightsByTap(floats(weights), p)
	patches, sums := c.arena.alloc(out*p.Size*padded), c.arena.alloc(out*p.Size*padded)
	defer c.arena.free(byTap, patches, sums)
	clear(patches.data)
	c.k.CopyRows(patches.data, byTap.data, out*p.Size, run, padded, run)

	const imagesInTask = 4
	all := windows(p)
	c.sum(sums.data, false, p.In.Images, imagesInTask, func(w *worker, sum []float32, lo, hi int) {
		g := chosen{
			Conv:   p,
			run:    run,
			padded: padded,
			start:  asInts(w.floats(slotSecond, out+1)),
			index:  asInts(w.floats(slotThird, size)),
			weight: w.floats(slotFourth, size),
		}
		for i := lo; i < hi; i++ {
			g.list(row(floats(dy), i, size), row(floats(choice), i, size), all)
			if dw != nil {
				g.addWeightGrad(w, sum, floats(x)[i*imageSize:])
			}
			if dx != nil {
				g.inputGrad(w, row(floats(dx), i, imageSize), patches.data)
			}
		}
	})
	if dw != nil {
		c.k.CopyRows(byTap.data, sums.data, out*p.Size, run, run, padded)
		c.transposeEach(floats(dw), byTap.data, p.Size*p.Size, p.In.Channels)
	}
}

// window is a window of the pooling: its place in a pooled image, and its first pixel's patch.
type window struct{ at, patch int32 }

// windows lists them column by column, as the strips lie.
func windows(p device.Conv) []window {
	down, across := p.Out.Height/2, p.Out.Width/2
	all := make([]window, 0, down*across)
	for left := range across {
		for top := range down {
			all = append(all, window{
				at:    int32((top*across + left) * p.Out.Channels),
				patch: int32(2 * (left*p.In.Height + top*p.Stride)),
			})
		}
	}
	return all
}

// list finds the entries that are not zero.
func (g *chosen) list(dy, choice []float32, all []window) {
	strip, stride := int32(g.In.Height), int32(g.Stride)
	corners := [4]int32{0, strip, stride, strip + stride}
	n := 0
	g.start[0] = 0
	for o := range g.Out.Channels {
		n += listChannel(g.index[n:], g.weight[n:], dy[o:], choice[o:], all, &corners)
		g.start[o+1] = int32(n)
	}
}

// listChannel returns its number of entries. Inlined, it would run out of registers.
//
//go:noinline
func listChannel(index []int32, weight, dy, choice []float32, all []window, corners *[4]int32) int {
	weight, choice = weight[:len(index)], choice[:len(dy)]
	n := 0
	for _, w := range all {
		d := dy[w.at]
		index[n] = w.patch + corners[int(choice[w.at])&3]
		weight[n] = d
		// The count grows unless the value is ±0. A branch on that could not be predicted.
		n += int((math.Float32bits(d)&math.MaxInt32 + math.MaxInt32) >> 31)
	}
	return n
}

// strips returns room for the strips that the windows cover, and the size of one.
func (g *chosen) strips(w *worker) (strips []float32, count, size int) {
	count, size = g.Out.Width&^1, g.In.Height*g.padded
	return w.floats(slotFirst, count*size), count, size
}

// addWeightGrad adds each entry times its patch to its channel's sum. x starts with the image.
func (g *chosen) addWeightGrad(w *worker, sum, x []float32) {
	strips, count, size := g.strips(w)
	inLine, patch := g.In.Width*g.In.Channels, g.Size*g.padded
	for left := range count {
		// Whole vectors are faster to copy. What they add goes to the padding of the sums.
		from := x[left*g.Stride*g.In.Channels:]
		cols := min(g.padded, len(from)-(g.In.Height-1)*inLine)
		w.k.CopyRows(strips[left*size:], from, g.In.Height, cols, g.padded, inLine)
	}
	w.rows = simd.Rows{
		Dst: sum, Src: strips, Weight: g.weight, Start: g.start, Index: g.index,
		Cols: patch, DstStride: patch, SrcStride: g.padded, WeightStride: 1, Add: true,
	}
	w.k.Gather(&w.rows)
	w.multiplications += int(g.start[g.Out.Channels]) * g.Size * g.run
}

// inputGrad adds each entry times its channel's weights to its patch, and folds the strips into dx.
func (g *chosen) inputGrad(w *worker, dx, weights []float32) {
	strips, count, size := g.strips(w)
	clear(strips)
	patch := g.Size * g.padded
	w.rows = simd.Rows{
		Dst: strips, Src: weights, Weight: g.weight, Start: g.start, Index: g.index,
		Cols: patch, DstStride: g.padded, SrcStride: patch, WeightStride: 1,
	}
	w.k.Scatter(&w.rows)
	clear(dx)
	for left := range count {
		to := dx[left*g.Stride*g.In.Channels:]
		w.k.AddRows(to, strips[left*size:], g.In.Height, g.run, g.In.Width*g.In.Channels, g.padded)
	}
	w.multiplications += int(g.start[g.Out.Channels]) * g.Size * g.run
}
