package model_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/engine/checknets"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

// passes returns all that a training step, with dropout, and then an evaluation give.
func passes(t *testing.T, dev *tensor.Device, d *data.Dataset, plan *model.Plan, rows []int) map[string][]float32 {
	t.Helper()
	net, err := plan.Build(dev, len(d.Classes), 1)
	testenv.Must(t, err)
	batch := net.NewBatch()
	batch.Load(rows, data.View{})
	labels := make([]int32, len(rows))
	for i, row := range rows {
		labels[i] = int32(d.Labels[row])
	}

	tape := net.NewTape(tensor.Mode{Train: true, Record: true, Key: 3})
	_, logits := net.Forward(tape, batch)
	losses := tape.CrossEntropy(logits, tape.OneHot(labels, len(d.Classes)))
	gradients := tape.Gradient(tape.Mean(losses))
	results := map[string][]float32{
		"logits":   logits.Values(),
		"tangents": tape.Tangent(losses, gradients).Values(),
	}
	for _, x := range nn.Parameters(net.Entries()) {
		results["gradients"] = append(results["gradients"], gradients.Values(x)...)
	}
	for _, e := range net.Entries() {
		results[e.Name] = e.Tensor.Values() // the running statistics are among these
	}
	_, logits = net.Forward(net.NewTape(tensor.Mode{}), batch)
	results["logits in evaluation"] = logits.Values()
	return results
}

func requireTheDefinition(t *testing.T, d *data.Dataset, plan *model.Plan, rows []int) {
	t.Helper()
	got := passes(t, testenv.Device(t, 1), d, plan, rows)
	if !maps.EqualFunc(got, passes(t, testenv.Device(t, 3), d, plan, rows), slices.Equal) {
		t.Errorf("%d rows: three threads give other bits than one", len(rows))
	}
	for name, want := range passes(t, testenv.Device(t, 1).WithoutShortcuts(), d, plan, rows) {
		if !testenv.Near(got[name], want, 2e-4) {
			t.Errorf("%d rows: the shortcuts change the %s", len(rows), name)
		}
	}
}

func TestShortcutsGiveTheDefinitions(t *testing.T) {
	motifs, err := testenv.Load(t, "motifs", t.TempDir())
	testenv.Must(t, err)
	for _, name := range []string{"gcn", "gin", "gat", "lenet"} {
		t.Run(name, func(t *testing.T) {
			testenv.EachSet(t, func(t *testing.T) {
				d, plan := testnet.Plan(t, name)
				requireTheDefinition(t, d, plan, d.Train)
				requireTheDefinition(t, d, plan, d.Train[:1])
				if name == "lenet" {
					return
				}
				// These have enough nodes for the threads to share, and a graph that comes twice.
				spec, err := model.Lookup(name)
				testenv.Must(t, err)
				plan, err = spec.Plan(t.Context(), model.Task{Dataset: motifs})
				testenv.Must(t, err)
				requireTheDefinition(t, motifs, plan, append(data.Span(0, 40), 7))
			})
		})
	}
}

func TestLargeNetsTrainAlikeWithoutShortcuts(t *testing.T) {
	for _, name := range []string{"vit", "lstm"} {
		t.Run(name, func(t *testing.T) {
			losses := func(dev *tensor.Device) []float64 {
				d, plan := testnet.Plan(t, name)
				losses, err := checknets.Losses(dev, d, plan)
				testenv.Must(t, err)
				return losses
			}
			short := losses(testenv.Device(t, 2))
			for step, plain := range losses(testenv.Device(t, 2).WithoutShortcuts()) {
				if !(math.Abs(short[step]-plain) <= 1e-4) {
					t.Errorf("step %d: the loss is %.7f, and plainly %.7f", step+1, short[step], plain)
				}
			}
		})
	}
}
