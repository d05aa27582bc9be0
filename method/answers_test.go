package method

import (
	"math"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// answered gives a method that needs answers every third training label for one.
func answered(job train.Job) train.Job {
	switch job.Method.(type) {
	case *glc, *reviewedOnly:
		job.Split.Answers = data.Answers{}
		for id := 0; id < len(job.Split.Train); id += 3 {
			job.Split.Answers[id] = job.Split.TrainLabels[id]
		}
	}
	return job
}

func TestReviewedOnlyRepeatsTheAnswersAndNothingElse(t *testing.T) {
	job := answered(testnet.Job(t, "mlp", configure(t, "reviewed_only", 2), 2, data.Setting{}))
	for id, e := range testnet.Fit(t, job).Examples {
		if want := map[bool]int32{true: 2 * 3}[id%3 == 0]; e.Times != want {
			t.Errorf("the example %d was trained on %d times, not %d", id, e.Times, want)
		}
	}
}

// forwardCorrection is glc with its loss as the paper writes it.
type forwardCorrection struct{ glc }

func (m *forwardCorrection) Loss(step *train.Step) *tensor.Tensor {
	var columns []float32
	for k, label := range step.Labels {
		for class, row := range m.mistakes {
			chance := row[label]
			if m.isChecked(step.IDs[k]) {
				chance = map[bool]float64{true: 1}[class == label]
			}
			columns = append(columns, float32(chance))
		}
	}
	t := step.Tape
	chances := t.SumRows(t.Mul(t.Softmax(step.Logits), t.Constant(columns, step.Logits.Shape()...)))
	return t.Affine(t.Mean(t.Log(chances)), -1, 0)
}

func TestGLCFollowsItsFormula(t *testing.T) {
	job := answered(testnet.Job(t, "linear", configure(t, "glc", 3), 3, data.Setting{Noise: 0.3}))
	ours, plain := job.Method.(*glc), &forwardCorrection{}
	got := testnet.Fit(t, job)
	job.Method = plain
	for i, epoch := range testnet.Fit(t, job).History {
		if math.Abs(float64(epoch.Loss-got.History[i].Loss)) > 1e-4 {
			t.Errorf("epoch %d has the loss %v, and %v by the formula", i+1, got.History[i].Loss, epoch.Loss)
		}
	}
	for _, row := range ours.mistakes {
		if sum := row[0] + row[1] + row[2]; math.Abs(sum-1) > 1e-9 || slices.Min(row) <= 0 {
			t.Errorf("a row of the matrix is %v", row)
		}
	}
}

func TestMetaMethodsTakeTheAnswersForTheirCleanSet(t *testing.T) {
	job := testnet.Job(t, "mlp", configure(t, "lre", 1), 1, data.Setting{Noise: 0.5})
	split := job.Split
	testenv.Must(t, split.Answer(data.Answers{split.Train[2]: 1, split.Train[7]: 0, split.Train[9]: 2}, map[int]bool{split.Train[9]: true}))
	outcome := testnet.Fit(t, job)
	m := job.Method.(*lre)
	want(t, "the clean set", [][]int{m.held, lists.Pick(m.labels, m.held)}, "[[2 7] [1 0]]")
	if outcome.Privileged || outcome.History[0].Examples != len(split.Train) {
		t.Errorf("privileged is %t, after %d examples", outcome.Privileged, outcome.History[0].Examples)
	}
}

func TestAmendWithoutAnswersIsCrossfit(t *testing.T) {
	bits := func(name string) string {
		return testnet.Bits(t, testnet.Fit(t, testnet.Job(t, "mlp", configure(t, name, 4), 4, data.Setting{Noise: 0.3})))
	}
	if bits("amend") != bits("crossfit") {
		t.Error("their weights differ")
	}
}
