package subject

import (
	"slices"

	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/setup"
)

// Flags repeats those that the user gave, so that another command reads the same subject.
func Flags(config setup.Config, options setup.Options) (flags []string) {
	for _, f := range option.Fields(&config) {
		isTaken := !slices.Contains(f.Except, "audit") || f.Name == "net"
		if f.Differs() && isTaken || f.Name == "seed" && f.String() != f.Default {
			flags = append(flags, f.Arguments()...)
		}
	}
	if options.DataDir != "" {
		flags = append(flags, "--data-dir", options.DataDir)
	}
	return flags
}
