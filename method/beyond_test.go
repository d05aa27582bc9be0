package method

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/engine/checkvalues"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/train"
)

// reference is the task of bench/fixtures/beyond.py, or one of its outcomes.
type reference struct {
	Rows   [][]float32
	Labels []int
	Texts  []string

	Logits []float64
	Times  string
}

// otherPeer starts co-teaching's second net apart from the first, which a Table does not.
type otherPeer struct{ *coTeaching }

func (m otherPeer) Start(run *train.Run) error {
	err := m.coTeaching.Start(run)
	m.peer.Entries()[0].Tensor.Set(checkvalues.Weights("peer", 4, 4))
	return err
}

// fit trains on the first 90 rows, and validates on the next 30.
func (task reference) fit(t *testing.T, method any) (got reference) {
	if m, ok := method.(*coTeaching); ok {
		method = otherPeer{m}
	}
	units := [][]float32{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}
	job := (&testnet.Table{Rows: slices.Concat(task.Rows, units)}).Job(t, method, 8, task.Labels)
	job.Split.Train = data.Span(0, 90)
	job.Split.Valid = data.Span(90, 120)
	job.Split.TrainLabels = task.Labels[:90]
	job.Split.Noise = 0.25
	job.Split.Dataset.Examples = &text.Set{First: task.Texts}
	job.BatchSize = 8
	job.Recipe.Rate = 1.5
	job.Recipe.FinalRate = 0.1

	o := testnet.Fit(t, job)
	logits, err := o.Net.Logits(t.Context(), data.Span(120, 124), 4)
	testenv.Must(t, err)
	got.Logits = lists.Convert[float64](slices.Concat(logits...))
	for _, e := range o.Examples {
		got.Times += strings.ToUpper(strconv.FormatInt(int64(e.Times), 36))
	}
	return got
}

func TestWholeTrainingsFollowPyTorch(t *testing.T) {
	cases := testenv.Fixture[reference](t, "beyond")
	task := cases["task"]
	delete(cases, "task")
	base := task.fit(t, configure(t, "base", 8))
	for words, want := range cases {
		t.Run(words, func(t *testing.T) {
			got := task.fit(t, configure(t, words, 8))
			if got.Times != want.Times {
				t.Errorf("the examples were trained on\n%s times, and by PyTorch\n%s", got.Times, want.Times)
			}
			if !testenv.Near(got.Logits, want.Logits, 1e-4) {
				t.Errorf("the logits are\n%.5f, and by PyTorch\n%.5f", got.Logits, want.Logits)
			}
			if testenv.Near(base.Logits, want.Logits, 1e-2) {
				t.Error("the case shows nothing, as base comes to the same")
			}
		})
	}
}

func TestLogitAdjustDoesNotFavourAnEmptyClass(t *testing.T) {
	table := &testnet.Table{Rows: slices.Repeat([][]float32{{0, 0, 0}}, 4)}
	o := testnet.Fit(t, table.Job(t, configure(t, "logit_adjust tau=1", 1), 1, []int{0, 0, 0, 2}))
	// −ln ¾ and −ln ¼.
	if !testenv.Near(o.Net.Offset, []float64{0.28768, 0.28768, 1.38629}, 1e-4) {
		t.Errorf("the offset is %v", o.Net.Offset)
	}
}

func TestValidationChoosesHowFarLogitAdjustGoes(t *testing.T) {
	// Class 1 has a tenth of the labels, so the whole adjustment lifts it by ln 9 = 2.2.
	labels := []int{0, 0, 0, 0, 0, 0, 0, 0, 0, 1}
	for want, leadOfClass0 := range map[float64][2]float32{0: {0.3, -1}, 0.5: {1.5, 1}, 1: {3, 2}} {
		table := &testnet.Table{}
		for _, label := range labels {
			table.Rows = append(table.Rows, []float32{leadOfClass0[label], 0})
		}
		job := table.Job(t, configure(t, "logit_adjust", 1), 1, labels)
		job.Split.Valid = job.Split.Train
		o := testnet.Fit(t, job)
		tau := float64(o.Net.Offset[1]-o.Net.Offset[0]) / math.Log(9)
		if math.Abs(tau-want) > 1e-5 || o.History[0].Valid != 1 {
			t.Errorf("it takes tau = %v for %v, and scores %v", tau, want, o.History[0].Valid)
		}
	}
}

func TestShortRunsAreNotBase(t *testing.T) {
	for _, epochs := range []int{3, 50} {
		fit := func(name string) string {
			job := testnet.Job(t, "linear", configure(t, name, epochs), epochs, data.Setting{Noise: 0.5})
			job.Device = testenv.Device(t, 1)
			return testnet.Bits(t, testnet.Fit(t, answered(job)))
		}
		base := fit("base")
		for _, name := range onceByDefault {
			if fit(name) == base {
				t.Errorf("with its defaults and %d epochs, %s does nothing", epochs, name)
			}
		}
	}
}
