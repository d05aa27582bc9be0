package method

import (
	"slices"
	"testing"

	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
)

// judged has a judge that is sure of the first 180 examples, and at a loss for the last 20. Of the
// first, it disputes two labels in every ten.
func judged() (table *testnet.Table, labels []int) {
	table = &testnet.Table{}
	for id := range 200 {
		class := id % 2
		scores := make([]float32, 2)
		if id < 180 {
			scores[class] = 1
			if id%10 < 2 {
				class = 1 - class
			}
		}
		table.Rows = append(table.Rows, scores)
		labels = append(labels, class)
	}
	return table, labels
}

func TestCrossfitOverrulesLabelsAndStartsWithTheSurest(t *testing.T) {
	table, labels := judged()
	testnet.Fit(t, table.Job(t, configure(t, "crossfit start=0.4", 6), 6, labels))
	want(t, "sizes", sizes(table.Trained), "[120 160 200 200 200 200]")
	if last := slices.Max(table.Trained[1]); last >= 180 {
		t.Errorf("example %d came before surer ones", last)
	}

	table, _ = judged()
	o := testnet.Fit(t, table.Job(t, configure(t, "crossfit", 1), 1, labels))
	// A label that the judge says nothing of is right as often as any: in 4 cases of 5.
	got := lists.Pick(weightsOf(o), []int{0, 1, 2, 3, 198, 199})
	if !testenv.Near(got, []float64{0, 0, 1, 1, 0.8, 0.8}, 0.01) {
		t.Errorf("the labels are right with the probabilities %v", got)
	}
}

func TestCrossfitTrainsTowardTheTrueClass(t *testing.T) {
	// The net is the identity, so it gives the judge's class 0.73. The labels back that class in 80% of
	// the cases and the targets in all, so a step on those is (1 − 0.73)/(0.8 − 0.73) times as long.
	step := func(words string) float64 {
		table, labels := judged()
		job := table.Job(t, configure(t, words, 1), 1, labels)
		job.Recipe.Rate = 1
		logits, err := testnet.Fit(t, job).Net.Logits(t.Context(), []int{0}, 1)
		testenv.Must(t, err)
		return float64(logits[0][0] - 1)
	}
	ratio := step("crossfit") / step("base")
	if !testenv.Near([]float64{ratio}, []float64{0.2689 / 0.0689}, 0.02) {
		t.Errorf("the step is %v times that of base", ratio)
	}
}

func TestTheJudgeTeaches(t *testing.T) {
	table, labels := judged()
	job := table.Job(t, configure(t, "ttcl teacher=crossfit start_rate=0.5 grow_epochs=100", 1), 1, labels)
	job.Teacher = nil
	testnet.Fit(t, job)
	disputed := func(id int) bool { return id >= 180 || id%10 < 2 }
	if len(table.Trained[0]) != 101 || slices.ContainsFunc(table.Trained[0], disputed) {
		t.Errorf("the first epoch has %v", table.Trained[0])
	}
}
