package setup

import (
	"sync"
	"time"

	"github.com/curbench-go/curbench/train"
)

// Options is where and how a run happens. None of it changes the result, but for rounding on
// another device.
type Options struct {
	// DataDir defaults to $CURBENCH_DATA, and then to curbench/data in the user's cache folder.
	DataDir string
	// FeatureDir keeps the features of frozen nets. It defaults to $CURBENCH_FEATURES, and then to
	// curbench/features in the user's cache folder.
	FeatureDir string
	Offline    bool
	// Out holds the runs' folders. It defaults to "runs".
	Out string
	// Device defaults to "auto", and Threads to all cores.
	Device  string
	Threads int
	// CheckpointEvery defaults to a minute.
	CheckpointEvery time.Duration
	// Rerun replaces a stored or unfinished run. A stored one stays until the new one is whole.
	Rerun bool
	// Wait has Run wait for another process that is working on the same run, rather than fail.
	Wait bool
	// Jobs is the number of runs that share the machine. It is only recorded.
	Jobs int
	// Cache may be nil.
	Cache *Cache

	// The callbacks may be nil. Log is told what the run is doing, Progress how far a long task has
	// come (total is negative if unknown), and OnEpoch of each finished epoch.
	Log      func(message string)
	Progress func(task string, done, total int64)
	OnEpoch  func(epoch train.Epoch, epochs int)
	// OnTraining, if set, is told of each training step in place of Progress.
	OnTraining func(Training)
	// OnWait, if set, is told in place of Log when the run starts to wait for the process that is
	// working in a folder: its own, its teacher's or a probe's.
	OnWait func(dir string)
}

// Training says how far a training has come.
type Training struct {
	// Name is that of the method, or "probe".
	Name string
	// Auxiliary says that it is not the run itself, but its teacher or one of its probes.
	Auxiliary bool
	// Done is how many of the Epochs have been trained, with the share of the current one.
	Done   float64
	Epochs int
}

// Cache keeps the latest dataset in memory, so that runs on the same data and net read it once. The
// zero value is ready, and runs may share it at the same time. A failure is not kept.
type Cache struct {
	mutex sync.Mutex
	key   string
	value any
}

// Cached returns what a cache holds under a key, or else loads and keeps it. The cache may be nil.
func Cached[T any](c *Cache, key string, load func() (T, error)) (T, error) {
	if c == nil {
		return load()
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if key == c.key {
		return c.value.(T), nil
	}
	c.key, c.value = "", nil // so that two datasets are never in memory at once
	loaded, err := load()
	if err == nil {
		c.key, c.value = key, loaded
	}
	return loaded, err
}
