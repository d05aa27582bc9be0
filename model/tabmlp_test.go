package model_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

func entry(net *model.Net, name string) *tensor.Tensor {
	entries := net.Entries()
	return entries[slices.IndexFunc(entries, func(e nn.Entry) bool { return e.Name == name })].Tensor
}

func TestThePenaltyGivesEachMemberItsOwnLoss(t *testing.T) {
	d, plan := testnet.Plan(t, "tabmlp")
	net, err := plan.Build(testenv.Device(t, 1), 3, 1)
	testenv.Must(t, err)
	net.Survey(d.Train, d.Labels)
	batch := net.NewBatch()
	batch.Load([]int{0, 1, 2, 3}, data.View{})
	type loss func(tape *tensor.Tape, features, logits, targets *tensor.Tensor) *tensor.Tensor
	gradient := func(of loss) (values []float32) {
		tape := net.NewTape(tensor.Mode{Train: true, Record: true})
		features, logits := net.Forward(tape, batch)
		g := tape.Backward(tape.Sum(of(tape, features, logits, tape.OneHot([]int32{2, 0, 1, 1}, 3))))
		defer g.Free()
		for _, x := range nn.Parameters(net.Entries()) {
			values = append(values, g.Values(x)...)
		}
		return values
	}

	got := gradient(func(tape *tensor.Tape, features, logits, targets *tensor.Tensor) *tensor.Tensor {
		return tape.Add(tape.CrossEntropy(logits, targets), net.Penalty(tape, features, logits))
	})
	want := gradient(func(tape *tensor.Tape, features, _, targets *tensor.Tensor) *tensor.Tensor {
		sum := tape.Constant(make([]float32, 4), 4)
		for member := range 2 {
			alone := make([]float32, features.Dim(1))
			copy(alone[len(alone)/2*member:], slices.Repeat([]float32{2}, len(alone)/2))
			own := tape.Mul(features, tape.Constant(alone, len(alone)))
			z := tape.Linear(own, entry(net, "head.weight"), entry(net, "head.bias"))
			sum = tape.Add(sum, tape.CrossEntropy(z, targets))
			sum = tape.Add(sum, tape.Affine(tape.SumRows(tape.Mul(z, z)), plan.Head.Members.Shrink, 0))
		}
		return tape.Affine(sum, 0.5, 0)
	})
	if !testenv.Near(got, want, 1e-5) {
		t.Error("the gradient is not that of the mean of the members' losses")
	}
}

func TestTreeCutsStandWhereTheClassChanges(t *testing.T) {
	const rows, quantiles = 1000, 16
	var values []float32
	for row := range rows {
		values = append(values, float32(row))
	}
	spec, err := model.Lookup("tabmlp")
	testenv.Must(t, err)
	plan, err := spec.Plan(t.Context(), model.Task{Dataset: &data.Dataset{Examples: tabular.NewSet(values, 1)}})
	testenv.Must(t, err)
	net, err := plan.Build(testenv.Device(t, 1), 2, 1)
	testenv.Must(t, err)
	cuts := func(inClass func(row int) bool) (places []float64) {
		labels := make([]int, rows)
		for row := range labels {
			if inClass(row) {
				labels[row] = 1
			}
		}
		net.Survey(data.Span(0, rows), labels)
		biases := entry(net, "steps.bias").Values()[quantiles:]
		for i, weight := range entry(net, "steps.weight").Values()[quantiles:] {
			if weight != 0 {
				places = append(places, 499.5-float64(biases[i]/weight)*math.Sqrt((rows*rows-1)/12.0))
			}
		}
		return slices.Sorted(slices.Values(places))
	}
	if got := cuts(func(row int) bool { return 700 <= row && row < 720 }); !testenv.Near(got, []float64{699.5, 719.5}, 1e-4) {
		t.Errorf("a class from 700 to 719 gets the cuts %v", got)
	}
	if got := cuts(func(row int) bool { return row*row%7 < 2 }); got != nil {
		t.Errorf("classes that are mixed everywhere get the cuts %v", got)
	}
}

func TestNewRowsGetTheNetOfTheTableThatWasTrainedOn(t *testing.T) {
	spec, err := model.Lookup("tabmlp")
	testenv.Must(t, err)
	width := func(examples data.Examples) int {
		plan, err := spec.Plan(t.Context(), model.Task{Dataset: &data.Dataset{Examples: examples}})
		testenv.Must(t, err)
		return plan.Head.Inputs
	}
	small, large := tabular.NewSet(make([]float32, 10), 1), tabular.NewSet(make([]float32, 10_000), 1)
	if width(large) >= width(small) {
		t.Fatal("a large table's net is not narrower")
	}
	for trained, other := range map[*tabular.Set]*tabular.Set{small: large, large: small} {
		form, err := json.Marshal(trained.Form())
		testenv.Must(t, err)
		conformed, err := other.Conform(form)
		testenv.Must(t, err)
		if got := width(conformed); got != width(trained) {
			t.Errorf("%d rows for a net of %d get %d features", other.Len(), trained.Len(), got)
		}
	}
}
