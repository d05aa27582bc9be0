package judge

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/tensor"
)

func taskOf(kind Kind, features [][]float32, labels []int) Task {
	return Task{
		Kind:     kind,
		Features: []describe.Features{describe.Vectors("test", features)},
		Rows:     data.Span(0, len(labels)),
		Labels:   labels,
		Classes:  3,
	}
}

// rings has a class for each of three distances from the origin.
func rings(n int) Task {
	stream := rand.New(rand.NewPCG(1, 2))
	features, labels := make([][]float32, n), make([]int, n)
	for i := range n {
		labels[i] = stream.IntN(3)
		radius := float64(1+labels[i]) + 0.15*stream.NormFloat64()
		sin, cos := math.Sincos(2 * math.Pi * stream.Float64())
		features[i] = []float32{float32(radius * sin), float32(radius * cos)}
	}
	return taskOf(Kernel, features, labels)
}

func fit(t *testing.T, task Task, threads int) *Findings {
	t.Helper()
	task.Threads = threads
	findings, err := task.Fit(t.Context())
	testenv.Must(t, err)
	return findings
}

func accuracy(labels []int, scores [][]float32) float64 {
	share, _ := metric.Accuracy.Score(labels, scores)
	return share
}

func TestAgainstRefitsInNumPy(t *testing.T) {
	type fixture struct {
		Kind                  Kind
		Features, Scores, New [][]float32
		Labels                []int
		Penalty               float64
	}
	for name, c := range testenv.Fixture[fixture](t, "judges") {
		task := taskOf(c.Kind, c.Features, c.Labels)
		found := fit(t, task, 1)
		rows := data.Span(len(c.Labels), len(c.Features))
		predicted, err := task.Predict(t.Context(), found.Weights, rows)
		testenv.Must(t, err)
		if found.Penalty != c.Penalty {
			t.Errorf("%s: the penalty is %v, not %v", name, found.Penalty, c.Penalty)
		}
		got := slices.Concat(slices.Concat(found.Scores, predicted)...)
		for i, want := range slices.Concat(slices.Concat(c.Scores, c.New)...) {
			if !(math.Abs(float64(got[i]-want)) < 3e-3) { // the landmarks' jitter is 1e-3
				t.Errorf("%s: example %d has the score %v, not %v", name, i/3, got[i], want)
			}
		}
	}
}

// With fewer landmarks than examples too, and in any chunk.
func TestAnExamplesLabelMovesOnlyTheOthersScores(t *testing.T) {
	task := rings(chunk + 100)
	scores := func() (all [][]float32) {
		r, err := seat(task).sum(t.Context(), testenv.Device(t, 1), task.Features[0], 100)
		testenv.Must(t, err)
		defer r.release()
		s := r.solve(r.tape, r.all, penalties[0])
		testenv.Must(t, r.each(t.Context(), task.Rows, func(tape *tensor.Tape, phi *tensor.Tensor, first int) {
			all = append(all, s.leftOut(tape, phi, task.Labels[first:])...)
		}))
		return all
	}
	for _, id := range []int{7, chunk + 7} {
		before := scores()
		class := task.Labels[id]
		task.Labels[id] = (class + 1) % 3
		others := 0.0
		for i, row := range scores() {
			change := math.Abs(float64(row[class] - before[i][class]))
			if i == id && change > 5e-4 {
				t.Errorf("example %d's own label moved its score by %v", id, change)
			}
			others = max(others, change)
		}
		if others < 0.005 {
			t.Errorf("example %d's label moved the others' scores by only %v", id, others)
		}
	}
}

func TestSameBitsOnAnyThreads(t *testing.T) {
	for name, n := range map[string]int{"few": pilotLandmarks + 40, "more than landmarks": landmarks + chunk} {
		t.Run(name, func(t *testing.T) {
			if n > landmarks {
				testenv.Full(t)
			}
			task := rings(n)
			alone := fit(t, task, 1)
			if !reflect.DeepEqual(alone, fit(t, task, 3)) {
				t.Error("three threads found something else")
			}
			if share := accuracy(task.Labels, alone.Scores); share < 0.98 {
				t.Errorf("only %v of the rings were told apart", share)
			}
		})
	}
}

func TestOddData(t *testing.T) {
	for name, features := range map[string][][]float32{
		"one example":     {{1, 2}},
		"two":             {{1, 2}, {3, 5}},
		"all alike":       slices.Repeat([][]float32{{4, 4}}, 70),
		"copies, outlier": append(slices.Repeat([][]float32{{0, 0}, {1, 0}}, 40), []float32{1e6, 1e6}),
	} {
		for _, kind := range []Kind{Kernel, Linear} {
			labels := make([]int, len(features))
			for i := range labels {
				labels[i] = i % 2
			}
			task := taskOf(kind, features, labels)
			found := fit(t, task, 1)
			_, err := task.Predict(t.Context(), found.Weights, []int{0})
			testenv.Must(t, err)
			bold, _ := Calibrate(found.Scores, labels)
			for _, p := range bold.Posterior(found.Scores, labels) {
				if !(math.Abs(float64(p[0]+p[1]+p[2]-1)) < 1e-5) {
					t.Errorf("%s, %s: the probabilities are %v", name, kind, p)
				}
			}
		}
	}
}

func TestFitStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := rings(20).Fit(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("after an interruption: %v", err)
	}
	nan := float32(math.NaN())
	for _, kind := range []Kind{Kernel, Linear} {
		_, err := taskOf(kind, [][]float32{{1}, {nan}, {2}}, []int{0, 1, 2}).Fit(t.Context())
		testenv.WantError(t, err, "not finite")
	}
}

func TestMemoryDoesNotGrowWithTheExamples(t *testing.T) {
	testenv.Full(t)
	var peaks []int64
	for _, n := range []int{4 * chunk, 40 * chunk} {
		dev := testenv.Device(t, 1)
		task := rings(n)
		found, err := task.fitOn(t.Context(), dev)
		testenv.Must(t, err)
		_, peak := dev.Memory()
		peaks = append(peaks, peak)
		if share := accuracy(task.Labels, found.Scores); share < 0.99 {
			t.Errorf("only %v of %d examples were told apart", share, n)
		}
	}
	t.Log("the tensors' peaks:", peaks)
	if peaks[1] > peaks[0] {
		t.Errorf("the peak grew from %d to %d bytes", peaks[0], peaks[1])
	}
}
