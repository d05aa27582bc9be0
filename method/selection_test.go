package method

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func TestRankedSelections(t *testing.T) {
	for words, passes := range map[string]string{
		"spl grow_epochs=3":                              "[[1 4] [1 2 4 5] [0 1 2 3 4 5]]",
		"spl grow_epochs=3 order=hard":                   "[[0 3] [0 2 3 5] [0 1 2 3 4 5]]",
		"spl grow_epochs=3 grow_fn=geom start_rate=0.05": "[[4] [1 2 4] [0 1 2 3 4 5]]",     // 6·0.136, 6·0.368
		"spl grow_epochs=9 grow_fn=root-3":               "[[1 2 4] [1 2 4 5] [0 1 2 4 5]]", // 6·0.481, 6·0.606, 6·0.693
		"ttcl grow_epochs=6":                             "[[0] [0 1] [0 1 2]]",
		"scores grow_epochs=6 start_rate=0.2":            "[[0 5] [0 1 5] [0 1 2 5]]",
		// Shares of 0.2, 0.4, 0.4. After two epochs the difficulties are 1.72 0.68 1.04 2.32 1.32 2.08.
		"adaptive_cl pace_p=0.2 pace_q=2 pace_r=2 inv=2 alpha=0.8": "[[0] [0 1] [1 2]]",
	} {
		table := testnet.WithLosses(2, 0.5, 0.8, 2.1, 0.4, 1.1)
		job := table.Job(t, configure(t, words, 3), 3, nil)
		job.Teacher = testnet.WithLosses(0.6, 1.4, 2, 3.2, 5, 6)
		testnet.Fit(t, job)
		want(t, words, table.Trained, passes)
	}
}

func TestSoftWeights(t *testing.T) {
	for _, c := range []struct {
		function string
		losses   []float64 // the third is λ
		weights  []float64
	}{
		{"linear", []float64{0.2, 0.6, 0.8, 2}, []float64{0.75, 0.25, 0, 0}},
		{"polynomial-3", []float64{0.2, 0.6, 0.8, 2}, []float64{0.86603, 0.5, 0, 0}},
		{"logarithmic", []float64{0.2, 0.6, 0.8, 2}, []float64{0.56932, 0.13865, 0, 0}},
		{"logarithmic", []float64{1, 2, 3, 4}, []float64{0.5, 0.20752, 0, 0}},
		{"logistic", []float64{0.2, 0.6, 0.8, 2}, []float64{0.93577, 0.79689, 0.72466, 0.33548}},
	} {
		m := configure(t, "spl start_rate=0.5 grow_epochs=2 weight_fn="+c.function, 1)
		if got := weightsOf(testnet.Fit(t, testnet.WithLosses(c.losses...).Job(t, m, 1, nil))); !testenv.Near(got, c.weights, 1e-4) {
			t.Errorf("%v: the weights are %v", c, got)
		}
	}
}

func TestTiesAndControls(t *testing.T) {
	labels := slices.Concat(make([]int, 50), slices.Repeat([]int{1}, 50))
	ofFirstClass := func(words string, row []float32) int {
		table := &testnet.Table{Rows: slices.Repeat([][]float32{row}, 100)}
		testnet.Fit(t, table.Job(t, configure(t, "spl grow_epochs=5 "+words, 2), 2, labels))
		want(t, words, sizes(table.Trained), "[20 40]")
		for _, id := range table.Trained[0] {
			if !slices.Contains(table.Trained[1], id) {
				t.Errorf("%s: the second subset lacks example %d of the first", words, id)
			}
		}
		count, _ := slices.BinarySearch(table.Trained[1], 50)
		return count
	}
	equal, firstIsEasy := []float32{0, 0}, []float32{1, 0}
	want(t, "easy and balanced", []int{ofFirstClass("", firstIsEasy), ofFirstClass("balanced=true", firstIsEasy)}, "[40 20]")
	for _, count := range []int{ofFirstClass("", equal), ofFirstClass("order=random", firstIsEasy)} {
		if count < 12 || count > 28 {
			t.Errorf("%d of 40 examples that should be random are of the first class", count)
		}
	}
}

// A draw of one example takes each in proportion to its weight.
func TestDraws(t *testing.T) {
	const epochs = 3000
	for words, chances := range map[string][]float64{
		"dihcl warm_epoch=1 decay_rate=0 bottom_size=0 discount_factor=1":                 {0.125, 0.25, 0.625},
		"dihcl warm_epoch=1 decay_rate=0 bottom_size=0 discount_factor=1 sample_type=exp": {0.1235, 0.1894, 0.6871}, // exp(0.8558·ℓ)
		"mcl warm_epoch=0 schedule_epoch=9999 initial_size=0 fe_lambda=1":                 {0.125, 0.25, 0.625},
		// Only the third row's feature is not near 0, so it has all the centrality: (0.125, 0.25, 1.625)/2, nearly.
		"mcl warm_epoch=0 schedule_epoch=9999 initial_size=0": {0.0625, 0.1265, 0.811},
	} {
		table := testnet.WithLosses(0.5, 1, 2.5)
		job := table.Job(t, configure(t, words, epochs), epochs, nil)
		job.Recipe.Rate, job.Method = 1, frozen{job.Method}
		if got := weightsOf(testnet.Fit(t, job)); !testenv.Near(got, chances, 0.04) {
			t.Errorf("%s: the examples were drawn at the rates %v", words, got)
		}
	}
}

// frozen lets a method see a learning rate, and takes no step.
type frozen struct{ method any }

func (f frozen) Select(run *train.Run) []int { return f.method.(train.Selector).Select(run) }

func (f frozen) Start(run *train.Run) error {
	if m, ok := f.method.(train.Starter); ok {
		return m.Start(run)
	}
	return nil
}

func (f frozen) Loss(step *train.Step) *tensor.Tensor {
	if m, ok := f.method.(train.Weigher); ok {
		m.Weights(step)
	}
	return step.Tape.Affine(step.Mean(), 0, 0)
}

func TestSubsetSizes(t *testing.T) {
	for words, passes := range map[string]string{
		"mcl schedule_epoch=2 warm_epoch=1":                 "[100 100 10 100 40 40 100 70 70]", // each episode has an extra pass
		"dihcl warm_epoch=2 decay_rate=0.8":                 "[100 100 80 64 51 50]",
		"dihcl warm_epoch=0 sample_type=beta bottom_size=0": "[90 81 72 65 59 53]",
	} {
		table := testnet.WithLosses(slices.Repeat([]float64{1, 2}, 50)...)
		testnet.Fit(t, table.Job(t, configure(t, words, 6), 6, nil))
		want(t, words, sizes(table.Trained), passes)
	}
}

func TestHardness(t *testing.T) {
	// Two visits at η = 0.5: h = 0.1·0.9·a₁/η + 0.9·a₂/η, and nothing changes before the second.
	for kind, hardness := range map[string][]float64{"loss": {0.99, 3.96}, "loss_change": {0.09, 0.36}, "prediction_flip": {0.18, 0}} {
		m := configure(t, "dihcl warm_epoch=2 type="+kind, 2).(*dihcl)
		job := testnet.WithLosses(0.5, 2).Job(t, frozen{m}, 2, nil)
		job.Recipe.Rate = 0.5
		if testnet.Fit(t, job); !testenv.Near(m.hardness, hardness, 1e-6) {
			t.Errorf("%s: the hardness is %v", kind, m.hardness)
		}
	}
}

func TestCentrality(t *testing.T) {
	// At x = β the warp is 2^−γ, so with γ = 1 the rows become (2, 0), (1, 4) and (0, 2), which sum to (3, 6).
	m := configure(t, "mcl fe_gamma=1 fe_beta=0.5", 1).(*mcl)
	if got := m.central([][]float32{{2, -1}, {1, 4}, {0, 2}}); !testenv.Near(got, []float64{6.0 / 15, 27.0 / 15, 12.0 / 15}, 1e-6) {
		t.Errorf("the centralities are %v", got)
	}
}

func TestLocalToGlobal(t *testing.T) {
	// Whichever classes come first, the examples of a higher class have a lower entropy over them.
	for strategy, pick := range map[string]func([]int) int{"similar": slices.Max[[]int], "dissimilar": slices.Min[[]int]} {
		table := &testnet.Table{}
		for _, c := range []float32{0, 1, 2, 3, 4} {
			table.Rows = append(table.Rows, []float32{0, c, 2 * c, 3 * c, 4 * c})
		}
		m := configure(t, "lgl start_rate=0.2 grow_rate=0.2 grow_interval=2 strategy="+strategy, 3)
		o := testnet.Fit(t, table.Job(t, m, 3, data.Span(0, 5)))
		want(t, strategy, sizes(table.Trained), "[2 2 3]")
		first := table.Trained[0]
		rest := slices.DeleteFunc(data.Span(0, 5), func(c int) bool { return slices.Contains(first, c) })
		if !slices.Contains(table.Trained[2], pick(rest)) {
			t.Errorf("%s added to %v to give %v", strategy, first, table.Trained[2])
		}
		a, b := float64(first[0]), float64(first[1])
		if loss := (math.Log1p(math.Exp(a*(b-a))) + math.Log1p(math.Exp(b*(a-b)))) / 2; math.Abs(float64(o.History[0].Loss)-loss) > 1e-5 {
			t.Errorf("the loss is %v, and %v over the classes %v alone", o.History[0].Loss, loss, first)
		}
	}
}

func TestCoarseToFine(t *testing.T) {
	// The teacher takes 0 for 3, 1 for 4 and 2 for 5, and back.
	table, labels := &testnet.Table{}, data.Span(0, 6)
	for _, label := range labels {
		row := make([]float32, 6)
		row[(label+3)%6] = 1
		table.Rows = append(table.Rows, row)
	}
	m := configure(t, "c2f", 6).(*c2f)
	job, seen := table.Job(t, m, 6, labels), []string{}
	job.OnEpoch = func([]train.Epoch) error {
		seen = append(seen, fmt.Sprint(m.levels[0].Cluster))
		return nil
	}
	o := testnet.Fit(t, job)
	want(t, "clusters", seen[1:3], "[[0 1 2 0 1 2] [0 1 2 3 4 5]]")
	if o.BestEpoch != 3 || o.History[1].Valid.Defined() {
		t.Errorf("the best epoch is %d of %v", o.BestEpoch, o.History)
	}
	levels := func() []level { return []level{{Clusters: 20}, {Clusters: 7}, {Clusters: 3}} }
	want(t, "schedule", schedule(levels(), 60), "[{[] 3 1} {[] 7 7} {[] 20 21}]")
	want(t, "short schedule", schedule(levels(), 2), "[{[] 7 1} {[] 20 2}]")
}
