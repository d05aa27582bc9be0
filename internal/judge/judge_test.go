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
	"github.com/curbench-go/curbench/internal/engine/cpu"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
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

func device(t *testing.T) *cpu.CPU {
	dev, err := Task{Threads: 1}.open()
	testenv.Must(t, err)
	t.Cleanup(dev.Close)
	return dev
}

// leftOutAt returns the seats' scores, with so many landmarks.
func leftOutAt(t *testing.T, task Task, most int, penalty float64) (all [][]float32) {
	s := seat(task)
	b, err := s.basis(device(t), task.Features[0], most)
	testenv.Must(t, err)
	b.skipWhitening(len(s.rows), penalty)
	r, err := s.sum(t.Context(), b)
	testenv.Must(t, err)
	gather := func(_ int, some [][]float32, _ []int) { all = append(all, some...) }
	testenv.Must(t, r.leaveOut(t.Context(), []*solution{r.solve(r.all, penalty)}, gather))
	return all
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
	scores := func() [][]float32 {
		return leftOutAt(t, task, 100, penalties[0])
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

// words has a few dense features, and more than a slab of sparse ones.
func words(kind Kind, n int) Task {
	stream := rand.New(rand.NewPCG(3, 4))
	features, labels := make([][]float32, n), make([]int, n)
	for i := range n {
		labels[i] = stream.IntN(3)
		features[i] = make([]float32, slabFeatures+200)
		for j := range 5 {
			features[i][7*j+1] = 3 + float32(stream.NormFloat64())
		}
		for range 30 {
			features[i][stream.IntN(slabFeatures)+100*labels[i]] += stream.Float32()
		}
	}
	return taskOf(kind, features, labels)
}

func TestShortcutsOnlyRoundOtherwise(t *testing.T) {
	const most, penalty = 150, 1
	for _, kind := range []Kind{Kernel, Linear} {
		task := words(kind, 500)
		task.Groups = slices.Concat(data.Span(0, 470), data.Span(0, 30))
		want := slices.Concat(leftOutAt(t, task, most, penalty)...)
		task.Quick = true
		if got := slices.Concat(leftOutAt(t, task, most, penalty)...); !testenv.Near(got, want, 1e-4) {
			t.Errorf("%s: the scores start with %v, not %v", kind, got[:3], want[:3])
		}

		b, err := seat(task).basis(device(t), task.Features[0], most)
		testenv.Must(t, err)
		whitened := b.phi(task.Rows)
		if b.skipWhitening(len(task.Rows), penalty); b.sparse == nil || b.centre == nil {
			t.Fatalf("%s: a shortcut was not taken", kind)
		}
		weights := cpu.MatrixOf(want[:b.width], b.width)
		before := b.dev.Product(weights, b.phi(task.Rows).T(), nil).Row(0)
		b.whitened(weights)
		if after := b.dev.Product(weights, whitened.T(), nil).Row(0); !testenv.Near(after, before, 1e-3) {
			t.Errorf("%s: the whitened weights give %v, not %v", kind, after[:3], before[:3])
		}
	}
}

func TestFewDimensionsAreWhitened(t *testing.T) {
	task := rings(2000)
	task.Quick = true
	b, err := seat(task).basis(device(t), task.Features[0], 100)
	testenv.Must(t, err)
	if b.skipWhitening(len(task.Rows), penalties[0]); b.centre != nil {
		t.Error("they are not")
	}
}

func TestWhiteningMovesIntoTheSolution(t *testing.T) {
	task := rings(600)
	task.Groups = slices.Concat(data.Span(0, 570), data.Span(0, 30))
	want := slices.Concat(leftOutAt(t, task, 200, penalties[0])...)
	task.Quick = true
	s := seat(task)
	b, err := s.basis(device(t), task.Features[0], 200)
	testenv.Must(t, err)
	r, err := s.sum(t.Context(), b)
	testenv.Must(t, err)
	clear(r.kept)
	var got []float32
	gather := func(_ int, some [][]float32, _ []int) { got = append(got, slices.Concat(some...)...) }
	testenv.Must(t, r.leaveOut(t.Context(), []*solution{r.solve(r.all, penalties[0])}, gather))
	if !testenv.Near(got, want, 5e-4) {
		t.Errorf("the scores start with %v, not %v", got[:3], want[:3])
	}
}

func TestAQuickFitFindsTheSamePenalty(t *testing.T) {
	shuffled := rings(200)
	slices.Reverse(shuffled.Labels)
	for _, task := range []Task{rings(200), shuffled, words(Kernel, 200)} {
		want := fit(t, task, 1)
		task.Quick = true
		got := fit(t, task, 1)
		if got.Penalty != want.Penalty || !reflect.DeepEqual(got, fit(t, task, 3)) {
			t.Errorf("the penalty is %v, not %v, or three threads found something else", got.Penalty, want.Penalty)
		}
	}
}

func TestOddData(t *testing.T) {
	for name, features := range map[string][][]float32{
		"one example":     {{1, 2}},
		"mostly zeros":    append(slices.Repeat([][]float32{make([]float32, 9)}, 70), []float32{8: 1}),
		"two":             {{1, 2}, {3, 5}},
		"all alike":       slices.Repeat([][]float32{{4, 4}}, 70),
		"copies, outlier": append(slices.Repeat([][]float32{{0, 0}, {1, 0}}, 40), []float32{1e6, 1e6}),
	} {
		for k, kind := range []Kind{Kernel, Linear, Kernel} {
			labels := make([]int, len(features))
			for i := range labels {
				labels[i] = i % 2
			}
			task := taskOf(kind, features, labels)
			task.Quick = k == 2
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
	for _, n := range []int{16 * chunk, 60 * chunk} {
		dev := device(t)
		task := rings(n)
		found, err := task.fitOn(t.Context(), dev)
		testenv.Must(t, err)
		_, peak := dev.Usage()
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
