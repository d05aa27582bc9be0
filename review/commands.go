package review

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/internal/slurm"
	"github.com/curbench-go/curbench/internal/subject"
)

// beside returns the start of a path for a file about some data: beside it, and named after it. A file that is
// named as a split lies in a dataset's folder, where another table would be taken for a part.
func beside(source *data.Source) string {
	if source.Path() == "" {
		return source.Name
	}
	named := func(path string) string {
		if name := filepath.Base(path); name == "." || name == ".." {
			path, _ = filepath.Abs(path) // the data has been read from there
		}
		return path
	}
	path := named(filepath.Clean(source.Path()))
	folder, name := filepath.Dir(path), filepath.Base(path)
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		name = table.Stem(path)
	}
	if split, rest := userfiles.SplitOfFolder(name); split != "" && rest == "" || name == "metadata" {
		return named(folder) + "-" + name
	}
	return filepath.Join(folder, name)
}

// defaultFile names the setting, and the seed of its noise, since they change the labels.
func defaultFile(s *subject.Subject, measures bool) string {
	path := beside(s.Data.Source)
	switch {
	case measures:
		return path + "-measured.csv"
	case s.Data.Setting != data.Setting{}:
		path += fmt.Sprintf("-%s-seed%d", s.Data.Setting, s.Config.Seed)
	}
	return path + "-decisions.csv"
}

// nextSteps repeats the flags that the user gave.
func (s *Session) nextSteps(config curbench.Config, options curbench.Options) []Command {
	var flags []string
	for _, f := range option.Fields(&config) {
		isTaken := !slices.Contains(f.Except, "audit") || f.Name == "net"
		if f.Differs() && isTaken || f.Name == "seed" && f.String() != f.Default {
			flags = append(flags, f.Arguments()...)
		}
	}
	if options.DataDir != "" {
		flags = append(flags, "--data-dir", options.DataDir)
	}
	command := func(purpose, verb string, more ...string) Command {
		words := slices.Concat([]string{"curbench", verb}, flags, []string{"--decisions", s.ledger.path}, more)
		return Command{Purpose: purpose, Line: slurm.Quote(words...)}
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
