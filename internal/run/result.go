package run

import (
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
)

// Result is result.json. curbench.Result describes the fields, and must have the same.
type Result struct {
	Format     int            `json:"format"`
	Dir        string         `json:"dir"`
	Data       string         `json:"data"`
	Net        string         `json:"net"`
	Freeze     bool           `json:"freeze,omitempty"`
	Method     string         `json:"method"`
	Seed       int64          `json:"seed"`
	Epochs     int            `json:"epochs"`
	Params     map[string]any `json:"params"`
	Privileged bool           `json:"privileged"`
	Evaluation
	BestEpoch       int          `json:"best_epoch"`
	Last            metric.Value `json:"last"`
	NoiseAUC        metric.Value `json:"noise_auc"`
	Judge           *Judge       `json:"judge,omitempty"`
	TrainSeconds    float64      `json:"train_seconds"`
	TeacherSeconds  float64      `json:"teacher_seconds"`
	PeakMemoryBytes int64        `json:"peak_memory_bytes"`
	Parameters      int          `json:"parameters"`
	TrainSize       int          `json:"train_size"`
	ExamplesSeen    int64        `json:"examples_seen"`
	ForwardPasses   int64        `json:"forward_passes,omitempty"`
	BackwardPasses  int64        `json:"backward_passes,omitempty"`
	ControlOf       string       `json:"control_of,omitempty"`
	AsBase          bool         `json:"as_base,omitempty"`
	Starved         []string     `json:"starved,omitempty"`
	RunWarnings     []string     `json:"run_warnings"`
	DataStatus      data.Status  `json:"data_status"`
	Device          string       `json:"device"`
	Precision       string       `json:"precision"`
	Jobs            int          `json:"jobs"`
	Machine         string       `json:"machine"`
	Version         string       `json:"version"`
	Stored          bool         `json:"-"`
}

// ReadResult returns the result of a finished run.
func ReadResult(dir string) (*Result, error) {
	_, result, err := Open(dir)
	return result, err
}

// Open is ReadResult for a caller that goes on to read more of the folder.
func Open(dir string) (*store.Opened, *Result, error) {
	folder, err := store.Folder(dir).Open()
	if err != nil {
		return nil, nil, err
	}
	result, err := resultOf(folder)
	return folder, result, err
}

func resultOf(folder *store.Opened) (*Result, error) {
	record := folder.Record
	result := &Result{}
	if err := folder.ReadJSON(store.Result, result); err != nil {
		return nil, err
	}
	belongs := result.Data == record.Data && result.Method == record.Method && result.Seed == record.Seed
	if !belongs || result.Metric == "" || result.TrainSize < 1 {
		return nil, folder.Damaged(store.Result, "it is not the result of the run.json beside it")
	}
	result.Dir = string(folder.Folder) // the folder may have been moved
	result.Stored = true
	return result, nil
}
