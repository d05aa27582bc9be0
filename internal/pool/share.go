package pool

import (
	"strings"

	"github.com/curbench-go/curbench/internal/engine/headroom"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
)

// share divides the machine among checked configs. What the user has set is not 0, and stays.
func share(runs []setup.Config, devices []string, jobs, threads int) (int, int) {
	cores := tensor.Cores()
	switch {
	case jobs > 0:
	case strings.HasPrefix(devices[0], "cuda"):
		jobs = len(devices) * runsOnEachGPU(runs, cores/len(devices))
	default:
		jobs = min(cores/max(threads, 1), int(0.8*float64(headroom.Total())/footprint(runs)))
	}
	jobs = min(max(jobs, 1), len(runs))
	if threads == 0 {
		threads = max(cores/jobs, 1)
	}
	return jobs, threads
}

// runsOnEachGPU lets small nets share one, since each alone leaves most of it idle. A run takes two cores: one
// writes the commands, and one launches them.
func runsOnEachGPU(runs []setup.Config, cores int) int {
	const most, bytes = 8, 4e9 // which any GPU has
	return max(min(most, cores/2, int(bytes/footprint(runs))), 1)
}

// footprint is a generous guess at the bytes that the largest run takes. The built-in nets need at most
// 100 for each parameter at a batch of 50, and the methods at most 2.5 times what base does.
func footprint(runs []setup.Config) (most float64) {
	for _, c := range runs {
		bytes := 2e8
		spec, err := model.Lookup(c.Net)
		switch {
		case c.Freeze: // only a head is trained
		case err == nil:
			bytes += 100 * float64(spec.Parameters)
		default: // a pretrained model, whose size only its files would tell
			bytes += 100 * 125e6
		}
		if c.Method != "base" {
			bytes *= 2.5
		}
		most = max(most, bytes*max(float64(c.BatchSize)/50, 1))
	}
	return most
}
