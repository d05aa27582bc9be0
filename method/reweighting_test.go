package method

import (
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/engine/checknets"
	"github.com/curbench-go/curbench/internal/engine/checkvalues"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// probe runs a method as bench/fixtures/reweighting.py does: with the formula's weights, on the first six
// examples, and with the next six held out.
type probe struct {
	method any
	before func(step *train.Step)
}

func setLinear(l nn.Linear, prefix string) {
	l.Weight.Set(checkvalues.Weights(prefix+"weight", l.Weight.Shape()...))
	l.Bias.Set(checkvalues.Weights(prefix+"bias", l.Bias.Shape()...))
}

func (p *probe) Start(run *train.Run) (err error) {
	checknets.SetWeights(run.Net().Entries())
	if m, ok := p.method.(train.Starter); ok {
		err = m.Start(run)
	}
	switch m := p.method.(type) {
	case *screenerNet:
		setLinear(m.screener.last, "")
	case *dds:
		m.held = data.Span(6, 12)
		setLinear(m.scorer.last, "")
	case *lre:
		m.held = data.Span(6, 12)
	case *mwNet:
		m.held = data.Span(6, 12)
		setLinear(m.first, "first.")
		setLinear(m.second, "second.")
	}
	return err
}

func (p *probe) Select(*train.Run) []int { return data.Span(0, 6) }

func (p *probe) Parts() train.Parts {
	parts := train.PartsOf(p.method)
	parts.Start, parts.Select, parts.SelectBatch = p.Start, p.Select, nil
	if p.before == nil {
		return parts
	}
	whole, offset := parts.Loss, parts.Offset
	if whole != nil {
		parts.Loss = func(step *train.Step) *tensor.Tensor { p.before(step); return whole(step) }
	}
	parts.Offset = func(step *train.Step) *tensor.Tensor {
		if p.before(step); offset == nil {
			return nil
		}
		return offset(step)
	}
	return parts
}

func (p *probe) fit(t *testing.T, net string, epochs int) *train.Outcome {
	job := testnet.Job(t, strings.Replace(net, "normed", "resnet18", 1), p, epochs, data.Setting{})
	if net == "normed" {
		job.Plan.Body = func(s nn.Scope) model.Body {
			return normed{nn.NewConv(s.Sub("conv"), 3, 8, 4, 4, 0, false), nn.NewBatchNorm(s.Sub("norm"), 8)}
		}
	}
	job.BatchSize, job.Recipe = 6, model.Recipe{Optimizer: optim.Config{Kind: optim.SGD}, Rate: 0.02, Epochs: epochs}
	if images, ok := job.Plan.Inputs.(*vision.Set); ok {
		images.Crop, images.Flip = false, false
	}
	return testnet.Fit(t, job)
}

type normed struct {
	conv nn.Conv
	norm nn.BatchNorm
}

func (n normed) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	b := batch.(*vision.Batch)
	return t.Flatten(n.norm.ForwardReLU(t, n.conv.Forward(t, t.Constant(b.Pixels, b.Len, b.Side, b.Side, vision.Channels))))
}

func TestLossesFollowPyTorch(t *testing.T) {
	cases := testenv.Fixture[struct{ Weights, Losses []float64 }](t, "reweighting")
	for _, words := range []string{
		"superloss lam=0.5", "adaptive_cl gamma=2", "screener_net M=1.5", "dds", "lre", "mw_net hidden=8",
		"dcl init_class_param=0.5 lr_data_param=2 lr_class_param=0.3 wd_data_param=0.01 wd_class_param=0.02",
	} {
		o, want := (&probe{method: configure(t, words, 4)}).fit(t, "lenet", 4), cases[strings.Fields(words)[0]]
		var losses []float32
		for _, e := range o.Examples[:6] {
			losses = append(losses, e.Loss)
		}
		if weights := weightsOf(o)[:6]; !testenv.Near(weights, want.Weights, 1e-4) || !testenv.Near(losses, want.Losses, 1e-4) {
			t.Errorf("%s: the weights and last losses are\n%v %v, and by PyTorch\n%v", words, weights, losses, want)
		}
	}
}

func TestMetaGradientsEqualDoubleBackward(t *testing.T) {
	for net, want := range testenv.Fixture[struct{ Weights, Gradient []float64 }](t, "meta") {
		tolerance := 1e-3
		if net == "resnet18" {
			// Rounding switches a few of its millions of ReLUs. In float64, noise of 1e-6 on the convolutions'
			// outputs moves V's gradient by up to 1e-2.
			tolerance = 2e-2
		}
		if got := weightsOf((&probe{method: configure(t, "lre", 1)}).fit(t, net, 1))[:6]; !testenv.Near(got, want.Weights, tolerance) {
			t.Errorf("%s: lre's weights are %v, not %v", net, got, want.Weights)
		}
		m, got := configure(t, "mw_net hidden=8", 1).(*mwNet), []float32{}
		(&probe{m, func(step *train.Step) {
			tape := step.NewTape()
			g := tape.Backward(m.surrogate(tape, step))
			for _, e := range m.learner.Scope.Entries() {
				got = append(got, g.Values(e.Tensor)...)
			}
		}}).fit(t, net, 1)
		if !testenv.Near(got, want.Gradient, tolerance) {
			t.Errorf("%s: V's gradient is %v, not %v", net, got, want.Gradient)
		}
	}
}

func TestTheLookAheadLeavesBatchNormAlone(t *testing.T) {
	statistics := func(words string) (values []float32) {
		for _, e := range (&probe{method: configure(t, words, 1)}).fit(t, "gin", 1).Net.Entries() {
			if !e.Learned {
				values = append(values, e.Tensor.Values()...)
			}
		}
		return values
	}
	for _, name := range []string{"lre", "mw_net", "dds"} {
		if got := statistics(name); len(got) == 0 || !slices.Equal(got, statistics("superloss")) {
			t.Errorf("%s moves the running statistics", name)
		}
	}
}

func TestZeroMetaWeightsSkipTheStep(t *testing.T) {
	// Two equal examples with opposite labels: the one that is trained on can only harm the other.
	job := testnet.WithLosses(1, 1).Job(t, configure(t, "lre", 2), 2, []int{0, 1})
	job.Recipe.Rate, job.Recipe.Optimizer = 0.1, optim.Config{Kind: optim.AdamW, WeightDecay: 1}
	o := testnet.Fit(t, job)
	want(t, "the head and the weights", []any{o.Net.Entries()[0].Tensor.Values(), weightsOf(o)}, "[[1 0 0 1] [0 0]]")
}
