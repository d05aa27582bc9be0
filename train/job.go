package train

import (
	"time"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
)

// Job describes a training. Most programs call curbench.Run, which fills one in.
type Job struct {
	Device    *tensor.Device
	Split     *data.Split
	Plan      *model.Plan
	Recipe    model.Recipe
	Method    any
	Teacher   Teacher // for a method that is a Student
	Seed      int64
	BatchSize int
	// Until, unless 0, is the epoch after which the training ends, wherever its schedule is.
	Until int

	// Checkpoint, unless empty, is the file to resume from. It is written every CheckpointEvery, and
	// when the context ends.
	Checkpoint      string
	CheckpointEvery time.Duration
	// Probes keeps those that the method asks for. If it is nil, they are trained each time.
	Probes ProbeStore
	// Judge is for a method that calls Run.JudgeScores, or has the teacher "crossfit".
	Judge Judge

	// The callbacks may be nil. OnEpoch is given all epochs so far, and its error stops the run.
	OnResume func(epoch, done, examples int)
	OnStep   func(epochsDone float64)
	OnEpoch  func(history []Epoch) error
}

// Outcome is a finished training.
type Outcome struct {
	// Net has the last epoch's weights, and Best those of the first epoch with the best validation
	// score (see Recipe.ByBrier), or the last without a validation set. Both are nil for a net that lives elsewhere.
	Net       *model.Net
	Best      *model.Snapshot
	BestEpoch int

	History  []Epoch
	Examples []Example // by id
	// NoiseAUC is the ROC-AUC with which the examples' weights tell clean labels from corrupted ones.
	NoiseAUC metric.Value
	// Privileged says that the method asked for the true labels.
	Privileged bool
	// AsBase says that the method changed nothing: the run went as it would have without one.
	AsBase  bool
	Starved []Starvation

	// Cost includes that of the probes, but not the training of a teacher. It is 0 if the run resumed
	// from a version that did not count it.
	Cost Cost

	// Seconds leaves out ProbeSeconds, which is what the probes took when they were trained.
	Seconds      float64
	ProbeSeconds float64
	PeakMemory   int64
	ExamplesSeen int64
}
