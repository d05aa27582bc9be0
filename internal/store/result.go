package store

import (
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/train"
)

// Result is a finished run's result.json. Scores are fractions, not percent.
type Result struct {
	Format int    `json:"format"`
	Dir    string `json:"dir"`

	Data string `json:"data"`
	Net  string `json:"net"`
	// Freeze says that only a head was trained.
	Freeze bool `json:"freeze,omitempty"`
	// Words is how many words, pairs of words and pieces of words that head reads beside the features.
	Words  int            `json:"words,omitempty"`
	Method string         `json:"method"`
	Seed   int64          `json:"seed"`
	Epochs int            `json:"epochs"`
	Params map[string]any `json:"params"`
	// Reviews counts the labels that were checked. ReviewBy is as in the config, or "person".
	Reviews  int    `json:"reviews,omitempty"`
	ReviewBy string `json:"review_by,omitempty"`
	// TrueTest says that the data has real mistakes, and the test labels are the true ones.
	TrueTest bool `json:"true_test,omitempty"`
	// Privileged says that the method used labels, examples or a noise rate that the setting withholds.
	Privileged bool `json:"privileged"`

	// Evaluation holds the scores of the best epoch's weights, and Last the Score of the last epoch's.
	Evaluation
	BestEpoch int          `json:"best_epoch"`
	Last      metric.Value `json:"last"`
	// NoiseAUC is the ROC-AUC with which the method's weights told clean labels from corrupted ones.
	NoiseAUC metric.Value `json:"noise_auc"`
	// Judge is nil unless the method had one on fixed features, as crossfit does.
	Judge *Judge `json:"judge,omitempty"`

	TrainSeconds float64 `json:"train_seconds"`
	// TeacherSeconds is what the teacher and the probes took, whichever run they were trained for.
	TeacherSeconds float64 `json:"teacher_seconds"`
	// PeakMemoryBytes is the high-water mark of the run's tensors, without the dataset.
	PeakMemoryBytes int64 `json:"peak_memory_bytes"`
	Parameters      int   `json:"parameters"`
	TrainSize       int   `json:"train_size"`
	ExamplesSeen    int64 `json:"examples_seen"`

	// ForwardPasses and BackwardPasses count the examples that went through a net, with scoring, further
	// nets, the teacher and probes, and without validation. They are 0 if an earlier version had a part.
	ForwardPasses  int64 `json:"forward_passes,omitempty"`
	BackwardPasses int64 `json:"backward_passes,omitempty"`
	// ControlOf is, for the Method "control", the name of the folder of the run whose cost it has.
	ControlOf string `json:"control_of,omitempty"`

	// AsBase says that the method did nothing, and Starved names the classes that it all but left out.
	AsBase  bool     `json:"as_base,omitempty"`
	Starved []string `json:"starved,omitempty"`
	// RunWarnings are those of the Warnings that are about this run, and not about its data or net.
	RunWarnings []string `json:"run_warnings"`

	DataStatus data.Status `json:"data_status"`
	Device     string      `json:"device"`
	Precision  string      `json:"precision"`
	// Jobs is the number of runs that a sweep had share the machine.
	Jobs    int    `json:"jobs"`
	Machine string `json:"machine"`
	Version string `json:"version"`

	// Stored says that the result was read from an earlier run's folder.
	Stored bool `json:"-"`
}

// Evaluation is the scores of one set of weights.
type Evaluation struct {
	// RefitOf, unless empty, says that the weights were trained on all examples. The scores are then those of
	// the run in the folder of this name, which held some out.
	RefitOf string `json:"refit_of,omitempty"`

	Metric metric.Metric `json:"metric"`
	// Positive is the class that F1 or ROC-AUC is about. It is empty for the other metrics.
	Positive string       `json:"positive,omitempty"`
	Valid    metric.Value `json:"valid"`
	// Test is undefined for a dataset without test labels. Score is Test or, for such a dataset, that on
	// the validation set's true labels. Valid differs from it where the setting has made them noisy.
	Test  metric.Value `json:"test"`
	Score metric.Value `json:"score"`
	// Scores holds those on the dataset's further sets, and "recall/CLASS" on the set of Score.
	Scores   map[string]metric.Value `json:"scores"`
	Warnings []string                `json:"warnings,omitempty"`

	// These are there for own data, and are about the set of Score. ScoreRange is a 95% interval for the
	// score of these weights on new examples, and LargestClass the score of always naming that class.
	ScoreRange   *[2]metric.Value `json:"score_range,omitempty"`
	LargestClass *metric.Value    `json:"largest_class_score,omitempty"`
	Classes      []metric.Class   `json:"classes,omitempty"`
}

// Judge describes the model that scored each training example without seeing its label.
type Judge struct {
	// Kind is "kernel" or "linear".
	Kind     string `json:"kind"`
	Features string `json:"features"`
	// Pretrained says that the features are those of a pretrained net.
	Pretrained bool `json:"pretrained"`
	// Score is the judge's own, on the set of the run's Score.
	Score metric.Value `json:"score"`
	// Wrong is the least and the largest share of the training labels that look wrong to it. Mistakes
	// that follow a pattern look right.
	Wrong [2]float64 `json:"wrong"`
}

// ReadResult returns the result of a finished run.
func ReadResult(dir string) (*Result, error) {
	_, result, err := OpenResult(dir)
	return result, err
}

// OpenResult is ReadResult for a caller that goes on to read more of the folder.
func OpenResult(dir string) (*Opened, *Result, error) {
	folder, err := Folder(dir).Open()
	if err != nil {
		return nil, nil, err
	}
	result, err := folder.Result()
	return folder, result, err
}

// Result reads result.json.
func (o *Opened) Result() (*Result, error) {
	record := o.Record
	result := &Result{}
	if err := o.ReadJSON(ResultFile, result); err != nil {
		return nil, err
	}
	belongs := result.Data == record.Data && result.Method == record.Method && result.Seed == record.Seed
	if !belongs || result.Metric == "" || result.TrainSize < 1 {
		return nil, o.Damaged(ResultFile, "it is not the result of the run.json beside it")
	}
	result.Dir = string(o.Folder) // the folder may have been moved
	result.Stored = true
	return result, nil
}

// CostOf is 0 if it is not known.
func CostOf(r *Result) train.Cost {
	if r.ForwardPasses == 0 && r.Method == "base" { // from before costs were counted
		return train.Cost{Forward: r.ExamplesSeen, Backward: r.ExamplesSeen}
	}
	return train.Cost{Forward: r.ForwardPasses, Backward: r.BackwardPasses}
}
