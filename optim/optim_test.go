package optim_test

import (
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

func TestOptimizersEqualPyTorch(t *testing.T) {
	type outcome struct {
		Config optim.Config
		X      []float64
	}
	dev := testenv.Device(t, 1)
	for name, want := range testenv.Fixture[outcome](t, "optimizers") {
		x, optimizer := dev.Parameter(4), optim.New(dev, want.Config)
		x.Set([]float32{1, -0.5, 0.01, 0.8})
		for step := range 6 {
			tape := dev.NewTape(tensor.Mode{Record: true})
			square := tape.Mul(x, x)
			optimizer.Step([]*tensor.Tensor{x}, tape.Backward(tape.Sum(tape.Mul(square, square))), optim.Cosine(0.1, 1e-3, step, 6))
		}
		if !testenv.Near(x.Values(), want.X, 1e-6) {
			t.Errorf("%s: %v, want %v", name, x.Values(), want.X)
		}
	}
}

func TestAPacedParameterTakesPlainSteps(t *testing.T) {
	dev := testenv.Device(t, 1)
	table, other := dev.Parameter(3, 1), dev.Parameter(1)
	table.Set([]float32{1, 1, 1})
	other.Set([]float32{1})
	table.Pace = 10
	optimizer := optim.New(dev, optim.Config{Kind: optim.AdamW, WeightDecay: 1})
	tape := dev.NewTape(tensor.Mode{Record: true})
	bag := tensor.CSR{Cols: 3, Start: []int32{0, 2}, Index: []int32{2, 0}, Weight: []float32{3, -1}}
	loss := tape.Sum(tape.Add(tape.EmbedBags(table, bag), other))
	optimizer.Step([]*tensor.Tensor{table, other}, tape.Backward(loss), 0.01)
	if !testenv.Near(table.Values(), []float64{1.1, 1, 0.7}, 1e-6) || optimizer.Moments(table) != nil {
		t.Errorf("the table is %v", table.Values())
	}
	if !testenv.Near(other.Values(), []float64{0.98}, 1e-6) {
		t.Errorf("the other parameter is %v", other.Values())
	}
}
