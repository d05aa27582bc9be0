package recommend

import (
	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/slurm"
)

// commandFor returns the line for a POSIX shell that makes a checked config's run.
func commandFor(c curbench.Config, options curbench.Options) string {
	words := append([]string{"curbench", "run"}, setup.Arguments(c)...)
	add := func(flag, value, usual string) {
		if value != "" && value != usual {
			words = append(words, flag, value)
		}
	}
	add("--data-dir", options.DataDir, "")
	add("--device", options.Device, "auto")
	add("--out", options.Out, "runs")
	return slurm.Quote(words...)
}
