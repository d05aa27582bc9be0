package model_test

import (
	"math"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testenv"
	"github.com/curbench-go/curbench/internal/testnet"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

// The fixture has the losses of ten optimiser steps, and then one in evaluation mode.
func TestNetsFollowPyTorch(t *testing.T) {
	cases := testenv.Fixture[struct{ Float32, Float64 []float64 }](t, "steps")
	for _, spec := range model.Specs() {
		if _, ok := cases[spec.Name]; !ok {
			t.Errorf("%s has no fixture", spec.Name)
		}
	}
	for name, want := range cases {
		t.Run(name, func(t *testing.T) {
			// Rounding errors grow from step to step, and PyTorch's own float32 shows by how much.
			var ours, theirs float64
			for step, loss := range losses(t, name, len(want.Float64)) {
				exact := want.Float64[step]
				ours, theirs = max(ours, math.Abs(loss-exact)), max(theirs, math.Abs(want.Float32[step]-exact))
				allowed := 1e-5 * max(1, exact)
				if step > 0 {
					allowed += 20 * theirs
				}
				if !(math.Abs(loss-exact) <= allowed) {
					t.Errorf("step %d: the loss is %.7f, and PyTorch's %.7f in float32 and %.7f in float64", step+1, loss, want.Float32[step], exact)
				}
			}
			t.Logf("largest distance from float64: ours %.1e, PyTorch's float32 %.1e", ours, theirs)
		})
	}
}

func losses(t *testing.T, name string, steps int) (losses []float64) {
	dev := testenv.Device(t, 2)
	d, plan := testnet.Plan(t, name)
	net, err := plan.Build(dev, testnet.Classes, 0)
	testenv.Must(t, err)
	testnet.SetWeights(net)
	optimizer, batch := optim.New(dev, plan.Recipe.Optimizer), plan.Inputs.NewBatch()
	for step := range steps {
		rows, labels := make([]int, 6), make([]int32, 6)
		for i := range rows {
			rows[i] = (step*5 + i) % testnet.Rows
			labels[i] = int32(d.Labels[rows[i]])
		}
		batch.Load(rows, data.View{})
		tape := dev.NewTape(tensor.Mode{Train: step < steps-1, NoDropout: true, Record: true})
		_, logits := net.Forward(tape, batch)
		loss := tape.Mean(tape.CrossEntropy(logits, tape.OneHot(labels, testnet.Classes)))
		losses = append(losses, float64(loss.Values()[0]))
		gradients := tape.Backward(loss)
		optimizer.Step(nn.Parameters(net.Entries()), gradients, plan.Recipe.Rate/30)
		gradients.Free()
	}
	return losses
}
