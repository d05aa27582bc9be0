package checknets

import (
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

// Trainer takes optimiser steps on a case, from the formula's weights.
type Trainer struct {
	dev       *tensor.Device
	dataset   *data.Dataset
	plan      *model.Plan
	net       *model.Net
	optimizer *optim.Optimizer
	batch     data.Batch
	steps     int
}

// NewTrainer builds the net. It lives as long as the device.
func NewTrainer(dev *tensor.Device, d *data.Dataset, plan *model.Plan) (*Trainer, error) {
	net, err := plan.Build(dev, Classes, 0)
	if err != nil {
		return nil, err
	}
	SetWeights(net.Entries())
	net.Survey(d.Train, d.LabelsOf(d.Train))
	return &Trainer{dev, d, plan, net, optim.New(dev, plan.Recipe.Optimizer), net.NewBatch(), 0}, nil
}

// Step trains on a batch, at a rate small enough for rounding errors to grow slowly. It returns the loss
// if asked, which waits for the device.
func (t *Trainer) Step(size int, mode tensor.Mode, read bool) (value float64) {
	rows, labels := make([]int, size), make([]int32, size)
	for i := range rows {
		rows[i] = (t.steps*5 + i) % Rows
		labels[i] = int32(t.dataset.Labels[rows[i]])
	}
	t.batch.Load(rows, data.View{})
	t.steps, mode.Record = t.steps+1, true
	tape := t.dev.NewTape(mode)
	_, logits := t.net.Forward(tape, t.batch)
	loss := tape.Mean(tape.CrossEntropy(logits, tape.OneHot(labels, Classes)))
	if read {
		value = float64(loss.Values()[0])
	}
	gradients := tape.Backward(loss)
	t.optimizer.Step(nn.Parameters(t.net.Entries()), gradients, t.plan.Recipe.Rate/30)
	gradients.Free()
	return value
}

// Losses returns those of ten steps without dropout, and then one in evaluation mode.
func Losses(dev *tensor.Device, d *data.Dataset, plan *model.Plan) (losses []float64, err error) {
	t, err := NewTrainer(dev, d, plan)
	for step := 0; err == nil && step <= 10; step++ {
		losses = append(losses, t.Step(6, tensor.Mode{Train: step < 10, NoDropout: true}, true))
	}
	return losses, err
}
