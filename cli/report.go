package cli

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/report"
)

func (a *app) reportCommand() *cobra.Command {
	var format, output, figures, figureFormat string
	var options report.Options
	command := &cobra.Command{
		Use: "report [RUNS…]", Short: "Compare the methods in folders of runs, or in files of their scores",
		Example: "  curbench report runs --output report.html\n" +
			"  curbench report runs --against spl --format latex-table --output table.tex",
		RunE: func(command *cobra.Command, args []string) error {
			if err := refuseZero(command.Flags(), "margin"); err != nil {
				return err
			}
			byExtension := map[string]string{
				".md":   "markdown",
				".csv":  "csv",
				".json": "json",
				".tex":  "latex",
				".html": "html",
			}
			format = strings.ToLower(cmp.Or(format, byExtension[filepath.Ext(output)], a.format("text")))
			if !slices.Contains(report.Formats(), format) {
				return usage.Unknown("format", format, report.Formats())
			}
			if len(args) == 0 {
				args = []string{a.options.Out}
			}
			r, err := report.ReadWith(options, args...)
			if err != nil {
				return err
			}
			figureFormat = strings.ToLower(figureFormat)
			outputs := append(figuresIn(figures, figureFormat), output)
			if err := a.spareReported(r, args, format, outputs); err != nil {
				return err
			}
			if figures != "" {
				if err := r.SaveFigures(figures, figureFormat); err != nil {
					return err
				}
			}
			if format == "csv" || format == "scores" || output != "" {
				defer warn(r.Warnings())
			}
			if output == "" {
				return r.Write(a.stdout(), format)
			}
			var content bytes.Buffer
			if err := r.Write(&content, format); err != nil {
				return err
			}
			return atomicfile.WriteOutput(output, content.Bytes())
		},
	}
	flags := command.Flags()
	flags.StringVar(&format, "format", "", strings.Join(report.Formats(), ", ")+" (default by the output's extension, else text)")
	verdictFlags(flags, &options)
	flags.BoolVar(&options.Sequential, "sequential", false,
		"use the test that allows for seeds which you added after seeing results")
	flags.BoolVar(&options.Benchmark, "benchmark", false,
		"take your own data as a fixed benchmark, so that verdicts cover the seeds and not new examples")
	flags.StringVar(&output, "output", "", "write to this `FILE`, not to standard output")
	flags.StringVar(&figures, "figures", "", "also save the figures in this `DIR`")
	flags.StringVar(&figureFormat, "figure-format", "svg", "svg, pdf or png")
	return command
}

// figuresIn lists the files that figures might replace.
func figuresIn(dir, format string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.EqualFold(filepath.Ext(entry.Name()), "."+format) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// spareReported is spareInputs for a report of some paths. A file of scores may be brought up to date.
func (a *app) spareReported(r *report.Report, paths []string, format string, outputs []string) error {
	var inputs []string
	for _, path := range paths {
		switch {
		case !isFile(path):
			if slices.ContainsFunc(outputs, isFile) { // or else the search is not worth its time
				inputs = append(inputs, a.runsWithInputs(path)...)
			}
		case format == "scores" && strings.EqualFold(filepath.Ext(path), ".csv"):
			outputs = slices.DeleteFunc(outputs, func(output string) bool { return sameFile(output, path) })
		default:
			inputs = append(inputs, path)
		}
	}
	for _, t := range r.Tables() {
		if isFile(t.Dataset) { // a file of scores has only the name of a run's data
			inputs = append(inputs, t.Dataset)
		}
	}
	return spareInputs(inputs, outputs...)
}

func verdictFlags(flags *pflag.FlagSet, options *report.Options) {
	flags.StringVar(&options.Against, "against", "", "test the others against this `METHOD` (default base)")
	flags.Float64Var(&options.Margin, "margin", 0,
		"the largest gain or loss that is no real difference, as a `FRACTION` (default 0.01)")
}

// refuseZero is for the flags whose field takes 0 to mean its default.
func refuseZero(flags *pflag.FlagSet, names ...string) error {
	for _, name := range names {
		if flags.Changed(name) && flags.Lookup(name).Value.String() == "0" {
			return usage.Errorf("--%s must be above 0", name)
		}
	}
	return nil
}

func (a *app) format(otherwise string) string {
	if a.json {
		return "json"
	}
	return otherwise
}
