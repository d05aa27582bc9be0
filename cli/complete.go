package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/report"
)

// addCompletions tells the shell what the flags of a command, and of those below it, can take.
func addCompletions(command *cobra.Command) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		complete := completeValues(flag)
		if flag.Name == "set" {
			complete = completeSetting
		}
		_ = command.RegisterFlagCompletionFunc(flag.Name, complete) // the flag is there, and has none
	})
	for _, below := range command.Commands() {
		addCompletions(below)
	}
}

// completeValues leaves it to the shell to offer files where no known value fits.
func completeValues(flag *pflag.Flag) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		earlier := ""
		if _, isList := flag.Value.(listValue); isList {
			earlier = typed[:strings.LastIndex(typed, ",")+1]
		}
		values := knownValues(command.Name(), flag.Name)
		if end := strings.LastIndex(typed, "+"); end > len(earlier) && slices.Contains(values, "base") {
			values = stacksOn(typed[len(earlier) : end+1])
		}
		var offers []string
		for _, value := range values {
			offers = append(offers, earlier+value)
		}
		return startingWith(typed, offers), cobra.ShellCompDirectiveDefault
	}
}

func knownValues(command, flag string) []string {
	for _, f := range option.Fields(&curbench.Config{}) {
		if f.Name == flag && len(f.Choices) > 0 {
			return f.Choices
		}
	}
	methods := namesOf(method.Specs(), func(s *method.Spec) string { return s.Name })
	if values, ok := map[string][]string{
		"sweep method":   slices.Concat(methods, []string{"paper", "new", "every"}),
		"report format":  report.Formats(),
		"predict format": {"csv", "jsonl"},
	}[command+" "+flag]; ok {
		return values
	}
	return map[string][]string{
		"data":          namesOf(data.Sources(), func(s *data.Source) string { return s.Name }),
		"net":           namesOf(slices.Concat(model.Specs(), model.Models()), func(s *model.Spec) string { return s.Name }),
		"method":        methods,
		"against":       methods,
		"device":        {"auto", "cpu", "cuda"},
		"keep-weights":  {"all", "teachers"},
		"figure-format": {"svg", "pdf", "png"},
	}[flag]
}

// stacksOn returns the stacks of one more method on some, which are written with a + at their end.
func stacksOn(below string) (stacks []string) {
	for _, spec := range method.Specs() {
		if _, err := method.Lookup(below + spec.Name); err == nil {
			stacks = append(stacks, below+spec.Name)
		}
	}
	return stacks
}

// completeSetting offers the parameters of run's method, or in a sweep those of every method.
func completeSetting(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var offers []string
	offer := func(prefix string, spec *method.Spec) {
		for _, field := range param.Fields(spec.New()) {
			offers = append(offers, cobra.CompletionWithDesc(prefix+field.Name+"=", field.Help))
		}
	}
	if command.Name() != "run" {
		for _, spec := range method.Specs() {
			offer(spec.Name+".", spec)
		}
	} else if spec, err := method.Lookup(command.Flag("method").Value.String()); err == nil {
		offer("", spec)
	}
	return startingWith(typed, offers), cobra.ShellCompDirectiveNoSpace
}

func namesOf[T any](items []T, name func(T) string) (names []string) {
	for _, item := range items {
		names = append(names, name(item))
	}
	return names
}

func startingWith(prefix string, words []string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, prefix) })
}
