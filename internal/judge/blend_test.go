package judge

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// noisyJudge adds signal to the score of each label, among three.
func noisyJudge(stream *rand.Rand, labels []int, signal, scale float64) (scores [][]float32) {
	for _, label := range labels {
		row := []float64{stream.NormFloat64(), stream.NormFloat64(), stream.NormFloat64()}
		row[label] += signal
		scores = append(scores, []float32{float32(scale * row[0]), float32(scale * row[1]), float32(scale * row[2])})
	}
	return scores
}

func TestBlend(t *testing.T) {
	stream, labels := rand.New(rand.NewPCG(1, 2)), rings(3000).Labels
	a, b := noisyJudge(stream, labels, 1, 1), noisyJudge(stream, labels, 1, 1000)
	useless, contrary := noisyJudge(stream, labels, 0, 1), noisyJudge(stream, labels, -2, 1)

	// Two independent judges with the signal 1 are worth one with √2, which is right 74.6% of the time.
	if got := accuracy(labels, blendOf([][][]float32{a, useless, b}, labels)); got < 0.73 || got > 0.77 {
		t.Errorf("the blend is right on %v, and one judge on %v", got, accuracy(labels, a))
	}
	if got := accuracy(labels, blendOf([][][]float32{useless, contrary}, labels)); got > 0.36 {
		t.Errorf("a judge that leans away from the labels gives %v of them away", got)
	}

	problem := blend{judges: [][][]float32{a, useless}, scales: []float64{0.7, 1.2}, labels: labels}
	x, got := []float64{0.3, -0.5, -1}, make([]float64, 3)
	want := fd.Gradient(nil, func(x []float64) float64 { return problem.loss(x, got) }, x, nil)
	problem.loss(x, got)
	if !testenv.Near(got, want, 1e-4) {
		t.Errorf("the gradient is %v, and by differences %v", got, want)
	}
}

func TestNearestMeansEqualsRefits(t *testing.T) {
	task := rings(chunk + 20)
	scores, err := seat(task).nearestMeans(t.Context(), device(t), task.Features[0])
	testenv.Must(t, err)
	points := slices.Collect(slices.Chunk(task.Features[0].Load(task.Rows), 2))
	for _, left := range []int{0, 7, chunk + 3} {
		var sums [3][3]float32 // by class: x, y and the count
		for i, label := range task.Labels {
			if i != left {
				sums[label] = [3]float32{sums[label][0] + points[i][0], sums[label][1] + points[i][1], sums[label][2] + 1}
			}
		}
		var want []float32
		for _, sum := range sums {
			dx, dy := points[left][0]-sum[0]/sum[2], points[left][1]-sum[1]/sum[2]
			want = append(want, -(dx*dx+dy*dy)/2)
		}
		if !testenv.Near(scores[left], want, 1e-5) {
			t.Errorf("example %d has %v, and a refit gives %v", left, scores[left], want)
		}
	}

	lone := taskOf(Kernel, [][]float32{{0}, {1}, {9}}, []int{0, 0, 1})
	scores, err = seat(lone).nearestMeans(t.Context(), device(t), lone.Features[0])
	testenv.Must(t, err)
	if scores[2][1] > scores[2][0] {
		t.Errorf("a class's only example vouches for itself: %v", scores[2])
	}
}

func TestAgreement(t *testing.T) {
	for name, c := range map[string]struct {
		counts         [2][2]int // by label and answer
		share, chance  float64
		byChance, weak bool
	}{
		"good":                {[2][2]int{{45, 5}, {15, 35}}, 0.8, 0.5, false, false},
		"always the majority": {[2][2]int{{950, 0}, {50, 0}}, 0.95, 0.95, true, true},
		"real but slight":     {[2][2]int{{300, 200}, {200, 300}}, 0.6, 0.5, false, true},
		"too few to tell":     {[2][2]int{{2, 0}, {0, 2}}, 1, 0.5, true, true},
	} {
		var scores [][]float32
		var labels []int
		for label, answers := range c.counts {
			for answer, count := range answers {
				scores = append(scores, slices.Repeat([][]float32{{0.5, float32(answer)}}, count)...)
				labels = append(labels, slices.Repeat([]int{label}, count)...)
			}
		}
		a := Agree(scores, labels)
		if a.Share != c.share || a.Chance != c.chance || a.ByChance() != c.byChance || a.Weak() != c.weak {
			t.Errorf("%s: %v; by chance %t, weak %t", name, a, a.ByChance(), a.Weak())
		}
	}
}

func TestSmoothingKeepsOnlyAPattern(t *testing.T) {
	const classes, n = 30, 1500
	stream := rand.New(rand.NewPCG(5, 6))
	// unevenness is the largest chance of one mistake, for labels that are wrong 30% of the time.
	unevenness := func(shift func() int) (before, after float64) {
		scores, labels := make([][]float32, n), make([]int, n)
		for i := range n {
			scores[i], labels[i] = make([]float32, classes), i%classes
			scores[i][i%classes] = 1
			if stream.Float64() < 0.3 {
				labels[i] = (i + shift()) % classes
			}
		}
		bold, _ := Calibrate(scores, labels)
		smoothed := bold.Smoothed(labels)
		for class := range classes {
			bold.Transition[class][class], smoothed.Transition[class][class] = 0, 0
			before = max(before, slices.Max(bold.Transition[class]))
			after = max(after, slices.Max(smoothed.Transition[class]))
		}
		return before, after
	}
	const even = 0.3 / (classes - 1)
	if before, after := unevenness(func() int { return 1 + stream.IntN(classes-1) }); before < 2*even || after > 1.3*even {
		t.Errorf("under even noise the largest chance goes from %v to %v, not to %v", before, after, even)
	}
	if before, after := unevenness(func() int { return 1 }); after < 0.9*before {
		t.Errorf("under pair noise it falls from %v to %v", before, after)
	}
}
