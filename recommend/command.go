package recommend

import (
	"slices"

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

// measureCommand returns the line with which a person finds the true gain of the challenger, on one seed.
func measureCommand(final *comparison, options curbench.Options) string {
	seeds := slices.DeleteFunc(final.challenger.seeds(), func(seed int64) bool { return final.base.runs[seed] == nil })
	last := seeds[len(seeds)-1] // both have run with the race's first
	words := []string{"curbench", "review", "--measure", final.base.runs[last].Dir + "," + final.challenger.runs[last].Dir}
	if options.DataDir != "" {
		words = append(words, "--data-dir", options.DataDir)
	}
	return slurm.Quote(words...)
}
