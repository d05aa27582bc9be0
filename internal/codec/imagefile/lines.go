package imagefile

import (
	"image"

	"github.com/disintegration/imaging"
)

// lines is an RGB image that is made line by line. A line is valid until the next is asked for.
type lines struct {
	width, height int
	at            func(y int) []byte
}

// linesOf turns an image of any colour mode upright, and lays it on white where it is transparent.
func linesOf(decoded image.Image, turn turner) lines {
	planes, ok := decoded.(*image.YCbCr)
	if ok && turn == nil {
		return linesOfPlanes(planes)
	}
	if ok {
		decoded = linesOfPlanes(planes).image()
	}
	if turn == nil {
		turn = imaging.Clone
	}
	upright := turn(decoded)
	size := upright.Rect.Size()
	line := make([]byte, 3*size.X)
	return lines{size.X, size.Y, func(y int) []byte {
		for x := range size.X {
			pixel := upright.Pix[y*upright.Stride+4*x:][:4]
			for c, level := range pixel[:3] {
				line[3*x+c] = 255 - byte((int(255-level)*int(pixel[3])+127)/255)
			}
		}
		return line
	}}
}

func (l lines) image() *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, l.width, l.height))
	for y := range l.height {
		from, to := l.at(y), m.Pix[y*m.Stride:]
		for x := range l.width {
			p, q := from[3*x:3*x+3], to[4*x:4*x+4]
			q[0], q[1], q[2], q[3] = p[0], p[1], p[2], 255
		}
	}
	return m
}

// linesOfPlanes converts colours as libjpeg does, and so Pillow. Go's own conversion repeats the
// samples of chroma, which gives edges of colour that a pretrained net has not seen.
func linesOfPlanes(m *image.YCbCr) lines {
	size := m.Rect.Size()
	line := make([]byte, 3*size.X)
	blue, red := newChroma(m, m.Cb), newChroma(m, m.Cr)
	return lines{size.X, size.Y, func(y int) []byte {
		const half = 1 << 15 // the factors are JFIF's, with 16 bits after the point
		blues, reds := blue.line(y), red.line(y)
		for x, level := range m.Y[y*m.YStride:][:size.X] {
			luma, cb, cr := int32(level), int32(blues[x])-128, int32(reds[x])-128
			pixel := line[3*x : 3*x+3]
			pixel[0] = clip(luma + (91881*cr+half)>>16)
			pixel[1] = clip(luma + (-22554*cb-46802*cr+half)>>16)
			pixel[2] = clip(luma + (116130*cb+half)>>16)
		}
		return line
	}}
}

// chroma is a plane with a sample for each across×down pixels.
type chroma struct {
	samples               []byte
	stride, width, height int
	across, down          int

	sums []int32
	out  []byte
}

var subsampling = map[image.YCbCrSubsampleRatio]image.Point{
	image.YCbCrSubsampleRatio444: {1, 1},
	image.YCbCrSubsampleRatio422: {2, 1},
	image.YCbCrSubsampleRatio420: {2, 2},
	image.YCbCrSubsampleRatio440: {1, 2},
	image.YCbCrSubsampleRatio411: {4, 1},
	image.YCbCrSubsampleRatio410: {4, 2},
}

func newChroma(m *image.YCbCr, samples []byte) *chroma {
	step, size := subsampling[m.SubsampleRatio], m.Rect.Size()
	c := &chroma{samples: samples, stride: m.CStride, across: step.X, down: step.Y}
	c.width = (size.X + step.X - 1) / step.X
	c.height = (size.Y + step.Y - 1) / step.Y
	c.sums = make([]int32, c.width+2)
	c.out = make([]byte, c.width*step.X)
	return c
}

// line returns a sample for each pixel. Where there was one for two, a pixel takes three quarters of the
// nearer and a quarter of the farther. Ties are rounded up and down by turns.
func (c *chroma) line(y int) []byte {
	near := c.samples[y/c.down*c.stride:][:c.width]
	far := near
	if c.down == 2 {
		other := min(max(y/2+2*(y%2)-1, 0), c.height-1)
		far = c.samples[other*c.stride:][:c.width]
	}
	switch {
	case c.across == 1:
		for x := range near {
			c.out[x] = byte((3*int(near[x]) + int(far[x]) + 1 + y%2) >> 2)
		}
	case c.across == 2 && c.width > 2:
		for x := range near {
			c.sums[1+x] = 3*int32(near[x]) + int32(far[x])
		}
		c.sums[0], c.sums[c.width+1] = c.sums[1], c.sums[c.width]
		even, odd := int32(8), int32(7)
		if c.down == 1 {
			even, odd = 4, 8
		}
		for x := range near {
			around := c.sums[x : x+3]
			c.out[2*x] = byte((3*around[1] + around[0] + even) >> 4)
			c.out[2*x+1] = byte((3*around[1] + around[2] + odd) >> 4)
		}
	default:
		for x := range c.out {
			c.out[x] = near[x/c.across]
		}
	}
	return c.out
}
