package tensor_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/internal/engine/opcheck"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/tensor"
)

func TestConvEqualsTheDefinition(t *testing.T) { testenv.EachSet(t, convEqualsTheDefinition) }

func convEqualsTheDefinition(t *testing.T) {
	type shape struct{ images, height, width, in, out, size, stride, pad int }
	dev := testenv.Device(t, 2)
	for _, s := range []shape{
		{2, 32, 32, 3, 6, 5, 1, 0}, {3, 14, 14, 6, 16, 5, 1, 0}, {2, 16, 16, 3, 64, 3, 1, 1}, {2, 9, 7, 100, 20, 3, 2, 1},
		{9, 4, 4, 300, 70, 3, 1, 1}, {3, 9, 14, 64, 48, 3, 1, 1}, {2, 8, 8, 70, 9, 1, 2, 0}, {1, 1, 1, 2, 2, 3, 1, 1},
		{3, 13, 16, 3, 6, 5, 2, 0}, {5, 32, 16, 64, 64, 3, 1, 1}, {3, 4, 8, 128, 192, 3, 1, 1}, {2, 4, 4, 256, 64, 3, 1, 1},
		{3, 7, 7, 64, 128, 3, 1, 1}, {2, 5, 14, 64, 64, 3, 1, 1}, {2, 17, 12, 3, 64, 7, 2, 3},
	} {
		d := rand.New(rand.NewPCG(1, 2))
		x, w := normal(d, s.images*s.height*s.width*s.in), normal(d, s.out*s.in*s.size*s.size)
		tape, bias := dev.NewTape(tensor.Mode{Record: true}), normal(d, s.out)
		images, weights := tape.Variable(x, s.images, s.height, s.width, s.in), tape.Variable(w, s.out, s.in, s.size, s.size)
		y := tape.Conv(images, weights, tape.Constant(bias, s.out), s.stride, s.pad, false)
		got, dy := y.Values(), normal(d, y.Len())
		want, dx, dw := make([]float64, y.Len()), make([]float64, len(x)), make([]float64, len(w))
		for i := range want {
			o, pixel := i%s.out, i/s.out
			want[i] = float64(bias[o])
			for tap := range s.size * s.size {
				across, down := pixel%y.Dim(2)*s.stride+tap%s.size-s.pad, pixel/y.Dim(2)%y.Dim(1)*s.stride+tap/s.size-s.pad
				for c := 0; c < s.in && min(across, down) >= 0 && across < s.width && down < s.height; c++ {
					at, weight := ((pixel/y.Dim(2)/y.Dim(1)*s.height+down)*s.width+across)*s.in+c, (o*s.in+c)*s.size*s.size+tap
					want[i] += float64(x[at] * w[weight])
					dx[at] += float64(dy[i] * w[weight])
					dw[weight] += float64(dy[i] * x[at])
				}
			}
		}
		gradients := tape.Backward(tape.Sum(tape.Mul(y, tape.Constant(dy, y.Shape()...))))
		if !testenv.Near(got, want, 1e-5) || !testenv.Near(gradients.Values(images), dx, 1e-5) || !testenv.Near(gradients.Values(weights), dw, 1e-5) {
			t.Errorf("%+v is wrong", s)
		}
	}
}

func TestMaxPoolGivesATieToTheFirst(t *testing.T) {
	tape := testenv.Device(t, 1).NewTape(tensor.Mode{Record: true})
	x := tape.Variable([]float32{1, 5, 2, 2, 9, 5, 3, 2, 2, 9}, 1, 2, 5, 1)
	y := tape.MaxPool(x)
	if got := slices.Concat(y.Values(), tape.Backward(tape.Sum(y)).Values(x)); !slices.Equal(got, []float32{5, 2, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0}) {
		t.Errorf("the output and the gradient are %v", got)
	}
}

func TestSmoothingFollowsEachConvolution(t *testing.T) {
	tape := testenv.Device(t, 1).NewTape(tensor.Mode{})
	tape.AfterConv(func(y *tensor.Tensor) *tensor.Tensor { return tape.Blur(y, []float32{1, 2, 1}) })
	y := tape.Conv(tape.Constant([]float32{1, 0, -1, 0, 0, 0}, 1, 2, 3, 1), tape.Constant([]float32{3}, 1, 1, 1, 1), nil, 1, 0, true)
	if !slices.Equal(y.Values(), []float32{12, 0, 0, 6, 0, 0}) {
		t.Errorf("the output is %v", y.Values())
	}
}

// With its padding written out, the convolution takes the direct way, which the test above checks.
func TestConvOfLargeImagesEqualsTheDirectOne(t *testing.T) {
	testenv.EachSet(t, func(t *testing.T) {
		const images, height, width, channels = 2, 18, 102, 64
		stream := rand.New(rand.NewPCG(1, 2))
		tape := testenv.Device(t, 2).NewTape(tensor.Mode{Record: true})
		zeros := func(height, width int) *tensor.Tensor {
			return tape.Constant(make([]float32, images*height*width*channels), images, height, width, channels)
		}
		x := tape.Variable(normal(stream, images*height*width*channels), images, height, width, channels)
		w := tape.Constant(normal(stream, channels*channels*9), channels, channels, 3, 3)
		bias := tape.Constant(normal(stream, channels), channels)
		padded := tape.Concat(2, zeros(height, 1), x, zeros(height, 1))
		padded = tape.Concat(1, zeros(1, width+2), padded, zeros(1, width+2))

		var results [][]float32
		for _, y := range []*tensor.Tensor{tape.Conv(x, w, bias, 1, 1, false), tape.Conv(padded, w, bias, 1, 0, false)} {
			results = append(results, y.Values(), tape.Gradient(tape.Sum(tape.Mul(y, y))).Values(x))
		}
		if !(max(opcheck.Distance(results[0], results[2]), opcheck.Distance(results[1], results[3])) < 1e-5) {
			t.Error("the output or the gradient is wrong")
		}
	})
}
