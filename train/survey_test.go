package train_test

import (
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/train"
)

// onALine trains tabmlp on 300 numbers, of which the upper half has class 1, and validates on every tenth.
func onALine(t *testing.T, method any, epochs int) train.Job {
	d := &data.Dataset{Classes: []string{"low", "high"}, Metric: metric.Accuracy}
	var values []float32
	for row := range 300 {
		values, d.Labels = append(values, float32(row)), append(d.Labels, row/150)
		if row%10 == 5 {
			d.Valid = append(d.Valid, row)
		} else {
			d.Train = append(d.Train, row)
		}
	}
	d.Examples = tabular.NewSet(values, 1)
	spec, err := model.Lookup("tabmlp")
	testenv.Must(t, err)
	job := testnet.Job(t, "tabmlp", method, epochs, data.Setting{})
	job.BatchSize = 50
	job.Plan, err = spec.Plan(t.Context(), model.Task{Dataset: d})
	testenv.Must(t, err)
	job.Split, err = d.Split(data.Setting{}, 1)
	testenv.Must(t, err)
	return job
}

// blind holds examples out, and has a probe train without them too.
type blind struct {
	held     []int           `state:"-"`
	findings *train.Findings `state:"-"`
}

func (m *blind) Start(run *train.Run) (err error) {
	if m.held, err = run.HoldOut(0.5); err != nil {
		return err
	}
	m.findings = run.Probe(train.Probe{Epochs: 1, IDs: run.All()})
	return nil
}

func TestCutsComeFromNoLabelThatIsNotTrainedOn(t *testing.T) {
	first, second := &blind{}, &blind{}
	want := testnet.Bits(t, testnet.Fit(t, onALine(t, first, 1)))

	job := onALine(t, second, 1)
	for _, id := range first.held {
		job.Split.TrainLabels[id] = id / 40 % 2
	}
	for id, row := range job.Split.Train {
		job.Split.Dataset.Labels[row] = id / 30 % 2 // the true ones, under noise
	}
	if testnet.Bits(t, testnet.Fit(t, job)) != want {
		t.Error("the net has learnt from labels that were held out, or from the true ones")
	}
	if !slices.EqualFunc(first.findings.Last, second.findings.Last, slices.Equal) {
		t.Error("the probe has")
	}
}

func TestTheBrierScoreTellsApartEpochsWithOneAccuracy(t *testing.T) {
	job := func() train.Job {
		job := onALine(t, &base{}, 8)
		for id := 0; id < len(job.Split.TrainLabels); id += 9 {
			job.Split.TrainLabels[id] ^= 1
		}
		job.Recipe.Rate /= 30
		return job
	}
	byBrier, byScore := job(), job()
	byScore.Recipe.ByBrier = false
	chosen, first := testnet.Fit(t, byBrier), testnet.Fit(t, byScore)
	top := first.History[first.BestEpoch-1].Valid
	if chosen.BestEpoch <= first.BestEpoch || chosen.History[chosen.BestEpoch-1].Valid != top {
		t.Errorf("it chose epoch %d, and accuracy %d, of %v", chosen.BestEpoch, first.BestEpoch, first.History)
	}
	if resumed := testnet.FitInterrupted(t, job, 7); testnet.Bits(t, resumed) != testnet.Bits(t, chosen) {
		t.Errorf("a resumed run chose epoch %d, not %d", resumed.BestEpoch, chosen.BestEpoch)
	}
}
