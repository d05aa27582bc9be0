package train_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// paired has a second net, and a loss that the test gives.
type paired struct {
	loss    func(m *paired, s *train.Step) *tensor.Tensor `state:"-"`
	learner *train.Learner                                `state:"-"`
	peer    *model.Net                                    `state:"-"`
}

func (m *paired) Start(run *train.Run) error {
	m.learner = run.NewLearner(run.Optimizer())
	m.peer = m.learner.NewNet()
	return nil
}

func (m *paired) Loss(s *train.Step) *tensor.Tensor { return m.loss(m, s) }

func TestASecondNetLearnsAndResumes(t *testing.T) {
	var losses []float32
	job := func() train.Job {
		return testnet.Job(t, "gcn", &paired{loss: func(m *paired, s *train.Step) *tensor.Tensor {
			s.Keep(data.Span(1, len(s.IDs)))
			tape := s.NewTape()
			loss := tape.Mean(s.CrossEntropy(s.Forward(tape, m.peer)))
			losses = append(losses, loss.Values()[0])
			m.learner.Minimize(tape, loss, s.Run.Rate())
			return nil
		}}, 100, data.Setting{})
	}
	testnet.Fit(t, job())
	whole := losses
	mean := func(x []float32) (mean float32) {
		for _, v := range x {
			mean += v / float32(len(x))
		}
		return mean
	}
	if first, last := mean(whole[:20]), mean(whole[len(whole)-20:]); last > 0.8*first {
		t.Errorf("its loss went from %v to %v", first, last)
	}
	losses = nil
	testnet.FitInterrupted(t, job, 37)
	if !slices.Equal(losses, whole) {
		t.Error("resuming changed its losses")
	}
}

func TestMistakesInAStepSayWhatToWrite(t *testing.T) {
	type lossOf = func(m *paired, s *train.Step) *tensor.Tensor
	for want, loss := range map[string]lossOf{
		"go on with x.Tape()": func(m *paired, s *train.Step) *tensor.Tensor {
			return s.Tape.Mean(s.CrossEntropy(s.Forward(s.NewTape(), m.peer)))
		},
		"from another tape": func(m *paired, s *train.Step) *tensor.Tensor {
			tape := s.NewTape()
			return tape.Mean(s.CrossEntropy(s.Forward(tape, m.peer)))
		},
		"give it one from step.NewTape()": func(m *paired, s *train.Step) *tensor.Tensor {
			m.learner.Minimize(s.Tape, s.Tape.Mean(s.CrossEntropy(s.Forward(s.Tape, m.peer))), 1)
			return s.Mean()
		},
		"pass Detach(targets)": func(_ *paired, s *train.Step) *tensor.Tensor {
			return s.Tape.Mean(s.Tape.CrossEntropy(s.Logits, s.Tape.Softmax(s.Logits)))
		},
		"return one number": func(_ *paired, s *train.Step) *tensor.Tensor { return s.LossTensor() },
		"5 ids and 2 labels": func(_ *paired, s *train.Step) *tensor.Tensor {
			s.Labels = s.Labels[:2]
			s.Logits = s.Tape.Slice(s.Logits, 0, 0, 2)
			return s.Mean()
		},
		"2 labels for 5 rows": func(_ *paired, s *train.Step) *tensor.Tensor {
			s.IDs, s.Labels = s.IDs[:2], s.Labels[:2]
			return s.Mean()
		},
		"narrow the step first": func(_ *paired, s *train.Step) *tensor.Tensor {
			s.RecordWeights([]float64{1, 2, 3, 4, 5})
			s.Keep([]int{0})
			return s.Mean()
		},
		"more often than its batch did": func(_ *paired, s *train.Step) *tensor.Tensor {
			s.Keep([]int{0, 0})
			return s.Mean()
		},
		"return a nil loss": func(_ *paired, s *train.Step) *tensor.Tensor {
			s.Keep(nil)
			return s.Mean()
		},
		"has the label 7": func(_ *paired, s *train.Step) *tensor.Tensor {
			s.Labels[0] = 7
			return s.Mean()
		},
		"give one for each of its 3 outputs": func(_ *paired, s *train.Step) *tensor.Tensor {
			s.Run.Net().Offset = []float32{1}
			return s.Mean()
		},
	} {
		_, err := train.Fit(t.Context(), testnet.Job(t, "gcn", &paired{loss: loss}, 1, data.Setting{}))
		testenv.WantError(t, err, want)
	}
}

func TestNarrowingKeepsTheRecordsRight(t *testing.T) {
	// Both keep the examples 3 and 1, after they have looked at all losses.
	positions := func(s *train.Step) []int {
		s.Losses()
		return []int{slices.Index(s.IDs, 3), slices.Index(s.IDs, 1)}
	}
	for name, narrow := range map[string]func(s *train.Step){
		"Keep": func(s *train.Step) { s.Keep(positions(s)) },
		"by hand": func(s *train.Step) {
			kept := positions(s)
			s.Logits = s.Tape.Rows(s.Logits, []int32{int32(kept[0]), int32(kept[1])})
			s.IDs = append(s.IDs[:0], 3, 1)
			s.Labels = s.Labels[:2]
		},
	} {
		method := &hook{data.Span(0, 4), func(s *train.Step) *tensor.Tensor {
			narrow(s)
			return s.WeightedMean([]float64{0.5, 2})
		}}
		o := testnet.Fit(t, testnet.WithLosses(1, 2, 3, 4).Job(t, method, 2, nil))
		got := fmt.Sprintf("%.3v %.3v", o.Examples, float64(o.History[1].Loss))
		if want := "[{0 0 000 000} {2 2 002 001} {0 0 000 000} {4 0.5 002 001}] 3"; got != want {
			t.Errorf("%s: the records and the epoch's loss are %s, not %s", name, got, want)
		}
	}
}

// hardest trains on the hardest example of each batch from the second on, and then repeats it.
type hardest struct{ repeats int }

func (m *hardest) SelectBatch(run *train.Run, offered []int) []int {
	if run.Steps() == 1 {
		return nil
	}
	losses := run.LossesOf(offered)
	m.repeats++
	return slices.Repeat([]int{offered[slices.Index(losses, slices.Max(losses))]}, m.repeats)
}

func TestABatchSelectorChoosesEachStep(t *testing.T) {
	table := testnet.WithLosses(1, 3, 2)
	o := testnet.Fit(t, table.Job(t, &hardest{repeats: 2}, 3, nil))
	if got := fmt.Sprint(table.Trained); got != "[[1 1 1] [1 1 1 1]]" {
		t.Errorf("it trained on %s", got)
	}
	if e := o.Examples[1]; e.Times != 7 || e.FirstEpoch != 2 || math.Abs(float64(e.Loss)-3) > 1e-6 || o.ExamplesSeen != 7 {
		t.Errorf("%d examples were seen, and the records are %+v", o.ExamplesSeen, o.Examples)
	}

	job := func() train.Job { return testnet.Job(t, "lenet", &hardest{}, 3, data.Setting{}) }
	whole, resumed := testnet.Fit(t, job()), testnet.FitInterrupted(t, job, 2)
	if testnet.Bits(t, whole) != testnet.Bits(t, resumed) || !slices.Equal(whole.Examples, resumed.Examples) {
		t.Error("resuming changed the outcome")
	}
}

// watchedImages notes each image that a training step loads.
type watchedImages struct {
	*vision.Batch
	seen map[string]bool
}

func (w watchedImages) NewBatch() data.Batch { return w }

func (w watchedImages) Load(rows []int, view data.View) {
	w.Batch.Load(rows, view)
	for image := range slices.Chunk(w.Pixels, len(w.Pixels)/len(rows)) {
		if view.Augment {
			w.seen[fmt.Sprint(image)] = true
		}
	}
}

func (w watchedImages) Features(t *tensor.Tape, _ data.Batch) *tensor.Tensor {
	return t.Constant(make([]float32, w.Len*84), w.Len, 84)
}

func TestARepeatedExampleIsAugmentedAnew(t *testing.T) {
	method := &hook{slices.Repeat([]int{7}, 12), (*train.Step).Mean}
	job := testnet.Job(t, "lenet", method, 1, data.Setting{})
	images := watchedImages{job.Plan.Inputs.NewBatch().(*vision.Batch), map[string]bool{}}
	job.Plan.Inputs = images
	job.Plan.Body = func(nn.Scope) model.Body { return images }
	testnet.Fit(t, job)
	// There are 162 crops and flips, so two of twelve may be the same by chance.
	if len(images.seen) < 10 {
		t.Errorf("twelve listings gave %d images", len(images.seen))
	}
}

type shifted struct{}

func (*shifted) Adjust(run *train.Run) {
	if run.Epoch() == 1 {
		run.Net().Offset = []float32{100, 0, 0}
	}
}

func TestAnOffsetStaysWithTheModel(t *testing.T) {
	job := func(method any) train.Job { return testnet.Job(t, "gcn", method, 3, data.Setting{}) }
	plain := testnet.Fit(t, job(&base{}))
	o := testnet.FitInterrupted(t, func() train.Job { return job(&shifted{}) }, 4)
	if !slices.Equal(o.Examples, plain.Examples) {
		t.Error("the offset changed the training")
	}
	j := job(&base{})
	restored, err := j.Plan.Restore(j.Device, 3, o.Best)
	testenv.Must(t, err)
	for _, net := range []*model.Net{o.Net, o.Net.Clone(), restored} {
		logits, err := net.Logits(t.Context(), []int{0}, 1)
		testenv.Must(t, err)
		if logits[0][0] < 90 {
			t.Errorf("the logits are %v", logits)
		}
	}
}
