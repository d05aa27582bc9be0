package judge

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/cpu"
)

// basis maps an example x to φ = (L⁻¹k, 1), where k holds the kernel between x and each landmark, and
// LLᵀ is that among the landmarks (Nyström's method). Ridge regression on φ is kernel ridge regression
// with an intercept: in full if every example is a landmark, and otherwise within their span.
//
// A linear judge with no more features than landmarks takes φ = (x, 1). So either kind solves on the
// smaller of the examples and the features.
type basis struct {
	dev      *cpu.CPU
	kind     Kind
	quick    bool
	features describe.Features
	width    int // of φ
	scaling      // of the landmarks

	// These are empty for φ = (x, 1).
	halves    []float32  // −‖z‖²/2 of each landmark, unless the kernel is linear
	landmarks cpu.Matrix // unless they are sparse
	sparse    *sparseLandmarks
	among     cpu.Matrix // LLᵀ
	inverse   cpu.Matrix // L⁻ᵀ

	// centre, unless nil, makes φ = (k − centre, 1). See skipWhitening.
	centre []float32
}

// basis draws at most so many landmarks from the seats, without a look at their labels.
func (s *seating) basis(dev *cpu.CPU, features describe.Features, most int) (*basis, error) {
	order := s.key.Rand().Perm(len(s.rows))
	rows := order[:min(most, len(order))]
	for i, id := range rows {
		rows[i] = s.rows[id]
	}
	z := load(dev, features, rows)
	b := &basis{dev: dev, kind: s.kind, quick: s.quick, features: features, scaling: scalingOf(dev, z)}
	if s.kind == Linear && features.Width <= len(rows) {
		dev.Release(z)
		b.width = features.Width + 1
		return b, nil
	}

	b.width = len(rows) + 1
	b.keep(z)
	b.among = dev.NewMatrix(len(rows), len(rows))
	b.inverse = dev.NewMatrix(len(rows), len(rows))
	b.kernel(b.among, rows)
	// The jitter keeps copies among the landmarks, and rounding, from making the matrix singular.
	for _, jitter := range []float32{1e-3, 1e-2, 1e-1, 1} {
		dev.EachRow(b.inverse, func(i int, row []float32) {
			copy(row, b.among.Row(i))
			row[i] += jitter
		})
		if invertFactor(dev, b.inverse) {
			dev.EachRow(b.among, func(i int, row []float32) { row[i] += jitter })
			return b, nil
		}
	}
	b.release()
	return nil, errSingular
}

// keep standardises the landmarks, and takes them over.
func (b *basis) keep(z cpu.Matrix) {
	var dense []int
	if b.quick {
		dense = denseFeatures(b.dev, z)
	}
	if halves := b.standardise(b.dev, z); b.kind == Kernel {
		b.halves = halves
	}
	if !b.quick || 2*len(dense) > z.Cols {
		b.landmarks = z
		return
	}
	b.sparse = newSparseLandmarks(b.dev, z, b.scaling, dense, b.halves)
	b.dev.Release(z)
}

func (b *basis) release() {
	b.dev.Release(b.landmarks, b.among, b.inverse)
	if b.sparse != nil {
		b.sparse.release(b.dev)
	}
}

func (b *basis) hasLandmarks() bool { return b.inverse.Rows > 0 }

// kernel sets dst to x·z or exp(−‖x − z‖²/2), for the x of each row and each landmark z.
func (b *basis) kernel(dst cpu.Matrix, rows []int) {
	var halves []float32
	if b.sparse != nil {
		halves = b.sparse.multiply(b.dev, dst, b.features, rows)
	} else {
		x := load(b.dev, b.features, rows)
		defer b.dev.Release(x)
		halves = b.standardise(b.dev, x)
		b.dev.Multiply(dst, x, b.landmarks.T(), b.halves)
	}
	if b.kind == Linear {
		return
	}
	b.dev.EachRow(dst, func(i int, row []float32) {
		half := halves[i]
		if b.quick && half > -1e4 { // the rounding of a larger one needs the limits
			b.dev.Kernels().Exp(row, row, 1, half)
			return
		}
		for j, value := range row {
			row[j] = float32(math.Exp(float64(min(max(value+half, -20), 0))))
		}
	})
}

// phi returns that of some rows, which must be released.
func (b *basis) phi(rows []int) cpu.Matrix {
	phi := b.dev.NewMatrix(len(rows), b.width)
	x := phi.Part(0, 0, len(rows), b.width-1)
	b.dev.EachRow(phi, func(_ int, row []float32) { row[x.Cols] = 1 })
	if !b.hasLandmarks() {
		loadInto(b.dev, x, b.features, rows)
		b.standardise(b.dev, x)
		return phi
	}
	b.kernel(x, rows)
	if b.centre == nil {
		whiten(b.dev, x, b.inverse)
	} else {
		b.dev.EachRow(x, func(_ int, row []float32) { b.dev.Kernels().Axpby(row, row, b.centre, 1, -1) })
	}
	return phi
}

// skipWhitening takes φ = (k − its mean, 1), which saves a third of the work, if float32 can bear it for so
// many examples. With the penalty λLLᵀ in place of λI it is the same regression.
//
// But element (i, j) of that system is rounded by about ε√(sᵢsⱼ), with s the sums of squares of φ, and L⁻¹ magnifies
// that. With tⱼ = sⱼ(LLᵀ)⁻¹ⱼⱼ, the error has a norm of about ε√(Σt·max t), which must be small beside λ.
func (b *basis) skipWhitening(examples int, penalty float64) {
	if !b.quick || !b.hasLandmarks() || examples <= b.among.Rows {
		return
	}
	k, centre, t := b.dev.Kernels(), meanOf(b.dev, b.among), make([]float64, b.among.Rows)
	b.dev.EachRow(b.among, func(j int, row []float32) {
		variance := float64(k.Deviation(row, centre[j])) / float64(len(row))
		t[j] = float64(examples) * variance * float64(k.Dot(b.inverse.Row(j), b.inverse.Row(j)))
	})
	const epsilon, bearable = 0x1p-23, 0.01
	if epsilon*math.Sqrt(floats.Sum(t)*floats.Max(t)) < bearable*penalty {
		b.centre = centre
	}
}

// whitened turns weights of φ into those of (L⁻¹k, 1), in place.
func (b *basis) whitened(weights cpu.Matrix) [][]float32 {
	rows := rowsOf(weights)
	if b.centre != nil {
		slopes := weights.Part(0, 0, weights.Rows, b.width-1)
		for i, row := range rows {
			row[slopes.Cols] -= b.dev.Kernels().Dot(slopes.Row(i), b.centre)
		}
		b.dev.Multiply(slopes, b.dev.Product(slopes, b.among, nil), b.inverse, nil)
	}
	return rows
}

// unwhitened returns the basis φ = (k, 1), which shares the memory of b.
func (b *basis) unwhitened() *basis {
	plain := *b
	plain.centre = make([]float32, b.width-1)
	return &plain
}

// unwhiten turns rows of weights of (L⁻¹k, 1) into those of (k, 1), in place.
func (b *basis) unwhiten(weights cpu.Matrix) {
	if !b.hasLandmarks() {
		return
	}
	slopes := weights.Part(0, 0, weights.Rows, b.width-1)
	b.dev.MultiplyHalf(cpu.LowerFactor, slopes, b.inverse.T(), func(i int, row []float32) { slopes.SetRow(i, row) })
}
