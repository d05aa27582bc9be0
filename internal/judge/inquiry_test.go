package judge

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/cpu"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
)

// misled has six clusters in three classes. A rule has given all of one cluster the wrong class.
func misled(t *testing.T, n, width, threads int) (q *Inquiry, truth []int) {
	stream := random.Seed(1).Rand()
	task := Task{Kind: Kernel, Blend: true, Rows: data.Span(0, n), Classes: 3, Threads: threads}
	var vectors [][]float32
	for i := range n {
		vector := make([]float32, width)
		for j := range vector {
			vector[j] = float32(0.1 * stream.NormFloat64())
		}
		vector[i%6] += 2
		vectors = append(vectors, vector)
		truth = append(truth, i%3)
		task.Labels = append(task.Labels, []int{0, 1, 2, 1, 1, 2}[i%6])
	}
	task.Features = []describe.Features{describe.Vectors("clusters", vectors)}
	findings, err := task.Fit(t.Context())
	testenv.Must(t, err)
	return task.Inquire(findings.Scores), truth
}

func firstAnswers(truth []int, n int) data.Answers {
	answers := data.Answers{}
	for i, class := range truth[:n] {
		answers[i] = class
	}
	return answers
}

func TestAFewAnswersMendWhatTheJudgeTookForTheTruth(t *testing.T) {
	for _, width := range []int{6, 100} {
		q, truth := misled(t, 300, width, 1)
		for answers, wantWrong := range map[int]int{0: 50, 24: 0} {
			posterior, err := q.Posterior(t.Context(), firstAnswers(truth, answers))
			testenv.Must(t, err)
			wrong := 0
			for i, p := range posterior {
				if metric.Predict(p) != truth[i] {
					wrong++
				}
				if sum := p[0] + p[1] + p[2]; math.Abs(float64(sum)-1) > 1e-5 || slices.Min(p) < 0 || i < answers && p[truth[i]] != 1 {
					t.Fatalf("the example %d has %v", i, p)
				}
			}
			if wrong != wantWrong {
				t.Errorf("with %d features and %d answers, %d stay wrong, not %d", width, answers, wrong, wantWrong)
			}
		}
	}
}

func TestThePosteriorHasTheSameBitsOnAnyThreads(t *testing.T) {
	var all [][][]float32
	for _, threads := range []int{1, 3} {
		q, truth := misled(t, 700, 100, threads)
		posterior, err := q.Posterior(t.Context(), firstAnswers(truth, 300))
		testenv.Must(t, err)
		all = append(all, posterior)
	}
	if !reflect.DeepEqual(all[0], all[1]) {
		t.Error("they differ")
	}
}

// With one class and no leads, a fit is a plain Gaussian process.
func TestAFitSolvesItsSystem(t *testing.T) {
	const m, strength = 70, 0.3
	dev := device(t)
	q, _ := misled(t, m, 6, 1)
	testenv.Must(t, q.draw(t.Context(), dev))
	s := q.sketches[1]
	kernel := dev.NewMatrix(m, m)
	s.likeness(dev, q.task.Rows)(kernel, q.task.Rows)
	covariance, surprise := mat.NewDense(m, m, nil), make([]float64, m)
	for i := range m {
		for j := range m {
			distance := 0.0
			for k := range s.width {
				distance += math.Pow(float64(s.values[i*s.width+k]-s.values[j*s.width+k]), 2)
			}
			covariance.Set(i, j, strength*math.Exp(-distance))
		}
		covariance.Set(i, i, 1+strength)
		surprise[i] = math.Sin(float64(i))
	}
	var solved mat.VecDense
	testenv.Must(t, solved.SolveVec(covariance, mat.NewVecDense(m, surprise)))
	logDet, _ := mat.LogDet(covariance)
	wantLikelihood := -m/2*math.Log(mat.Dot(&solved, mat.NewVecDense(m, surprise))/m) - logDet/2
	solved.ScaleVec(strength, &solved)

	terms := append(lists.Convert[float32](surprise), make([]float32, 2*m)...)
	fit, likelihood, ok := fitAt(dev, strength, kernel, cpu.MatrixOf(terms, m))
	if !ok || !testenv.Near(fit.pulls, solved.RawVector().Data, 1e-4) || math.Abs(likelihood-wantLikelihood) > 1e-2 {
		t.Errorf("the likelihood is %v, not %v, or the pulls differ", likelihood, wantLikelihood)
	}
}

func TestSharpeningKeepsEachClasssTotal(t *testing.T) {
	rows := [][]float32{{0.7, 0.3}, {0.6, 0.4}, {0.9, 0.1}, {0.4, 0.6}}
	sharpen(rows)
	if total := rows[0][1] + rows[1][1] + rows[2][1] + rows[3][1]; math.Abs(float64(total)-1.4) > 1e-3 || rows[2][1] > 0.03 {
		t.Errorf("the rows are %v", rows)
	}
}

func TestQuestionsKeepAFairSampleAndNeverRepeat(t *testing.T) {
	q, truth := misled(t, 300, 6, 1)
	var ids []string
	for i := range truth {
		ids = append(ids, strconv.Itoa(i))
	}
	asker := NewAsker(ids, q.task.Labels, 5)
	answers := data.Answers{}
	asked, err := q.Simulate(t.Context(), asker, q.task.Rows, 200, func(i int) int {
		answers[i] = truth[i]
		return truth[i]
	})
	testenv.Must(t, err)
	if len(answers) != 200 || !slices.Equal(asked[:firstRandom], asker.Order[:firstRandom]) || len(asker.Sample(answers)) < 85 {
		t.Errorf("%d were answered, with a sample of %d", len(answers), len(asker.Sample(answers)))
	}
	if rest := asker.Next(answers, asker.Order, 1000); len(rest) != 100 {
		t.Errorf("%d questions are left", len(rest))
	}
}
