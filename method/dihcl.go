package method

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "dihcl",
		Summary:  "dynamic instance hardness: a shrinking draw of the examples that stay hard",
		Revision: 1,
		New: func() any {
			return &dihcl{
				Warm:     50,
				Discount: 0.9,
				Decay:    0.9,
				Bottom:   0.5,
				Type:     "loss",
				Sample:   "rand",
			}
		},
	})
}

// dihcl keeps a moving average of how hard each example has been, and stops spending time on those
// that stay easy (Zhou et al., NeurIPS 2020).
type dihcl struct {
	Warm     int     `param:"warm_epoch,warm_epochs" range:"[0,)" scale:"epochs" help:"first epochs, on all examples"`
	Discount float64 `param:"discount_factor" range:"[0,1]" help:"share of the newest value in the hardness"`
	Decay    float64 `param:"decay_rate" range:"[0,1]" help:"factor by which the subset shrinks in each epoch"`
	Bottom   float64 `param:"bottom_size" range:"[0,1]" help:"least share of the examples"`
	Type     string  `param:"type" choices:"loss loss_change prediction_flip" help:"what hardness averages"`
	Sample   string  `param:"sample_type" choices:"rand random exp beta" help:"how hardness becomes a chance"`

	hardness []float64
	last     []float64 // each example's loss, or whether it was right, at its last visit
	lastSum  []float64 // rateSum at that visit
	rateSum  float64   // of the epochs' learning rates
}

func (m *dihcl) Check() error {
	if m.Sample == "random" {
		m.Sample = "rand" // one spelling, so that both are the same run
	}
	return nil
}

func (m *dihcl) Start(run *train.Run) error {
	m.hardness = make([]float64, run.Size())
	m.last = make([]float64, run.Size())
	m.lastSum = make([]float64, run.Size())
	return nil
}

func (m *dihcl) Select(run *train.Run) []int {
	m.rateSum += run.Rate()
	if run.Epoch() <= m.Warm {
		return run.All()
	}
	n := float64(run.Size())
	hardest := max(slices.Max(m.hardness), 0.01)
	stream := run.Rand("beta", run.Epoch())
	share := max(math.Pow(m.Decay, float64(run.Epoch()-m.Warm)), m.Bottom)
	return draw(run, floor(run.Size(), share), func(id int) float64 {
		h := m.hardness[id]
		switch m.Sample {
		case "exp":
			return h * math.Sqrt(2*math.Log(n)/n)
		case "beta":
			h = max(h, 0.01)
			return logWeight(distuv.Beta{Alpha: h, Beta: hardest - h + 0.1, Src: stream}.Rand())
		default:
			return logWeight(h)
		}
	})
}

// Weights only notes how hard each example was.
func (m *dihcl) Weights(step *train.Step) []float64 {
	values := step.Losses()
	if m.Type == "prediction_flip" {
		values = correct(step)
	}
	for i, id := range step.IDs {
		a, eta := values[i], step.Run.Rate()
		if m.Type != "loss" {
			a = math.Abs(a - m.last[id])
			eta = m.rateSum - m.lastSum[id]
		}
		m.hardness[id] = (1-m.Discount)*m.hardness[id] + m.Discount*a/max(eta, 1e-3)
		m.last[id] = values[i]
		m.lastSum[id] = m.rateSum
	}
	return nil
}

// correct returns 1 for each example whose label the net predicts, and 0 for the others.
func correct(step *train.Step) []float64 {
	values := make([]float64, len(step.IDs))
	for i, logits := range logitRows(step) {
		if metric.Predict(logits) == step.Labels[i] {
			values[i] = 1
		}
	}
	return values
}
