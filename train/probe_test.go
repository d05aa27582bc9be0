package train_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/train"
)

type starter func(run *train.Run)

func (s starter) Start(run *train.Run) error {
	s(run)
	return nil
}

func TestAProbeShowsItsLogitsAndMargins(t *testing.T) {
	table := &testnet.Table{Rows: [][]float32{{3, 1, 0}, {0, 5, 1}, {2, 2, 2}}}
	var f *train.Findings
	o := testnet.Fit(t, table.Job(t, starter(func(run *train.Run) {
		f = run.Probe(train.Probe{Epochs: 2, IDs: []int{1, 0}, Labels: []int{0, 2, 0}, Margins: true})
	}), 1, nil))
	if got := fmt.Sprint(table.Trained, f.Margins); got != "[[0 1] [0 1] [0 1 2]] [[2 -4 NaN] [2 -4 NaN]]" {
		t.Errorf("the passes and the margins are %s", got)
	}
	if want := fmt.Sprint(table.Rows); fmt.Sprint(f.Last) != want || fmt.Sprint(f.Best) != want {
		t.Errorf("the logits are %v and %v", f.Last, f.Best)
	}
	if o.ProbeSeconds != f.Seconds || f.Seconds <= 0 || o.ExamplesSeen != 3 {
		t.Errorf("the probe took %v s, and the outcome is %+v", f.Seconds, o)
	}
	// The probe trains on 2 examples twice, and scores all 3 with its last and its best weights.
	if f.Cost != (train.Cost{Forward: 10, Backward: 4}) || o.Cost != (train.Cost{Forward: 13, Backward: 7}) {
		t.Errorf("the probe costs %v, and the run %v", f.Cost, o.Cost)
	}
}

func TestProbesAreFreshNetsThatLeaveTheRunAlone(t *testing.T) {
	var first, again, second, wider *train.Findings
	probed := testnet.Fit(t, testnet.Job(t, "gcn", starter(func(run *train.Run) {
		first = run.Probe(train.Probe{})
		again = run.Probe(train.Probe{IDs: run.All(), Epochs: run.Epochs()})
		second = run.Probe(train.Probe{Number: 1})
		labels := run.Labels()
		labels[0] = run.Classes()
		wider = run.Probe(train.Probe{Labels: labels})
	}), 2, data.Setting{}))
	if !slices.Equal(first.Last[0], again.Last[0]) || slices.Equal(first.Last[0], second.Last[0]) {
		t.Errorf("probes 0, 0 and 1 give %v, %v and %v", first.Last[0], again.Last[0], second.Last[0])
	}
	if len(wider.Last[0]) != 4 {
		t.Errorf("with one more class the logits are %v", wider.Last[0])
	}
	plain := testnet.Fit(t, testnet.Job(t, "gcn", &base{}, 2, data.Setting{}))
	if testnet.Bits(t, probed) != testnet.Bits(t, plain) || probed.PeakMemory != plain.PeakMemory {
		t.Errorf("the probes changed the run's weights, or its memory from %d to %d", plain.PeakMemory, probed.PeakMemory)
	}
}

// rollCall answers each probe with a logit that counts how often it would have trained on the example.
type rollCall struct{ left [][]int }

func (c *rollCall) Findings(
	ctx context.Context, _ string, job train.Job, fit func(train.Job) (*train.Findings, error),
) (*train.Findings, error) {
	outcome, err := train.Fit(ctx, job)
	if err != nil {
		return nil, err
	}
	findings, err := fit(job)
	left := make([]int, 3)
	for id, e := range outcome.Examples {
		findings.Last[id][0] = float32(e.Times)
		if e.Times == 0 {
			left[job.Split.TrainLabels[id]]++
		}
	}
	c.left = append(c.left, left)
	return findings, err
}

func TestFoldsJudgeEachExampleUnseen(t *testing.T) {
	var f *train.Findings
	job := testnet.Job(t, "gcn", starter(func(run *train.Run) { f = run.Folds(3, train.Probe{}) }), 1, data.Setting{})
	store := &rollCall{}
	job.Probes = store
	testnet.Fit(t, job)
	for id, logits := range f.Last {
		if logits[0] != 0 {
			t.Errorf("example %d was judged by a probe that trained on it", id)
		}
	}
	sizes := make([]float64, 3)
	for _, label := range job.Split.TrainLabels {
		sizes[label]++
	}
	for _, left := range store.left {
		for class, size := range sizes {
			if len(store.left) != 3 || math.Abs(float64(left[class])-size/3) >= 1 {
				t.Fatalf("of classes with %v examples the folds have %v", sizes, store.left)
			}
		}
	}
}

func TestWrongProbes(t *testing.T) {
	for want, method := range map[string]starter{
		"into 25 folds":          func(run *train.Run) { run.Folds(25, train.Probe{}) },
		"no example":             func(run *train.Run) { run.Probe(train.Probe{IDs: []int{}}) },
		"an id outside 0 to 23":  func(run *train.Run) { run.Probe(train.Probe{IDs: []int{24}}) },
		"each of the 24 ids":     func(run *train.Run) { run.Probe(train.Probe{Labels: []int{0}}) },
		"cannot train for -1 ep": func(run *train.Run) { run.Probe(train.Probe{Epochs: -1}) },
	} {
		_, err := train.Fit(t.Context(), testnet.Job(t, "gcn", method, 1, data.Setting{}))
		testenv.WantError(t, err, want)
	}
}

func TestNoCutPartsAGroup(t *testing.T) {
	const size, groups = 24, 8
	table := &testnet.Table{Rows: slices.Repeat([][]float32{{1, 0, 0}}, size)}
	var held []int
	job := table.Job(t, starter(func(run *train.Run) {
		run.Folds(3, train.Probe{})
		held, _ = run.HoldOut(0.2)
	}), 1, nil)
	job.Split.Dataset.Groups = nil
	for row := range job.Split.Dataset.Labels {
		job.Split.Dataset.Groups = append(job.Split.Dataset.Groups, row%groups)
	}
	testnet.Fit(t, job)
	if len(table.Trained) != 4 || len(held) != 6 {
		t.Fatalf("it held %v out, and trained on %v", held, table.Trained)
	}
	for _, ids := range append(table.Trained, held) {
		for _, id := range ids {
			if len(ids) == size || !slices.Contains(ids, (id+groups)%size) {
				t.Fatalf("%v is all, or parts a group", ids)
			}
		}
	}
}
