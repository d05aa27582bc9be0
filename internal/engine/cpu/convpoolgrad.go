package cpu

import (
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

// chosen is one image's gradient by a convolution's output, of which pooling and ReLU leave about
// an eighth. It is a sparse matrix with a row for each channel.
// An entry's column is the input's pixel at which its patch starts.
type chosen struct {
	device.Conv
	run, padded int // floats in a patch's line, and rounded up to whole vectors

	windows []int32 // as windowPixels gives them
	corners *simd.Corners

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
	windows, right, down := windowPixels(p), int32(p.Stride), int32(p.Stride*p.In.Width)
	corners := &simd.Corners{0, right, down, down + right}
	c.sum(sums.data, false, p.In.Images, imagesInTask, func(w *worker, sum []float32, lo, hi int) {
		g := chosen{
			Conv: p, run: run, padded: padded, windows: windows, corners: corners,
			start:  asInts(w.floats(slotSecond, out+1)),
			index:  asInts(w.floats(slotThird, out*len(windows))),
			weight: w.floats(slotFourth, out*len(windows)),
		}
		for i := lo; i < hi; i++ {
			g.list(w, floats(dy)[i*size:], floats(choice)[i*size:])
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

// windowPixels returns, for each window of the pooling, the input's pixel at which its patches start.
// Zeros fill the list up to whole vectors.
func windowPixels(p device.Conv) []int32 {
	down, across := p.Out.Height/2, p.Out.Width/2
	pixels := make([]int32, roundUp(down*across, square))
	for i := range down * across {
		pixels[i] = int32(2 * p.Stride * (i/across*p.In.Width + i%across))
	}
	return pixels
}

// list finds the entries that are not zero. dy and choice start with the image.
func (g *chosen) list(w *worker, dy, choice []float32) {
	out, plane := g.Out.Channels, len(g.windows)
	windows, planes := pooledSize(g.Out)/out, max(out, square)
	byChannel := func(slot int, x []float32) []float32 {
		dst := w.floats(slot, planes*plane)
		w.k.Transpose(dst, w.padded(slotFirst, x, windows*out+square), windows, planes, plane, out)
		return dst
	}
	// No product runs meanwhile.
	dy, choice = byChannel(slotPackedA, dy), byChannel(slotPackedB, choice)
	n := 0
	g.start[0] = 0
	for o := range out {
		d := row(dy, o, plane)
		clear(d[windows:])
		n += w.k.ListChosen(d, row(choice, o, plane), g.weight[n:], g.index[n:], g.windows, g.corners)
		g.start[o+1] = int32(n)
	}
}

// addWeightGrad adds each entry times its patch to its channel's sum. x starts with the image.
func (g *chosen) addWeightGrad(w *worker, sum, x []float32) {
	// Whole vectors are faster to read. What they add goes to the padding of the sums.
	inLine, patch := g.In.Width*g.In.Channels, g.Size*g.padded
	x = w.padded(slotFirst, x, g.In.Height*inLine+g.padded)
	w.rows = simd.Rows{
		Dst: sum, Src: x, Weight: g.weight, Start: g.start, Index: g.index,
		Cols: g.padded, DstStride: patch, SrcStride: g.In.Channels, WeightStride: 1,
	}
	w.k.GatherLines(&w.rows, g.Size, inLine)
	w.multiplications += int(g.start[g.Out.Channels]) * g.Size * g.run
}

// inputGrad adds each entry times its channel's weights to its patch. A load waits long for a store
// that it overlaps in part, so each pixel first has a patch's line of its own.
func (g *chosen) inputGrad(w *worker, dx, weights []float32) {
	apart, inLine := g.In.Width*g.padded, g.In.Width*g.In.Channels
	lines := w.zeros(slotFirst, g.In.Height*apart)
	w.rows = simd.Rows{
		Dst: lines, Src: weights, Weight: g.weight, Start: g.start, Index: g.index,
		Cols: g.padded, DstStride: g.padded, SrcStride: g.Size * g.padded, WeightStride: 1,
	}
	w.k.ScatterLines(&w.rows, g.Size, apart)
	clear(dx)
	for left := 0; left < g.Out.Width*g.Stride; left += g.Stride {
		w.k.AddRows(dx[left*g.In.Channels:], lines[left*g.padded:], g.In.Height, g.run, inLine, apart)
	}
	w.multiplications += int(g.start[g.Out.Channels]) * g.Size * g.run
}
