package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
)

func (a *app) runCommand() *cobra.Command {
	var config curbench.Config
	var settings []string
	command := &cobra.Command{
		Use:     "run --data NAME|PATH [--net NAME|HUB-NAME|FOLDER]",
		Short:   "Train one net with one method, and score it",
		Args:    cobra.NoArgs,
		Example: "  curbench run --data motifs-noise-0.4 --net gcn --method spl --set start_rate=0.2",
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if err := checkRunFlags(command, config); err != nil {
				return err
			}
			if config.Params, err = parseSettings(settings); err != nil {
				return err
			}
			result, err := curbench.Run(command.Context(), config, a.options)
			if err != nil {
				return err
			}
			if result.Stored {
				a.display.log("this is the stored result of an earlier run; --rerun trains it again")
			}
			defer warn(result.Warnings)
			return a.print(result, func(t *textTable) { printResult(t, result) })
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	settingFlags(flags, &config)
	flags.Lookup("pretrained").Usage = "a text net's checkpoint, as `DIR|NAME` (default the paper's)"
	flags.StringArrayVar(&settings, "set", nil, "a parameter of the method, as `KEY=VALUE`; may be repeated")
	a.resumeFlags(flags)
	return command
}

func parseSettings(settings []string) (map[string]any, error) {
	params := map[string]any{}
	for _, setting := range settings {
		key, value, ok := strings.Cut(setting, "=")
		key = strings.TrimSpace(key)
		if !ok || key == "" {
			return nil, usage.Errorf("--set takes KEY=VALUE, not %q", setting)
		}
		if _, twice := params[key]; twice {
			return nil, usage.Errorf("%s is set twice", key)
		}
		params[key] = value
	}
	return params, nil
}

func printResult(t *textTable, r *curbench.Result) {
	net := setup.NetName(r.Net, r.Freeze)
	title := fmt.Sprintf("%s, %s, %s, seed %d", r.Data, net, r.Method, r.Seed)
	if r.DataStatus != "official" {
		title += fmt.Sprintf(" (%s data)", r.DataStatus)
	}
	printClasses(t, r.Classes)
	t.row("run", title)
	if r.Reviews > 0 {
		t.row("checked labels", setup.DescribeAnswers(r.Reviews, r.ReviewBy))
	}
	printScores(t, &r.Evaluation, false)
	if r.RefitOf != "" {
		t.row("epochs", fmt.Sprintf("%d of %d, on %d examples", r.BestEpoch, r.Epochs, r.TrainSize))
	} else {
		t.row("best epoch", fmt.Sprintf("%d of %d; the last scores %v", r.BestEpoch, r.Epochs, r.Last))
	}
	if r.NoiseAUC.Defined() {
		t.row("noise ROC-AUC", r.NoiseAUC)
	}
	if j := r.Judge; j != nil {
		weights := "no pretrained weights"
		if j.Pretrained {
			weights = "pretrained weights"
		}
		t.row("judge", fmt.Sprintf("scores %v alone (%s, on %s; %s)", j.Score, j.Kind, j.Features, weights))
		t.row("labels that look wrong", fmt.Sprintf("%.1f%% to %.1f%%; mistakes that follow a pattern do not", 100*j.Wrong[0], 100*j.Wrong[1]))
	}
	if r.Privileged {
		t.row("privileged", "the method saw labels, examples or a noise rate that base does not")
	}
	if r.ControlOf != "" {
		t.row("control of", r.ControlOf)
	}
	if r.ForwardPasses > 0 {
		t.row("passes", fmt.Sprintf("%d forward, %d backward", r.ForwardPasses, r.BackwardPasses))
	}
	t.row("time", quantity.Seconds(r.TrainSeconds))
	if r.TeacherSeconds > 0 {
		t.row("teacher's time", quantity.Seconds(r.TeacherSeconds))
	}
	t.row("peak memory", quantity.Bytes(float64(r.PeakMemoryBytes)))
	t.row("folder", r.Dir)
}
