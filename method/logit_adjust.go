package method

import (
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "logit_adjust",
		Summary:  "logit adjustment: takes the classes' shares of the training set out of the logits",
		Kind:     Adjustment,
		Baseline: true,
		Needs:    []Need{NeedsNet},
		Revision: 1,
		New:      func() any { return &logitAdjust{Tau: param.Auto, Mode: "posthoc"} },
	})
}

// logitAdjust predicts as if all classes were equally common (Menon et al., ICLR 2021), by means of
// a_c = ln((n_c/n)^τ + 1e-12).
type logitAdjust struct {
	Tau  float64 `param:"tau" range:"[0,)" auto:"true" help:"how much of the classes' shares is taken out; auto lets validation choose, from 0 to 1"`
	Mode string  `param:"mode" choices:"posthoc loss" help:"posthoc trains on z and predicts from z − a; loss trains on z + a and predicts from z"`

	a []float32 `state:"-"`
}

func (m *logitAdjust) spares(Need) bool { return m.Mode == "loss" }

func (m *logitAdjust) onlyShifts() {}

// Check gives mode=loss the paper's τ, since it needs one before there is anything to validate.
func (m *logitAdjust) Check() error {
	if m.Mode == "loss" && m.Tau == param.Auto {
		m.Tau = 1
	}
	return nil
}

func (m *logitAdjust) Start(run *train.Run) error {
	switch {
	case m.Mode == "loss":
		m.a = adjustment(run, m.Tau, 1)
	case m.Tau != param.Auto:
		run.Net().Offset = adjustment(run, m.Tau, -1)
	default:
		var offsets [][]float32
		for _, tau := range []float64{0, 0.25, 0.5, 0.75, 1} {
			offsets = append(offsets, adjustment(run, tau, -1))
		}
		run.ChooseOffset(offsets...)
	}
	return nil
}

// adjustment returns a, or with the sign −1 its negative.
func adjustment(run *train.Run, tau float64, sign float32) []float32 {
	sizes := run.ClassSizes()
	largest := slices.Max(sizes)
	a := make([]float32, len(sizes))
	for c, size := range sizes {
		if size == 0 {
			size = largest // or the class that nothing is known of would win every prediction
		}
		a[c] = sign * float32(math.Log(math.Pow(size/float64(run.Size()), tau)+1e-12))
	}
	return a
}

func (m *logitAdjust) Offset(step *train.Step) *tensor.Tensor {
	if m.Mode != "loss" {
		return nil
	}
	return step.Tape.Constant(m.a, len(m.a))
}
