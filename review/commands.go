package review

import (
	"slices"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/setup"
)

// nextSteps repeats the flags that the user gave.
func (s *Session) nextSteps(config curbench.Config, options curbench.Options) []Command {
	flags := append(setup.SubjectArguments(config), "--decisions", s.ledger.path)
	command := func(purpose, verb string, more ...string) Command {
		return Command{Purpose: purpose, Line: setup.CommandLine(options, verb, slices.Concat(flags, more)...)}
	}
	if s.measure != nil {
		return []Command{command("Go on measuring", "review", "--measure", strings.Join(s.about.Measuring, ","))}
	}

	train := []string{"--method", "amend"}
	if config.Net != "" && s.all.IsPretrained() {
		train = append(train, "--freeze")
	}
	commands := []Command{command("Train with the answers", "run", train...)}
	if origin := s.all.Dataset.Origin; origin != nil && s.all.Data.Setting == (data.Setting{}) {
		path := beside(s.all.Data.Source) + "-corrected" + origin.Ending()
		commands = append(commands, command("Write a corrected copy", "audit", "--cleaned", path))
	}
	return commands
}
