// Package imageops changes square RGB images in place. Their pixels are stored line by line, with the
// channels last.
package imageops

import (
	"iter"
	"math"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"
)

const channels = 3

// filter is LowPass along one axis. As a complex matrix it is real + i·u·vᵀ: the band's lowest
// frequency has no mirror image in it, and all the others do.
type filter struct {
	real blas32.General
	u, v []float32
}

var filters sync.Map // by side and band

// LowPass keeps the centred band×band part of an image's spectrum, for an even band, and enlarges the
// image of that size again, as PyTorch's bicubic interpolation does.
func LowPass(pixels []float32, side, band int) {
	if band >= side {
		return
	}
	known, ok := filters.Load([2]int{side, band})
	if !ok {
		known, _ = filters.LoadOrStore([2]int{side, band}, newFilter(side, band))
	}
	f := known.(filter)

	// The real part of F·X·Fᵀ is real·X·realᵀ − (vᵀ·X·v)·u·uᵀ.
	var corner [channels]float32
	eachPixel(side, func(y, x, at int) {
		for c := range channels {
			corner[c] += f.v[y] * f.v[x] * pixels[at+c]
		}
	})
	image := blas32.General{Rows: side, Cols: side * channels, Stride: side * channels, Data: pixels}
	down := image
	down.Data = make([]float32, len(pixels))
	for range 2 {
		blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, f.real, image, 0, down)
		eachPixel(side, func(y, x, at int) {
			*(*[channels]float32)(pixels[at:]) = [channels]float32(down.Data[(x*side+y)*channels:])
		})
	}
	eachPixel(side, func(y, x, at int) {
		for c := range channels {
			pixels[at+c] -= f.u[y] * f.u[x] * corner[c]
		}
	})
}

func eachPixel(side int, visit func(y, x, at int)) {
	for y := range side {
		for x := range side {
			visit(y, x, (y*side+x)*channels)
		}
	}
}

func newFilter(side, band int) filter {
	n, b := float64(side), float64(band)
	crop, enlarge := mat.NewDense(band, side, nil), mat.NewDense(side, band, nil)
	crop.Apply(func(to, from int, sum float64) float64 {
		for k := -b / 2; k < b/2; k++ {
			sum += math.Cos(2*math.Pi*k*(float64(to)/b-float64(from)/n)) / n
		}
		return sum
	}, crop)
	f := filter{blas32.General{Rows: side, Cols: side, Stride: side}, make([]float32, side), make([]float32, side)}
	for i := range side {
		for j, weight := range Bicubic(i, band, side) {
			enlarge.Set(i, j, enlarge.At(i, j)+weight)
			f.u[i] += float32(weight * float64(1-2*(j%2)))
		}
		f.v[i] = float32(math.Sin(math.Pi*b*float64(i)/n) / n)
	}
	var both mat.Dense
	both.Mul(enlarge, crop)
	for _, value := range both.RawMatrix().Data {
		f.real.Data = append(f.real.Data, float32(value))
	}
	return f
}

// Bicubic yields the pixels that make up pixel i of a line, and their weights, when PyTorch resizes it
// from one length to another.
func Bicubic(i, from, to int) iter.Seq2[int, float64] {
	at := (float64(i)+0.5)*float64(from)/float64(to) - 0.5
	return func(yield func(int, float64) bool) {
		for tap := math.Floor(at) - 1; tap <= math.Floor(at)+2; tap++ {
			if !yield(min(max(int(tap), 0), from-1), Cubic(at-tap, -0.75)) {
				return
			}
		}
	}
}

// Cubic is Keys's interpolation kernel, for a distance of at most 2. Pillow's a is −0.5, and PyTorch's −0.75.
func Cubic(distance, a float64) float64 {
	d := math.Abs(distance)
	if d <= 1 {
		return ((a+2)*d-(a+3))*d*d + 1
	}
	return a * (((d-5)*d+8)*d - 4)
}
