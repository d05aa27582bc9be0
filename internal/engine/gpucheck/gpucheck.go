// Package gpucheck compares a device with the CPU, on generated data.
package gpucheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/opcheck"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// Line is the outcome of one check.
type Line struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail"`
}

type checker struct {
	ctx     context.Context
	options curbench.Options
}

// Run tells report of each check as it ends. Its error is one that kept the checks from running.
func Run(ctx context.Context, deviceName string, threads int, report func(Line)) error {
	return RunSome(ctx, deviceName, threads, regexp.MustCompile(""), report)
}

// RunSome is Run for the checks whose names match.
func RunSome(ctx context.Context, deviceName string, threads int, wanted *regexp.Regexp, report func(Line)) error {
	dev, err := tensor.Open(deviceName, threads)
	if err != nil {
		return err
	}
	report(Line{"device", true, dev.String()})
	dev.Close()
	dir, err := os.MkdirTemp("", "curbench-check")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	c := checker{ctx, curbench.Options{Device: deviceName, Threads: threads, Out: dir, Offline: true, Rerun: true}}
	check := func(name string, test func(dev, cpu *tensor.Device) (string, error)) {
		if ctx.Err() != nil || !wanted.MatchString(name) {
			return
		}
		if detail, err := c.attempt(test); err != nil {
			report(Line{name, false, err.Error()})
		} else {
			report(Line{name, true, detail})
		}
	}
	for _, name := range opcheck.Operations() {
		check("operation "+name, func(dev, cpu *tensor.Device) (string, error) { return operation(dev, cpu, name) })
	}
	check("dropout's masks", dropout)
	check("crops and flips", crops)
	const nets = "lenet resnet18 vit timm dinov2 lstm bert gpt2 distilbert roberta sentence " +
		"gcn gat gin gcn/molecules gat/molecules gin/molecules mlp tabmlp linear"
	for _, name := range strings.Fields(nets) {
		check("net "+name, func(dev, cpu *tensor.Device) (string, error) { return c.net(dev, cpu, name) })
	}
	for _, spec := range method.Specs() {
		if spec.Name != "scores" { // it needs a file, and computes nothing of its own on the device
			check("method "+spec.Name, func(_, _ *tensor.Device) (string, error) { return c.method(spec) })
		}
	}
	for _, precision := range []string{"tf32", "bf16"} {
		if precision != "tf32" || deviceName != "torch-cpu" {
			check("precision "+precision, func(dev, cpu *tensor.Device) (string, error) { return c.precision(dev, cpu, precision) })
		}
	}
	if deviceName != "torch-cpu" {
		check("precisions side by side", c.neighbours)
	}
	return ctx.Err()
}

// attempt gives each check fresh devices, so that one failure does not become all.
func (c checker) attempt(test func(dev, cpu *tensor.Device) (string, error)) (detail string, err error) {
	defer device.Recover(&err)
	var devices [2]*tensor.Device
	for i, name := range []string{c.options.Device, "cpu"} {
		if devices[i], err = tensor.Open(name, c.options.Threads); err != nil {
			return "", err
		}
		defer devices[i].Close()
	}
	return test(devices[0], devices[1])
}

func within(distance, limit float64, what string) (string, error) {
	if !(distance <= limit) {
		return "", fmt.Errorf("%s %.1e from the CPU's, and may be %.0e", what, distance, limit)
	}
	return fmt.Sprintf("%s %.1e from the CPU's", what, distance), nil
}

func operation(dev, cpu *tensor.Device, name string) (string, error) {
	farthest := 0.0
	for seed := range uint64(5) {
		trial := opcheck.Trial{Operation: name, Seed: seed, Large: seed == 4}
		_, withDropout := trial.Check(dev)
		trial.NoDropout = true
		got, without := trial.Check(dev)
		if err := cmp.Or(withDropout, without); err != nil {
			return "", err
		}
		want, _ := trial.Check(cpu)
		farthest = max(farthest, opcheck.Distance(got, want))
	}
	return within(farthest, 1e-4, "value, gradient and tangent")
}

func dropout(dev, _ *tensor.Device) (string, error) {
	const n = 100_000
	t := dev.NewTape(tensor.Mode{Train: true})
	x := t.Constant(slices.Repeat([]float32{1}, n), n)
	// Under two independent masks, 0.8² of the values are left.
	left, sum := 0.0, 0.0
	for _, value := range t.Dropout(t.Dropout(x, 0.2), 0.2).Values() {
		left, sum = left+float64(min(value, 1))/n, sum+float64(value)/n
	}
	detail := fmt.Sprintf("two of 0.2 leave %.3f, with a mean of %.3f", left, sum)
	if math.Abs(left-0.64) < 0.01 && math.Abs(sum-1) < 0.02 {
		return detail, nil
	}
	return "", errors.New(detail)
}

// method trains LeNet or, for a method of texts, the LSTM. Neither has dropout.
func (c checker) method(spec *method.Spec) (string, error) {
	config := curbench.Config{Data: "shapes-imbalance-50", Net: "lenet", Method: spec.Name, Epochs: 2}
	if spec.Domain == data.Text {
		config.Data = "phrases-imbalance-50"
		config.Net = "lstm"
	}
	if slices.Contains(spec.Needs, method.NeedsAnswers) {
		config.Reviews, config.ReviewBy = 100, "random"
	}
	var losses [2]float64
	for i, deviceName := range []string{c.options.Device, "cpu"} {
		options := c.options
		options.Device, options.OnEpoch = deviceName, func(e train.Epoch, _ int) { losses[i] = float64(e.Loss) }
		if _, err := curbench.Run(c.ctx, config, options); err != nil {
			return "", err
		}
	}
	return within(math.Abs(losses[0]-losses[1]), 5e-3, "the second epoch's loss")
}
