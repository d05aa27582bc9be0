package simd

// Transform is one of those of Winograd's F(4×4, 3×3), between a tile's pixels and its 6×6 points.
// They interpolate at 0, ±3/4, ±3/2 and ∞. These round less than the usual 0, ±1 and ±2, and make the
// matrices exact in binary.
type Transform int

// The transforms.
const (
	OfInput    Transform = iota // Bᵀ x B, from 6×6 pixels
	OfGradient                  // A dy Aᵀ, from 4×4 pixels
	ToOutput                    // Aᵀ m A, to 4×4 pixels
)

// Row i of Bᵀ holds the coefficients of the polynomial whose roots are the other points.
var inputMatrix = []float32{
	81. / 64, 0, -45. / 16, 0, 1, 0,
	0, -27. / 16, -9. / 4, 3. / 4, 1, 0,
	0, 27. / 16, -9. / 4, -3. / 4, 1, 0,
	0, -27. / 32, -9. / 16, 3. / 2, 1, 0,
	0, 27. / 32, -9. / 16, -3. / 2, 1, 0,
	0, 81. / 64, 0, -45. / 16, 0, 1,
}

// Row i of Aᵀ holds the points to the power of i.
var outputMatrix = []float32{
	1, 1, 1, 1, 1, 0,
	0, 3. / 4, -3. / 4, 3. / 2, -3. / 2, 0,
	0, 9. / 16, 9. / 16, 9. / 4, 9. / 4, 0,
	0, 27. / 64, -27. / 64, 27. / 8, -27. / 8, 1,
}

// Weights holds the kernel of Winograd's G w Gᵀ.
type Weights struct {
	// Transform takes count times nine panels of taps, each tapStride from the one before, and a row
	// (a, b, c) of G. It sets count panels in each of six rows of dst to that row's points.
	Transform func(dst, taps []float32, count, dstStride, tapStride int, a, b, c float32)
}

// Window describes a transform of one tile, for each channel. Strides count floats.
type Window struct {
	// Only the lines Top…Bottom − 1 and the columns Left…Right − 1 of the tile lie within the image.
	// Pixels starts with the first of those. The others read as zero, and are not written.
	Pixels                   []float32
	Top, Bottom, Left, Right int
	Line                     int

	Points []float32
	Point  int
	Next   int // from these points to the next tile's, which the kernels prefetch

	Channels int       // a multiple of 16
	Scratch  []float32 // of 36·Channels

	// These are as in a Tile, and only for ToOutput.
	Bias      []float32
	Add, ReLU bool

	tile Tile
}

// Transform sets the window's points from its pixels, or the reverse.
func (p *Products) Transform(kind Transform, w *Window) {
	// The assembly checks no bounds.
	_ = w.Pixels[(w.Bottom-w.Top-1)*w.Line+(w.Right-w.Left)*w.Channels-1]
	_, _ = w.Points[35*w.Point+w.Channels-1], w.Scratch[36*w.Channels-1]
	switch {
	case p.transforms != nil:
		p.transforms[kind](w)
	case kind == OfInput:
		p.toPoints(w, inputMatrix, 6, 1)
	case kind == OfGradient:
		p.toPoints(w, outputMatrix, 1, 6)
	default:
		p.toPixels(w)
	}
}

// toPoints multiplies down and then across by the matrix whose element (i, k) is m[i·row + k·step].
func (p *Products) toPoints(w *Window, m []float32, row, step int) {
	t, width := &w.tile, (w.Right-w.Left)*w.Channels
	*t = Tile{
		A: m[w.Top*step:], ARow: row, AStep: step,
		B: w.Pixels, BStep: w.Line, BPanel: p.Panel,
		C: w.Scratch, CRow: width,
		Rows: 6, Cols: width, Depth: w.Bottom - w.Top,
	}
	p.Product(t)
	*t = Tile{
		A: m[w.Left*step:], ARow: row, AStep: step,
		BStep: w.Channels, BPanel: p.Panel,
		CRow: w.Point,
		Rows: 6, Cols: w.Channels, Depth: w.Right - w.Left,
	}
	for i := range 6 {
		t.B = w.Scratch[i*width:]
		t.C = w.Points[6*i*w.Point:]
		p.Product(t)
	}
}

func (p *Products) toPixels(w *Window) {
	t := &w.tile
	*t = Tile{
		A: outputMatrix[6*w.Top:], ARow: 6, AStep: 1,
		BStep: 6 * w.Point, BPanel: p.Panel,
		CRow: 6 * w.Channels,
		Rows: w.Bottom - w.Top, Cols: w.Channels, Depth: 6,
	}
	for j := range 6 {
		t.B = w.Points[j*w.Point:]
		t.C = w.Scratch[j*w.Channels:]
		p.Product(t)
	}
	*t = Tile{
		A: outputMatrix[6*w.Left:], ARow: 6, AStep: 1,
		BStep: w.Channels, BPanel: p.Panel,
		CRow: w.Channels,
		Rows: w.Right - w.Left, Cols: w.Channels, Depth: 6,
		Bias: w.Bias, Add: w.Add, ReLU: w.ReLU,
	}
	for i := range w.Bottom - w.Top {
		t.B = w.Scratch[6*i*w.Channels:]
		t.C = w.Pixels[i*w.Line:]
		p.Product(t)
	}
}
