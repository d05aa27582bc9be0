package cli

import (
	"bytes"
	"cmp"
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
			if figures != "" {
				if err := r.SaveFigures(figures, strings.ToLower(figureFormat)); err != nil {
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
	flags.StringVar(&output, "output", "", "write to this `FILE`, not to standard output")
	flags.StringVar(&figures, "figures", "", "also save the figures in this `DIR`")
	flags.StringVar(&figureFormat, "figure-format", "svg", "svg, pdf or png")
	return command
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
