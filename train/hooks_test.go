package train_test

import (
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

type startsWithoutError struct{ spy }

func (*startsWithoutError) Start(*train.Run) {}

type startsTwice struct {
	paired
	otherStarter
}

type otherStarter struct{}

func (*otherStarter) Start(*train.Run) error { return nil }

var _ train.Starter = &(&startsTwice{}).otherStarter

func TestAHookThatWouldNeverBeCalledIsRefused(t *testing.T) {
	for want, method := range map[string]any{
		"Start has the wrong signature; write Start(*train.Run) error": &startsWithoutError{},
		"gets Start from paired and otherStarter":                      &startsTwice{},
		"write Weights(*train.Step) []float64":                         &narrowWeights{},
		"pass a pointer to the struct":                                 spy{},
	} {
		_, err := train.Fit(t.Context(), testnet.Job(t, "gcn", method, 1, data.Setting{}))
		testenv.WantError(t, err, want)
	}
}

type narrowWeights struct{}

func (*narrowWeights) Weights(*train.Step) []float32 { return nil }

// ownNames has helpers with the names of hooks.
type ownNames struct{}

func (*ownNames) Offset(epoch int) int { return epoch }

type ownLoss struct{ narrowWeights }

func (*ownLoss) Loss(step *train.Step) *tensor.Tensor { return step.Mean() }

func TestAHelperMayHaveTheNameOfAPart(t *testing.T) {
	testenv.Must(t, train.CheckHooks(&ownNames{}))
	testenv.Must(t, train.CheckHooks(&ownLoss{}))
}

type lateLearner struct{}

func (*lateLearner) Adjust(run *train.Run) {
	if run.Epoch() == 1 {
		run.NewLearner(optim.Config{Kind: optim.SGD}).NewNet()
	}
}

func TestALearnerThatResumingWouldLoseIsRefused(t *testing.T) {
	job := testnet.Job(t, "gcn", &lateLearner{}, 1, data.Setting{})
	job.Checkpoint = t.TempDir() + "/checkpoint"
	job.CheckpointEvery = 0
	testnet.Fit(t, job)
	_, err := train.Fit(t.Context(), job)
	testenv.WantError(t, err, "make its learners in Start")
}
