package recommend

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
)

// Step is something to do next, with its line for a POSIX shell.
type Step struct {
	Purpose string `json:"purpose"`
	Command string `json:"command"`
}

// commandFor returns the line that makes a checked config's run.
func commandFor(c curbench.Config, options curbench.Options) string {
	return setup.CommandLine(options, "run", setup.Arguments(c)...)
}

// measureCommand returns the line with which a person finds the true gain of the challenger, on one seed.
func measureCommand(final *comparison, options curbench.Options) string {
	seeds := slices.DeleteFunc(final.challenger.seeds(), func(seed int64) bool { return final.base.runs[seed] == nil })
	last := seeds[len(seeds)-1] // both have run with the race's first
	words := []string{"--measure", final.base.runs[last].Dir + "," + final.challenger.runs[last].Dir}
	return setup.CommandLine(options, "review", append(words, answersFile(final.base.config)...)...)
}

// answersFile has a review add its answers to those that a config has.
func answersFile(c curbench.Config) []string {
	if len(c.Decisions) == 0 {
		return nil
	}
	return []string{"--decisions", c.Decisions[len(c.Decisions)-1]}
}

// usingSteps puts a run to use, on new files that are like those of its config.
func usingSteps(dir string, c curbench.Config, domain data.Domain, options curbench.Options) []Step {
	ending := filepath.Ext(c.Data)
	if ending == "" && (domain == data.Text || domain == data.Tabular) { // a folder of splits
		ending = ".csv"
	}
	var reading []string
	for _, f := range option.Fields(&c.DataOptions) {
		if _, applies := trained.PredictOptions[f.Name]; applies && f.Differs() {
			reading = append(reading, f.Arguments()...)
		}
	}
	onNew := func(verb, name string) string {
		return setup.CommandLine(options, verb, append([]string{dir, name + ending}, reading...)...)
	}
	steps := []Step{{"to classify new data", onNew("predict", "new")}, {"to score it on new labels", onNew("evaluate", "labelled")}}
	if c.Freeze || store.Folder(dir).Has(path.Join(store.Model, "config.json")) {
		steps = append(steps, Step{"to load it in Python", setup.CommandLine(options, "export", dir, "model")})
	}
	return steps
}

// reviewStep suggests that a person checks labels, if answers or a judge have found wrong ones.
func reviewStep(c *contest, config curbench.Config, options curbench.Options) (_ Step, wanted bool) {
	const worthChecking = 0.03
	wrong := 0.0
	for _, each := range c.candidates {
		if run := each.runs[c.firstSeed]; run != nil && run.Judge != nil {
			wrong = max(wrong, run.Judge.Wrong[0])
		}
	}
	// The review keeps its own default seed, which orders its sample.
	asked := curbench.Config{Data: config.Data, DataOptions: config.DataOptions, Seed: 42}
	words := setup.SubjectArguments(asked)
	step := Step{Purpose: fmt.Sprintf("to check labels (%.0f%% look wrong)", 100*wrong)}
	if len(config.Decisions) > 0 {
		step.Purpose = "to check more labels"
	}
	step.Command = setup.CommandLine(options, "review", append(words, answersFile(config)...)...)
	return step, config.Reviews == 0 && (c.validErrs || wrong >= worthChecking)
}
