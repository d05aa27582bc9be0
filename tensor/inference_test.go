package tensor_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/internal/engine/opcheck"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/tensor"
)

func TestMaxPool3EqualsTheDefinition(t *testing.T) { testenv.EachSet(t, maxPool3EqualsTheDefinition) }

func maxPool3EqualsTheDefinition(t *testing.T) {
	dev, stream := testenv.Device(t, 1), rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][4]int{{2, 1, 1, 3}, {2, 2, 5, 17}, {3, 7, 6, 64}, {1, 8, 9, 1}} {
		height, width, channels := shape[1], shape[2], shape[3]
		x := make([]float32, shape[0]*height*width*channels)
		for i := range x {
			x[i] = float32(-1 - stream.IntN(5)) // below any padding of zeros, and with many ties
		}
		tape := dev.NewTape(tensor.Mode{Record: true})
		images := tape.Variable(x, shape[:]...)
		y := tape.MaxPool3(images)
		want, dx := make([]float32, y.Len()), make([]float32, len(x))
		for i := range want {
			pixel, first := i/channels, 0
			want[i] = -math.MaxFloat32
			for tap := range 9 {
				down, across := pixel/y.Dim(2)%y.Dim(1)*2+tap/3-1, pixel%y.Dim(2)*2+tap%3-1
				at := ((pixel/y.Dim(2)/y.Dim(1)*height+down)*width+across)*channels + i%channels
				if min(down, across) >= 0 && down < height && across < width && x[at] > want[i] {
					want[i], first = x[at], at
				}
			}
			dx[first]++
		}
		if !slices.Equal(y.Values(), want) || !slices.Equal(tape.Backward(tape.Sum(y)).Values(images), dx) {
			t.Errorf("%v is wrong", shape)
		}
	}
}

// A tape that records takes the convolution, the norm and the sum one by one, on the whole batch.
func TestInferenceEqualsARecordingTapeAndKeepsLess(t *testing.T) {
	const images, side, channels = 5, 7, 64
	run := func(mode tensor.Mode) (values []float32, bytes int64) {
		dev, stream := testenv.Device(t, 1), rand.New(rand.NewPCG(1, 2))
		tape := dev.NewTape(mode)
		vector := func() *tensor.Tensor { return tape.Constant(normal(stream, channels), channels) }
		layer := tensor.ConvNorm{
			Weight: tape.Constant(normal(stream, channels*channels*9), channels, channels, 3, 3),
			Stride: 1, Pad: 1, Gamma: vector(), Beta: vector(), Mean: vector(), Variance: tape.Exp(vector()),
		}
		x := tape.Constant(normal(stream, images*side*side*channels), images, side, side, channels)
		before, _ := dev.Memory()
		y := tape.InParts(x, 2, func(x *tensor.Tensor) *tensor.Tensor {
			return tape.ConvNorm(tape.ConvNorm(x, layer, nil, false), layer, x, true)
		})
		after, _ := dev.Memory()
		return y.Values(), after - before
	}
	want, _ := run(tensor.Mode{Record: true})
	got, bytes := run(tensor.Mode{})
	if distance := opcheck.Distance(got, want); !(distance < 1e-5) || bytes != int64(4*len(got)) {
		t.Errorf("the result is %.1e away, and %d bytes are kept for its %d values", distance, bytes, len(got))
	}
}
