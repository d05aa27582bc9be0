package setup

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/slurm"
	"github.com/curbench-go/curbench/method"
)

// Arguments returns the flags with which "curbench run" makes a checked config's run.
func Arguments(c Config) (words []string) {
	for _, f := range option.Fields(&c) {
		switch {
		case f.Name == "method":
			words = append(words, MethodFiles(c.Method)...)
			words = append(words, f.Arguments()...)
			for _, assignment := range Assignments(c) {
				words = append(words, "--set", assignment)
			}
		case f.Name != "seed" && f.Differs():
			words = append(words, f.Arguments()...)
		}
	}
	return append(words, "--seed", strconv.FormatInt(c.Seed, 10)) // even 0 is one
}

// MethodFiles returns the flags without which another process would not know some methods.
func MethodFiles(methods ...string) (words []string) {
	for _, name := range strings.Split(strings.Join(methods, "+"), "+") {
		spec, err := method.Lookup(name)
		if err == nil && spec.File != "" && !slices.Contains(words, spec.File) {
			words = append(words, "--method-file", spec.File)
		}
	}
	return words
}

// SubjectArguments returns the flags with which another command reads the same data as an audit or a review.
func SubjectArguments(c Config) (words []string) {
	for _, f := range option.Fields(&c) {
		isTaken := !slices.Contains(f.Except, "audit") || f.Name == "net"
		if f.Differs() && isTaken || f.Name == "seed" && f.String() != f.Default {
			words = append(words, f.Arguments()...)
		}
	}
	return words
}

// CommandLine returns a command for a POSIX shell, with the options that are not the usual ones.
func CommandLine(options Options, verb string, arguments ...string) string {
	words := append([]string{"curbench", verb}, arguments...)
	add := func(flag, value, usual string) {
		if value != "" && value != usual {
			words = append(words, flag, value)
		}
	}
	add("--data-dir", options.DataDir, "")
	add("--device", options.Device, "auto")
	if verb == "run" {
		add("--out", options.Out, "runs")
	}
	return slurm.Quote(words...)
}

// Assignments gives the method's parameters as --set takes them.
func Assignments(c Config) (all []string) {
	for _, key := range slices.Sorted(maps.Keys(c.Params)) {
		all = append(all, fmt.Sprint(key, "=", param.Format(c.Params[key])))
	}
	return all
}

// NetName is the net's name for people.
func NetName(net string, frozen bool) string {
	if frozen {
		return net + " (frozen)"
	}
	return net
}
