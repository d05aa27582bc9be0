package method

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// elsewhere is a net that the loop knows nothing of. It notes what it is asked for.
type elsewhere struct {
	job  train.Job
	net  *model.Net
	used map[Need]bool
}

func (e *elsewhere) Logits(ctx context.Context, rows []int) ([][]float32, error) {
	e.used[NeedsLogits] = true
	return e.net.Logits(ctx, rows, e.job.BatchSize)
}

func (e *elsewhere) Features(ctx context.Context, rows []int) ([][]float32, error) {
	e.used[NeedsFeatures] = true
	return e.net.Features(ctx, rows, e.job.BatchSize)
}

// fit trains the net with its own optimiser, as a PyTorch user's loop would.
func (e *elsewhere) fit(ctx context.Context) (*train.Outcome, error) {
	job := e.job
	job.Plan = nil
	loop, err := train.NewLoop(ctx, job, e)
	if err != nil {
		return nil, err
	}
	optimizer := optim.New(job.Device, job.Recipe.Optimizer)
	for !loop.Done() {
		pass, err := loop.Begin()
		if err != nil {
			return nil, err
		}
		for ids := pass.IDs; len(ids) > 0 || pass.ByBatch; {
			for batch := range slices.Chunk(ids, job.BatchSize) {
				if err := e.step(loop, optimizer, batch); err != nil {
					return nil, err
				}
			}
			if ids, err = loop.More(job.BatchSize); err != nil {
				return nil, err
			}
			pass.ByBatch = len(ids) > 0
		}
		if err := loop.End(0); err != nil {
			return nil, err
		}
	}
	return loop.Finish()
}

func (e *elsewhere) step(loop *train.Loop, optimizer *optim.Optimizer, ids []int) error {
	batch := e.job.Plan.Inputs.NewBatch()
	batch.Load(lists.Pick(e.job.Split.Train, ids), data.View{})
	t := e.net.NewTape(tensor.Mode{Train: true, Record: true})
	defer t.Release()
	_, logits := e.net.Forward(t, batch)
	_, slope, err := loop.Step(ids, logits.Values())
	if slope == nil {
		return err
	}
	gradients := t.Backward(t.Sum(t.Mul(logits, t.Constant(slope, logits.Shape()...))))
	defer gradients.Free()
	optimizer.Step(nn.Parameters(e.net.Entries()), gradients, e.job.Recipe.Rate)
	return nil
}

func TestSteppingFromOutsideGivesTheSameWeightsOrARefusal(t *testing.T) {
	for _, words := range append(defaults(), "lgl strategy=similar start_rate=0 grow_interval=1",
		"adaptive_cl pace_q=1", "logit_adjust mode=loss", "crossfit judge=net", "spl order=random",
		"spl pace_by=step", "mcl fe_lambda=1", "ttcl teacher=crossfit") {
		t.Run(words, func(t *testing.T) {
			// The LSTM has neither dropout nor augmentation, which the net's owner would draw.
			job := func() train.Job {
				job := testnet.Job(t, "lstm", configure(t, words, 3), 3, data.Setting{Noise: 0.3})
				job.Device = testenv.Device(t, 1)
				job.Recipe.FinalRate = 0
				return answered(job)
			}
			e := &elsewhere{job: job(), used: map[Need]bool{}}
			var err error
			e.net, err = e.job.Plan.Build(e.job.Device, 3, e.job.Seed)
			testenv.Must(t, err)
			got, err := e.fit(t.Context())

			spec, _ := Lookup(strings.Fields(words)[0])
			spec = spec.Narrow(e.job.Method)
			refusal := spec.WorksWith(NeedsLogits, NeedsFeatures, NeedsTeacher, NeedsJudge, NeedsAnswers)
			e.used[NeedsAnswers] = e.job.Split.Answers != nil
			if refusal != nil {
				testenv.WantError(t, refusal, spec.Name+" does not apply: it needs")
				testenv.WantError(t, err, "elsewhere")
				if !errors.Is(refusal, ErrNotApplicable) {
					t.Errorf("%v is not ErrNotApplicable", refusal)
				}
				return
			}
			testenv.Must(t, err)
			_, e.used[NeedsTeacher] = e.job.Method.(train.Student)
			for need, used := range e.used {
				if used && !slices.Contains(spec.Needs, need) {
					t.Errorf("it needs %s, and its Spec does not say so", need)
				}
			}

			want := testnet.Fit(t, job())
			got.Net = e.net
			got.Best = want.Best
			if testnet.Bits(t, got) != testnet.Bits(t, want) || !slices.Equal(got.Examples, want.Examples) {
				t.Error("the weights or the examples' records are not those of Fit")
			}
		})
	}
}
