package cpu

import (
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

// Winograd's F(4×4, 3×3) (Lavin and Gray, 2016) gets a tile of 4×4 outputs from 36 products in place of 144:
//
//	y = Aᵀ[(G w Gᵀ) ⊙ (Bᵀ x B)]A
//
// Over all channels and tiles, each of the 36 points is one matrix product. The transforms only mix whole
// rows of channels, so the product kernel does them too.
const (
	tileSide = 4
	points   = 6 // along a side
	taps     = 3 * 3
	// channelGroup is a multiple of every instruction set's panel.
	channelGroup = 64
	blockTiles   = 128
)

// transforms holds Bᵀ, Aᵀ and G ⊗ G, the last also for a kernel that is turned around.
var transforms = newTransforms()

// newTransforms interpolates at 0, ±3/4, ±3/2 and ∞. These round less than the usual 0, ±1 and ±2, and
// make A and B exact in binary.
func newTransforms() (t struct{ in, out, kernel, turned matrix }) {
	at := []float64{0, 0.75, -0.75, 1.5, -1.5}
	t.in = rowMajor(make([]float32, points*points), points)
	t.out = rowMajor(make([]float32, tileSide*points), points)
	var g [points][3]float64
	for i := range points {
		// Row i of Bᵀ holds the coefficients of the polynomial whose roots are the other points.
		polynomial, value := [points]float64{1}, 1.0
		for j, root := range at {
			if j == i {
				continue
			}
			for d := points - 1; d > 0; d-- {
				polynomial[d] = polynomial[d-1] - root*polynomial[d]
			}
			polynomial[0] *= -root
			if i < len(at) {
				value *= at[i] - root
			}
		}
		for d, coefficient := range polynomial {
			t.in.data[i*points+d] = float32(coefficient)
		}
		if i < len(at) {
			g[i] = [3]float64{1 / value, at[i] / value, at[i] * at[i] / value}
			for d := range tileSide {
				t.out.data[d*points+i] = float32(math.Pow(at[i], float64(d)))
			}
		}
	}
	g[points-1][2], t.out.data[tileSide*points-1] = 1, 1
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

// analyse sets s to m·x·mᵀ for the tiles of some images, each taken with a margin of zeros or neighbours.
func (c *CPU) analyse(t tiling, s spectrum, x []float32, first, end int, m matrix, margin int) {
	c.each((end-first)*t.down, points*t.Width*s.channels, func(w *worker, lo, hi int) {
		for band := lo; band < hi; band++ {
			w.analyse(t, s, band*t.across, x, first*t.down+band, m, margin)
		}
	})
}

// analyse does so for one of the batch's bands, a row of tiles. They take the places from at on.
func (w *worker) analyse(t tiling, s spectrum, at int, x []float32, band int, m matrix, margin int) {
	clip := func(tile, size int) (skipped, from, count int) {
		from = max(tile*tileSide-margin, 0)
		return from - (tile*tileSide - margin), from, min((tile+1)*tileSide+margin, size) - from
	}
	width := t.Width * s.channels
	lines := rowMajor(w.floats(slotFirst, points*(width+line)), width+line)
	skipped, top, count := clip(band%t.down, t.Height)
	w.direct(lines, m.from(0, skipped), rowMajor(x[(band/t.down*t.Height+top)*width:], width), points, width, count, false)
	for i := range points {
		for tile := range t.across {
			skipped, left, count := clip(tile, t.Width)
			w.direct(rowMajor(s.at(i*points, at+tile), s.point), m.from(0, skipped),
				rowMajor(lines.data[i*lines.row+left*s.channels:], s.channels), points, s.channels, count, false)
		}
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
	width, stride := t.Width*s.channels, t.across*tileSide*s.channels+line
	lines := rowMajor(w.floats(slotFirst, (points+1)*stride), stride)
	for i := range points {
		for tile := range t.across {
			w.direct(rowMajor(lines.data[i*lines.row+tile*tileSide*s.channels:], s.channels), transforms.out,
				rowMajor(s.at(i*points, at+tile), s.point), tileSide, s.channels, points, false)
		}
	}
	top := band % t.down * tileSide
	rows := min(tileSide, t.Height-top)
	w.tile = simd.Tile{
		A:      transforms.out.data,
		ARow:   points,
		AStep:  1,
		B:      lines.data,
		BStep:  lines.row,
		BPanel: w.k.Panel,
		C:      y[(band/t.down*t.Height+top)*width:][:rows*width],
		CRow:   width,
		Rows:   rows,
		Cols:   width,
		Depth:  points,
		Add:    e.add,
		ReLU:   e.relu,
	}
	if e.bias != nil {
		w.tile.Bias = lines.from(points, 0).data[:width]
		w.k.CopyRows(w.tile.Bias, e.bias, t.Width, s.channels, s.channels, 0)
	}
	w.k.Product(&w.tile)
}

// transformWeights sets u to six points of some packed weights, as a row for each.
func (w *worker) transformWeights(u, kernel matrix, packed []float32, depth int) {
	panel := w.k.Panel
	w.tile = simd.Tile{
		A: kernel.data, ARow: taps, AStep: 1, B: packed, BStep: panel, BPanel: taps * panel,
		C: u.data, CRow: u.row, Rows: points, Cols: depth * panel, Depth: taps,
	}
	w.k.Product(&w.tile)
}

// winograd convolves x or, if backward, gives the input's gradient, which is the convolution with the kernels
// turned around. Transformed weights are four times as large as the weights, so a task makes those that it
// needs just before it uses them.
func (c *CPU) winograd(y, x, weights, bias []float32, p device.Conv, add, relu, backward bool) {
	t, panel, in, out, kernel := c.newTiling(p), c.k.Panel, p.In.Channels, p.Out.Channels, transforms.kernel
	if backward {
		in, out, kernel = out, in, transforms.turned
	}
	panels, packed := out/panel, c.arena.alloc(len(weights)) // [panels, in, taps, panel]
	defer c.arena.free(packed)
	c.pool.run(panels, func(_ *worker, j int) {
		if !backward {
			c.k.Transpose(row(packed.data, j, in*taps*panel), row(weights, j, panel*in*taps), panel, in*taps, panel, in*taps)
			return
		}
		for k := range in {
			c.k.Transpose(row(packed.data, j*in+k, taps*panel), row(weights, k*panels+j, panel*taps), panel, taps, panel, taps)
		}
	})
	if in == channelGroup && out == channelGroup && t.inImage > blockTiles {
		c.winogradByBands(t, y, x, packed.data, kernel, ending{bias, add, relu})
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
				w.transformWeights(u, kernel.from(i*points, 0), packed.data[(j*in+k)*taps*panel:], depth)
				for point := i * points; point < (i+1)*points; point++ {
					w.direct(rowMajor(m.at(point, top)[j*panel:], m.row), rowMajor(v.at(point, top)[k:], v.row),
						rowMajor(u.from(point%points, 0).data, panel), tiles, panel, depth, k > 0)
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
		c.analyse(t, z, dy, first, end, transforms.out.t(), 0)
		c.pool.run(ceilDiv(end-first, t.block)*outs*ins, func(w *worker, task int) {
			block, out, in := task/ins/outs, task/ins%outs*group, task%ins*group
			top, tiles := block*t.block*t.inImage, min(t.block, end-first-block*t.block)*t.inImage
			du, sum := rowMajor(w.floats(slotFirst, points*size), size), rowMajor(w.floats(slotSecond, taps*size), size)
			for point := range points * points {
				w.direct(rowMajor(du.from(point%points, 0).data, group), rowMajor(z.at(point, top)[out:], z.row).t(),
					rowMajor(v.at(point, top)[in:], v.row), group, group, tiles, false)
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
