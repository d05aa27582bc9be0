package cpu

import (
	"slices"
	"sync"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

// Winograd's F(4×4, 3×3) (Lavin and Gray, 2016) gets a tile of 4×4 outputs from 36 products in place of 144:
//
//	y = Aᵀ[(G w Gᵀ) ⊙ (Bᵀ x B)]A
//
// Over all channels and tiles, each of the 36 points is one matrix product.
//
// The transforms magnify the rounding of those products' inputs. So in bf16 only the gradients are rounded.
const (
	tileSide = 4
	points   = 6 // along a side
	taps     = 3 * 3
	// channelGroup is a multiple of every instruction set's panel.
	channelGroup = 64
	blockTiles   = 128
)

// transforms holds Bᵀ · B, G, and G ⊗ G, the last also for a kernel that is turned around.
var transforms = newTransforms()

type winogradTransforms struct {
	in             simd.Transform
	g              [points][3]float32
	kernel, turned matrix
}

func newTransforms() winogradTransforms {
	t := winogradTransforms{in: simd.OfInput}
	at := []float64{0, 0.75, -0.75, 1.5, -1.5} // as in simd.Transform
	var g [points][3]float64
	for i, point := range at {
		value := 1.0
		for j, other := range at {
			if j != i {
				value *= point - other
			}
		}
		g[i] = [3]float64{1 / value, point / value, point * point / value}
	}
	g[points-1][2] = 1
	for i, row := range g {
		t.g[i] = [3]float32{float32(row[0]), float32(row[1]), float32(row[2])}
	}
	t.kernel = rowMajor(make([]float32, points*points*taps), taps)
	t.turned = rowMajor(make([]float32, points*points*taps), taps)
	for point := range points * points {
		for tap := range taps {
			value := float32(g[point/points][tap/3] * g[point%points][tap%3])
			t.kernel.data[point*taps+tap], t.turned.data[point*taps+taps-1-tap] = value, value
		}
	}
	return t
}

func (c *CPU) suitsWinograd(p device.Conv) bool {
	return p.Size == 3 && p.Stride == 1 && p.Pad == 1 && min(p.In.Height, p.In.Width) >= tileSide &&
		p.In.Channels%channelGroup == 0 && p.Out.Channels%channelGroup == 0
}

// tiling cuts a batch into blocks of images, whose size depends on the shapes alone. A round has a block for
// each thread, and its transforms stay in the cache. An image's last tiles may reach beyond it.
type tiling struct {
	device.Grid
	across, down, inImage int // tiles
	block, round          int // images
}

func (c *CPU) newTiling(p device.Conv) tiling {
	t := tiling{Grid: p.In, across: ceilDiv(p.In.Width, tileSide), down: ceilDiv(p.In.Height, tileSide)}
	t.inImage = t.across * t.down
	t.block = ceilDiv(t.Images, ceilDiv(t.Images*t.inImage, max(blockTiles, p.In.Channels)))
	t.round = min(t.block*c.threads(), t.Images)
	return t
}

// spectrum is a round's transformed tiles: for each point, a matrix with a row of channels for each tile.
// Its strides are no powers of two, which the caches would map to few places.
type spectrum struct {
	*buffer
	channels, row, point int
}

func (c *CPU) newSpectrum(t tiling, channels int) spectrum {
	s := spectrum{channels: channels, row: channels + line}
	s.point = t.round*t.inImage*s.row | line
	s.buffer = c.arena.alloc(points * points * s.point)
	return s
}

func (s spectrum) at(point, tile int) []float32 { return s.data[point*s.point+tile*s.row:] }

// analyse sets s to a transform of the tiles of some images, each taken with a margin of zeros or neighbours.
func (c *CPU) analyse(t tiling, s spectrum, x []float32, first, end int, kind simd.Transform, margin int) {
	c.each((end-first)*t.down, points*t.Width*s.channels, func(w *worker, lo, hi int) {
		for band := lo; band < hi; band++ {
			w.analyse(t, s, band*t.across, x, first*t.down+band, kind, margin)
		}
	})
}

// analyse does so for one of the batch's bands, a row of tiles. They take the places from at on.
func (w *worker) analyse(t tiling, s spectrum, at int, x []float32, band int, kind simd.Transform, margin int) {
	w.transform(kind, t, s, at, x, band, margin, ending{})
}

// windows spares the garbage collector one for each band.
var windows = sync.Pool{New: func() any { return new(simd.Window) }}

// transform goes through the tiles of a band, in either direction.
func (w *worker) transform(
	kind simd.Transform,
	t tiling,
	s spectrum,
	at int,
	images []float32,
	band, margin int,
	e ending,
) {
	// clip returns a tile's first pixel within the image, and the part of the tile that lies there.
	clip := func(tile, size int) (pixel, first, end int) {
		start := tile*tileSide - margin
		return max(start, 0), max(-start, 0), min(tileSide+2*margin, size-start)
	}
	window := windows.Get().(*simd.Window)
	defer windows.Put(window)
	window.Channels, window.Line, window.Point = s.channels, t.Width*s.channels, s.point
	window.Next = s.row
	window.Bias, window.Add, window.ReLU = e.bias, e.add, e.relu
	window.Scratch = w.floats(slotFirst, points*points*s.channels)
	var x, y int
	y, window.Top, window.Bottom = clip(band%t.down, t.Height)
	for tile := range t.across {
		x, window.Left, window.Right = clip(tile, t.Width)
		window.Pixels = images[(band/t.down*t.Height+y)*window.Line+x*s.channels:]
		window.Points = s.at(0, at+tile)
		w.k.Transform(kind, window)
	}
}

// ending is what follows a convolution's sums.
type ending struct {
	bias      []float32
	add, relu bool
}

// synthesise turns s into the outputs of some images.
func (c *CPU) synthesise(t tiling, y []float32, s spectrum, first, end int, e ending) {
	c.each((end-first)*t.down, points*t.Width*s.channels, func(w *worker, lo, hi int) {
		for band := lo; band < hi; band++ {
			w.synthesise(t, y, first*t.down+band, s, band*t.across, e)
		}
	})
}

// synthesise does so for one of the batch's bands, whose tiles have the places from at on.
func (w *worker) synthesise(t tiling, y []float32, band int, s spectrum, at int, e ending) {
	w.transform(simd.ToOutput, t, s, at, y, band, 0, e)
}

// transformWeights sets u to the six points in line i of some packed weights, as a row for each.
func (w *worker) transformWeights(u matrix, i int, packed []float32, depth int, turned bool) {
	panel := w.k.Panel
	_, _ = u.data[(points-1)*u.row+depth*panel-1], packed[depth*taps*panel-1]
	kernel, first, step := transforms.kernel, 0, panel
	if turned {
		kernel, first, step = transforms.turned, (taps-1)*panel, -panel
	}
	if w.k.Weights != nil {
		g := transforms.g[i]
		w.k.Weights.Transform(u.data, packed[first:], depth, u.row, step, g[0], g[1], g[2])
		return
	}
	w.tile = simd.Tile{
		A: kernel.from(i*points, 0).data, ARow: taps, AStep: 1, B: packed, BStep: panel, BPanel: taps * panel,
		C: u.data, CRow: u.row, Rows: points, Cols: depth * panel, Depth: taps,
	}
	w.k.Product(&w.tile)
}

// multiplyPoint reads its operands as they lie, unless they are to be rounded.
func (w *worker) multiplyPoint(p product) {
	if p.rounded {
		w.multiply(p)
		return
	}
	w.direct(p.c, p.a, p.b, p.m, p.n, p.k, p.add)
}

// packTaps lays the weights out as [panels of out, in, taps, panel]. If backward, in is their first
// dimension. Either way it reads them in the order in which they lie.
func (c *CPU) packTaps(packed, weights []float32, in, out int, backward bool) {
	panel, panels := c.k.Panel, out/c.k.Panel
	if !backward {
		size := in * taps
		c.pool.run(panels, func(_ *worker, j int) {
			c.k.Transpose(row(packed, j, size*panel), row(weights, j, panel*size), panel, size, panel, size)
		})
		return
	}
	c.each(in, out*taps, func(_ *worker, lo, hi int) {
		for k := lo; k < hi; k++ {
			for j := range panels {
				to, from := row(packed, j*in+k, taps*panel), row(weights, k*panels+j, panel*taps)
				c.k.Transpose(to, from, panel, taps, panel, taps)
			}
		}
	})
}

// winograd convolves x or, if backward, gives the input's gradient, which is the convolution with the kernels
// turned around. Transformed weights are four times as large as the weights, so a task makes those that it
// needs just before it uses them.
func (c *CPU) winograd(y, x, weights, bias []float32, p device.Conv, add, relu, backward bool) {
	t, panel, in, out := c.newTiling(p), c.k.Panel, p.In.Channels, p.Out.Channels
	if backward {
		in, out = out, in
	}
	panels, packed := out/panel, c.arena.alloc(len(weights))
	defer c.arena.free(packed)
	c.packTaps(packed.data, weights, in, out, backward)
	if in == channelGroup && out == channelGroup {
		c.winogradByBands(t, y, x, packed.data, backward, ending{bias, add, relu})
		return
	}
	v, m := c.newSpectrum(t, in), c.newSpectrum(t, out)
	defer c.arena.free(v.buffer, m.buffer)
	depth := channelGroup * (2 - in/channelGroup%2)
	for first := 0; first < t.Images; first += t.round {
		end := min(first+t.round, t.Images)
		c.analyse(t, v, x, first, end, transforms.in, 1)
		c.pool.run(ceilDiv(end-first, t.block)*panels*points, func(w *worker, task int) {
			block, j, i := task/points/panels, task/points%panels, task%points
			top, tiles := block*t.block*t.inImage, min(t.block, end-first-block*t.block)*t.inImage
			u := rowMajor(w.floats(slotFirst, points*(depth*panel+line)), depth*panel+line)
			for k := 0; k < in; k += depth {
				w.transformWeights(u, i, packed.data[(j*in+k)*taps*panel:], depth, backward)
				for point := i * points; point < (i+1)*points; point++ {
					w.multiplyPoint(product{
						c: rowMajor(m.at(point, top)[j*panel:], m.row),
						a: rowMajor(v.at(point, top)[k:], v.row),
						b: rowMajor(u.from(point%points, 0).data, panel),
						m: tiles, n: panel, k: depth, add: k > 0, rounded: backward && c.bf16,
					})
				}
			}
		})
		c.synthesise(t, y, m, first, end, ending{bias, add, relu})
	}
}

// winogradWeightGrad sums Gᵀ[(A dy Aᵀ) ⊙ (Bᵀ x B)]G over the tiles of each block, and then over the blocks.
func (c *CPU) winogradWeightGrad(dw, dy, x []float32, p device.Conv) {
	const group, size = channelGroup, channelGroup*channelGroup + line
	t, ins, outs := c.newTiling(p), p.In.Channels/group, p.Out.Channels/group
	v, z, later := c.newSpectrum(t, p.In.Channels), c.newSpectrum(t, p.Out.Channels), c.arena.alloc((t.Images-1)/t.block*len(dw))
	defer c.arena.free(v.buffer, z.buffer, later)
	for first := 0; first < t.Images; first += t.round {
		end := min(first+t.round, t.Images)
		c.analyse(t, v, x, first, end, transforms.in, 1)
		c.analyse(t, z, dy, first, end, simd.OfGradient, 0)
		c.pool.run(ceilDiv(end-first, t.block)*outs*ins, func(w *worker, task int) {
			block, out, in := task/ins/outs, task/ins%outs*group, task%ins*group
			top, tiles := block*t.block*t.inImage, min(t.block, end-first-block*t.block)*t.inImage
			du, sum := rowMajor(w.floats(slotFirst, points*size), size), rowMajor(w.floats(slotSecond, taps*size), size)
			for point := range points * points {
				w.multiplyPoint(product{
					c: rowMajor(du.from(point%points, 0).data, group),
					a: rowMajor(z.at(point, top)[out:], z.row).t(),
					b: rowMajor(v.at(point, top)[in:], v.row),
					m: group, n: group, k: tiles, rounded: c.bf16,
				})
				if point%points == points-1 {
					w.direct(sum, transforms.kernel.from(point+1-points, 0).t(), du, taps, group*group, points, point >= points)
				}
			}
			dst := dw
			block += first / t.block
			if block > 0 {
				dst = row(later.data, block-1, len(dw))
			}
			for o := range group {
				w.k.Transpose(dst[((out+o)*p.In.Channels+in)*taps:][:group*taps], sum.data[o*group:], taps, group, taps, size)
			}
		})
	}
	c.elements(len(dw), func(lo, hi int) {
		for part := range slices.Chunk(later.data, len(dw)) {
			c.k.Axpby(dw[lo:hi], dw[lo:hi], part[lo:], 1, 1)
		}
	})
}
