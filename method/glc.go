package method

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "glc",
		Summary:  "gold loss correction: a matrix of mistakes, fitted to the checked labels, corrects the loss",
		Baseline: true,
		Needs:    []Need{NeedsAnswers, NeedsProbes},
		Revision: 1,
		New:      func() any { return &glc{} },
	})
}

// glc minimises −ln Σᵢ pᵢ·C[i][label] on the examples that nobody checked, and the cross-entropy on the others
// (Hendrycks et al., NeurIPS 2018). C[i] is the mean, over the checked examples of the class i, of what a net
// predicts that was trained on the unchecked labels.
type glc struct {
	answers  data.Answers `state:"-"`
	mistakes [][]float64  `state:"-"` // C
}

func (m *glc) Start(run *train.Run) error {
	answered, err := answeredIDs(run)
	if err != nil {
		return err
	}
	run.PreferLast()
	m.answers = run.Answers()
	unchecked := slices.DeleteFunc(run.All(), m.isChecked)
	if len(unchecked) == 0 {
		return nil
	}
	logits := run.Probe(train.Probe{IDs: unchecked}).Best
	m.mistakes = make([][]float64, run.Classes())
	for class := range m.mistakes {
		m.mistakes[class] = make([]float64, run.Classes())
	}
	for _, id := range answered {
		floats.Add(m.mistakes[m.answers[id]], softmax(logits[id], 1))
	}
	for class, row := range m.mistakes {
		if floats.Sum(row) == 0 { // no answer names the class, so its labels are taken as they are
			row[class] = 1
		}
		floats.Scale(1/floats.Sum(row), row)
	}
	return nil
}

func (m *glc) isChecked(id int) bool {
	_, checked := m.answers[id]
	return checked
}

// Targets are the constants pᵢ·C[i][label], normalised. The cross-entropy with them has the same gradient, and
// takes no logarithm of 0.
func (m *glc) Targets(step *train.Step) *tensor.Tensor {
	var targets, weights []float64
	for k, logits := range logitRows(step) {
		label, target := step.Labels[k], make([]float64, len(logits))
		target[label] = 1
		if !m.isChecked(step.IDs[k]) {
			for class, p := range softmax(logits, 1) {
				target[class] = max(p, 1e-30) * max(m.mistakes[class][label], 1e-9)
			}
			floats.Scale(1/floats.Sum(target), target)
		}
		targets = append(targets, target...)
		weights = append(weights, target[label])
	}
	step.RecordWeights(weights)
	return step.Tape.Constant(lists.Convert[float32](targets), step.Logits.Shape()...)
}
