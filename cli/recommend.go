package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/message/terminal"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/subject"
	"github.com/curbench-go/curbench/recommend"
)

func (a *app) recommendCommand() *cobra.Command {
	question := recommend.Question{Config: curbench.Config{Seed: 1}}
	var output string
	command := &cobra.Command{
		Use:     "recommend --data NAME|PATH [--budget 10m]",
		Short:   "Find what to train with, and whether it is really better than plain training",
		Args:    cobra.NoArgs,
		Example: "  curbench recommend --data reviews.csv --budget 10m --output answer.html",
		RunE: func(command *cobra.Command, _ []string) error {
			if err := checkRunFlags(command, question.Config); err != nil {
				return err
			}
			if question.Budget == 0 || question.Margin == 0 { // the library would take its default
				return usage.Errorf("--budget and --margin must be above 0")
			}
			if err := checkPagePath(output); err != nil {
				return err
			}
			inputs := append(a.inputsOf(question.Config, question.Nets...), a.options.Out)
			if err := spareInputs(inputs, output); err != nil {
				return err
			}
			answer, err := recommend.Run(command.Context(), question, a.options)
			if err != nil {
				return err
			}
			defer warn(answer.Warnings)
			printed := a.print(answer, func(t *textTable) { printAnswer(t, answer) })
			return cmp.Or(printed, saveAnswer(answer, output))
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.DurationVar(&question.Budget, "budget", 10*time.Minute, "time to spend, with that of earlier calls on the same question")
	flags.Float64Var(&question.Margin, "margin", 0.01, "the least difference in score that matters; 0.01 is one point")
	flags.StringVar(&output, "output", "", "also write the answer as a page, to this `FILE.html`")
	listFlag(flags, &question.Nets, "net", "backbones, or pretrained models' folders or names (default by the data)")
	listFlag(flags, &question.Methods, "method", "methods to set against base, or a group as for sweep (default by the data)")
	settingFlags(flags, &question.Config)
	flags.Lookup("seed").Usage = "the race's first seed; the confirmation's is 100 more"
	flags.Lookup("lr").Usage = "the one learning rate to use (default a few around the net's recipe)"
	flags.Lookup("refit").Usage = "hand over a run that was trained again on all labelled examples (default on for your own data)"
	flags.IntVar(&a.options.Jobs, "jobs", 0, "runs side by side (default as the cores and memory allow)")
	a.resumeFlags(flags)
	return command
}

// checkPagePath finds a mistake in --output before the work, and keeps a page from replacing a table.
func checkPagePath(path string) error {
	if !slices.Contains([]string{"", ".html", ".htm"}, strings.ToLower(filepath.Ext(path))) {
		return usage.Errorf("--output writes a page, so its name must end in .html, unlike %s", path)
	}
	return subject.CheckFolderOf(path)
}

// printAnswer has the order of the page: what to use, what to type next, and then the evidence.
func printAnswer(t *textTable, answer *recommend.Answer) {
	paragraph := func(sentences []string) {
		for _, sentence := range sentences {
			t.line(terminal.Line(sentence))
		}
	}
	paragraph(answer.Advice)
	if lines, note := answer.ClassTable(); lines != nil {
		t.line("")
		for _, cells := range lines {
			t.row(fmt.Sprintf("%.40s", cells[0]), cells[1], cells[2], cells[3])
		}
		if note != "" {
			t.line(note)
		}
	}
	if answer.Run != "" {
		t.line("")
		t.row("trained run", answer.Run)
		for _, step := range answer.Next {
			t.row(step.Purpose, step.Command)
		}
		t.row("to repeat it", answer.Command)
	}
	if answer.Advice != nil {
		t.line("")
	}
	paragraph(answer.Finding)
	if len(answer.Limits) > 0 {
		t.line("")
	}
	paragraph(answer.Limits)
}

func saveAnswer(answer *recommend.Answer, path string) error {
	if path == "" {
		return nil
	}
	var page bytes.Buffer
	if err := answer.WriteHTML(&page); err != nil {
		return err
	}
	return atomicfile.WriteOutput(path, page.Bytes())
}
