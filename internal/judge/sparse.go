package judge

import (
	"sync"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/cpu"
	"github.com/curbench-go/curbench/internal/maths/lists"
)

// So many landmarks' values of so many features stay in the second-level cache.
const slabLandmarks, slabFeatures = 64, 1024

// sparseLandmarks multiplies examples whose features are mostly 0, as counts of words are, by visiting only the
// others. Such a feature is not centred: its mean's share of each product is a constant.
type sparseLandmarks struct {
	scaling
	// dense lists the features that are often not 0, which go through the usual product.
	dense        []int
	denseScaling scaling
	denseValues  cpu.Matrix // a row for each landmark

	slabs      []cpu.Matrix // a row for each feature, and a column for each of some landmarks
	offsets    []float32    // of the products, by landmark
	zeroSquare float32      // the squared length of sparse features that are all 0

	scratch sync.Pool // of a piece's features
}

// denseFeatures lists those that more than a quarter of the rows have, and at least one.
func denseFeatures(dev *cpu.CPU, x cpu.Matrix) (dense []int) {
	counts := make([]int, x.Cols)
	dev.Share((x.Cols+slabFeatures-1)/slabFeatures, func(lo, hi int) {
		var places [slabFeatures]uint16
		for left := lo * slabFeatures; left < hi*slabFeatures; left += slabFeatures {
			for i := range x.Rows {
				for _, j := range describe.NotZero(places[:], x.Row(i)[left:min(left+slabFeatures, x.Cols)]) {
					counts[left+int(j)]++
				}
			}
		}
	})
	for j, count := range counts {
		if 4*count > x.Rows || j == 0 {
			dense = append(dense, j)
		}
	}
	return dense
}

// newSparseLandmarks takes standardised landmarks, and a bias for each product.
func newSparseLandmarks(dev *cpu.CPU, z cpu.Matrix, s scaling, dense []int, bias []float32) *sparseLandmarks {
	l := &sparseLandmarks{
		scaling:      s,
		dense:        dense,
		denseScaling: scaling{mean: lists.Pick(s.mean, dense), scale: s.scale},
		denseValues:  dev.NewMatrix(z.Rows, len(dense)),
		offsets:      make([]float32, z.Rows),
	}
	l.scratch.New = func() any { return new(cpu.MatrixOf(make([]float32, piece*z.Cols), z.Cols)) }
	k := dev.Kernels()
	zero := make([]float32, z.Cols)
	k.Scale(zero, s.mean, -s.scale, 0)
	for _, j := range dense {
		zero[j] = 0
	}
	l.zeroSquare = float32(describe.SquaredLength(zero))
	copy(l.offsets, bias)
	dev.EachRow(z, func(i int, row []float32) {
		l.offsets[i] += k.Dot(row, zero)
		copy(l.denseValues.Row(i), lists.Pick(row, dense))
	})
	for first := 0; first < z.Rows; first += slabLandmarks {
		l.slabs = append(l.slabs, dev.NewMatrix(z.Cols, min(slabLandmarks, z.Rows-first)))
	}
	dev.Share(len(l.slabs), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			dev.Transpose(l.slabs[i], z.Part(i*slabLandmarks, 0, l.slabs[i].Cols, z.Cols))
		}
	})
	return l
}

func (l *sparseLandmarks) release(dev *cpu.CPU) {
	dev.Release(l.slabs...)
	dev.Release(l.denseValues)
}

// entries is what is not 0 in a piece of the examples, among a slab's features.
type entries struct {
	start, index []int32
	values       []float32
}

// multiply sets dst to x·z plus the bias, for the standardised x of some rows. It returns −‖x‖²/2 of each.
func (l *sparseLandmarks) multiply(dev *cpu.CPU, dst cpu.Matrix, features describe.Features, rows []int) []float32 {
	dense := dev.NewMatrix(len(rows), len(l.dense))
	defer dev.Release(dense)
	squares := make([]float32, len(rows))
	pieces := make([][]entries, (len(rows)+piece-1)/piece)
	inPieces(dev, len(rows), func(first, count int) {
		scratch := l.scratch.Get().(*cpu.Matrix)
		defer l.scratch.Put(scratch)
		x := scratch.Part(0, 0, count, scratch.Cols)
		fill(x, features, rows[first:])
		for i := range x.Rows {
			from, to := x.Row(i), dense.Row(first+i)
			for at, j := range l.dense {
				to[at], from[j] = from[j], 0
			}
		}
		for left := 0; left < x.Cols; left += slabFeatures {
			pieces[first/piece] = append(pieces[first/piece], l.entriesOf(x, left, squares[first:]))
		}
	})
	halves := l.denseScaling.standardise(dev, dense)
	for i, square := range squares {
		halves[i] -= (square + l.zeroSquare) / 2
	}

	dev.Multiply(dst, dense, l.denseValues.T(), l.offsets)
	dev.Share(len(l.slabs), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for band := range pieces[0] {
				for at, bands := range pieces {
					e := bands[band]
					part := dst.Part(at*piece, i*slabLandmarks, len(e.start)-1, l.slabs[i].Cols)
					dev.AddSparse(part, e.start, e.index, e.values, l.slabs[i])
				}
			}
		}
	})
	return halves
}

// entriesOf scales the features from left on, and adds what they change of each row's squared length.
func (l *sparseLandmarks) entriesOf(x cpu.Matrix, left int, squares []float32) entries {
	var places [piece * slabFeatures]uint16
	e := entries{start: make([]int32, x.Rows+1)}
	for i := range x.Rows {
		found := describe.NotZero(places[e.start[i]:], x.Row(i)[left:min(left+slabFeatures, x.Cols)])
		e.start[i+1] = e.start[i] + int32(len(found))
	}
	e.index, e.values = make([]int32, e.start[x.Rows]), make([]float32, e.start[x.Rows])
	for i := range x.Rows {
		row, square := x.Row(i), float32(0)
		for at := e.start[i]; at < e.start[i+1]; at++ {
			j := left + int(places[at])
			value := row[j] * l.scale
			e.index[at], e.values[at] = int32(j), value
			square += value * (value - 2*l.mean[j]*l.scale)
		}
		squares[i] += square
	}
	return e
}
