package method

import (
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/engine/checkvalues"
	"github.com/curbench-go/curbench/internal/maths/imageops"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func TestSmoothing(t *testing.T) {
	o := testnet.Fit(t, testnet.Job(t, "lenet", configure(t, "cbs start_std=2 grow_factor=0.5 grow_interval=2", 3), 3, data.Setting{}))
	want(t, "the last smoothing", o.Net.Smoothing, "{3 1}")
	testenv.Must(t, o.Net.Load(o.Best))
	want(t, "the best epoch's", o.Net.Smoothing.Std, []string{"2", "2", "1"}[o.BestEpoch-1])

	// exp(−½) = 0.6065, so the taps are 0.2741, 0.4519, 0.2741.
	o.Net.Smoothing.Std = 1
	tape := o.Net.NewTape(tensor.Mode{})
	dot := tape.Constant([]float32{1, 0, 0, 0}, 1, 2, 2, 1)
	if got := tape.Conv(dot, tape.Constant([]float32{1}, 1, 1, 1, 1), nil, 1, 0, false).Values(); !testenv.Near(got, []float64{0.20418, 0.12384, 0.12384, 0.07511}, 1e-4) {
		t.Errorf("a dot is blurred to %v", got)
	}
}

// stages notes what efficient_train does to an image in each epoch.
type stages struct {
	*efficientTrain
	t *testing.T
}

func (s stages) Adjust(run *train.Run) {
	// The stages end with the epochs 6, 8 and 10; 32·160/224 = 22.9 and 32·192/224 = 27.4.
	band, magnitude := []int{22, 22, 22, 26, 32}[(run.Epoch()-1)/2], float64((run.Epoch()-1)/2*2+1)
	got, expected := checkvalues.Weights("image", 32*32*3), checkvalues.Weights("image", 32*32*3)
	s.Transform(run).Normalized(got, 32)
	imageops.LowPass(expected, 32, band)
	raw, expectedRaw := slices.Clone(weights.Bytes(got)[:32*32*3]), slices.Clone(weights.Bytes(got)[:32*32*3])
	for draw := range 5 {
		s.Transform(run).Raw(raw, 32, run.Rand("test", draw))
		imageops.RandAugment(expectedRaw, 32, magnitude, run.Rand("test", draw))
	}
	if !slices.Equal(got, expected) || !slices.Equal(raw, expectedRaw) {
		s.t.Errorf("epoch %d does not have the band %d and the magnitude %v", run.Epoch(), band, magnitude)
	}
}

func TestEfficientTrainStages(t *testing.T) {
	testnet.Fit(t, testnet.WithLosses(1).Job(t, stages{configure(t, "efficient_train", 10).(*efficientTrain), t}, 10, nil))
}
