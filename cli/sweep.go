package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/report"
	"github.com/curbench-go/curbench/sweep"
)

type sweepFlags struct {
	axes          map[string]*[]string
	settings      []string
	keep, shard   string
	suiteName     string
	suite         *sweep.Suite // once it is planned
	slurm, dryRun bool
	untilDecided  bool
	combine       bool
	goal          sweep.Goal
}

var axisHelp = map[string]string{
	"data":    "datasets by name or path, each perhaps with its setting",
	"net":     "backbones, or pretrained models' folders or names (default by the data)",
	"control": "also run each method's control: plain training at the same cost, fully decayed",
	"method":  `methods; "paper" or "all" is base and the paper's fifteen, "new" the others, "every" both`,
	"seeds":   "seeds (default 42,666,777,888,999)",
}

func (a *app) sweepCommand() *cobra.Command {
	var f sweepFlags
	command := &cobra.Command{
		Use:   "sweep [FILE.yaml] [flags] [-- SBATCH OPTIONS]",
		Short: "Run every combination of datasets, nets, methods and seeds, and compare them",
		Example: "  curbench sweep --data nci1,nci1-noise-0.4 --net gcn --method all\n" +
			"  curbench sweep --suite noise --method gce\n" +
			"  curbench sweep sweeps/table11.yaml --slurm -- --time=1:00:00",
		RunE: func(command *cobra.Command, args []string) error {
			var sbatch []string
			if dash := command.ArgsLenAtDash(); dash >= 0 {
				args, sbatch = args[:dash], args[dash:]
			}
			if len(args) > 1 || len(sbatch) > 0 && !f.slurm {
				return usage.Errorf("sweep takes one file at most, lists with commas between their values, and options after -- only with --slurm")
			}
			if f.keep != "all" && f.keep != "teachers" {
				return usage.Unknown("value of --keep-weights", f.keep, []string{"all", "teachers"})
			}
			if err := f.checkDeciding(command.Flags()); err != nil {
				return err
			}
			plan, err := a.plan(command, args, &f)
			if err != nil {
				return err
			}
			if f.goal, err = f.goal.Check(plan); err != nil {
				return err
			}
			options := sweep.Options{Options: a.options, DropWeights: f.keep == "teachers"}
			if f.dryRun {
				return a.dryRun(command.Context(), plan, options, &f, sbatch)
			}
			for _, reason := range plan.Skipped {
				a.display.log("skipped on " + reason)
			}
			if f.slurm {
				return a.submit(command.Context(), plan, options, sbatch)
			}
			if f.suite != nil {
				a.logEstimate(command.Context(), plan, options)
			}
			return a.sweep(command.Context(), plan, options, &f)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.suiteName, "suite", "", "run --method on a leaderboard's tasks, and place it among the stored scores: "+
		strings.Join(sweep.Suites(), ", "))
	f.declareAxes(flags)
	flags.BoolVar(&f.combine, "combine", false, "give each --noise each --imbalance, which are otherwise settings apart")
	flags.StringArrayVar(&f.settings, "set", nil, "values of a parameter, as `METHOD.KEY=V1,V2`; may be repeated")
	flags.BoolVar(&f.untilDecided, "until-decided", false, "then add seeds, one at a time, where a verdict is open")
	flags.IntVar(&f.goal.MaxSeeds, "max-seeds", 0, "with --until-decided, give a verdict at most `N` seeds (default 30)")
	verdictFlags(flags, &f.goal.Options)
	flags.IntVar(&a.options.Jobs, "jobs", 0, "runs side by side (default as the cores and memory allow)")
	flags.StringVar(&f.keep, "keep-weights", "all", "whose weights to keep: all, or teachers, which are the base runs")
	flags.StringVar(&f.shard, "shard", "", "do only part I of N, as `I/N`")
	flags.BoolVar(&f.slurm, "slurm", false, "submit the runs as job arrays")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the plan and the time that it may take or, with --slurm, the script; write nothing")
	a.resumeFlags(flags)
	return command
}

func (f *sweepFlags) declareAxes(flags *pflag.FlagSet) {
	f.axes = map[string]*[]string{}
	for _, field := range option.Fields(&curbench.Config{}) {
		key := field.Axis
		f.axes[key] = new([]string)
		flag := listFlag(flags, f.axes[key], key, cmp.Or(axisHelp[key], "values of run's --"+key))
		switch field.Target().(type) {
		case *bool:
			flag.NoOptDefVal = "true"
		case *[]string:
			flag.Usage = "as for run"
		}
	}
}

func (f *sweepFlags) checkDeciding(flags *pflag.FlagSet) error {
	switch {
	case flags.Changed("max-seeds") && !f.untilDecided:
		return usage.Errorf("--max-seeds needs --until-decided; --seeds gives a fixed list")
	case f.untilDecided && (f.slurm || f.shard != ""):
		return usage.Errorf("--until-decided must see every result, so it takes neither --slurm nor --shard; " +
			"do the first seeds with those, and then repeat the sweep with --until-decided in their place")
	case (f.slurm || f.shard != "") && (flags.Changed("against") || flags.Changed("margin")):
		return usage.Errorf("with --slurm or --shard, give --against and --margin to the report of all the runs")
	}
	return refuseZero(flags, "max-seeds", "margin")
}

func (a *app) plan(command *cobra.Command, files []string, f *sweepFlags) (plan *sweep.Plan, err error) {
	ctx, flags := command.Context(), command.Flags()
	isSuite := flags.Changed("suite")
	if isSuite && (len(files) > 0 || slices.ContainsFunc([]string{"combine", "until-decided", "against", "margin"}, flags.Changed)) {
		return nil, usage.Errorf("a suite has its own tasks, seeds and base, so --suite takes no file, and none of " +
			"--combine, --until-decided, --against and --margin")
	}
	grids, err := f.grids(flags, files)
	if err != nil {
		return nil, err
	}
	if !isSuite {
		plan, err = sweep.NewPlan(ctx, a.options, grids...)
	} else if f.suite, err = sweep.NewSuite(ctx, a.options, f.suiteName, grids[0]); err == nil {
		plan, err = a.readSuite(ctx, f.suite, f.dryRun)
	}
	if err != nil || f.shard == "" {
		return plan, err
	}
	var i, n int
	if _, err := fmt.Sscanf(f.shard+"\n", "%d/%d\n", &i, &n); err != nil {
		return nil, usage.Errorf("--shard takes I/N, such as 1/3, not %q", f.shard)
	}
	return plan.Shard(i, n)
}

// grids lets each flag replace the file's values.
func (f *sweepFlags) grids(flags *pflag.FlagSet, files []string) (_ []*sweep.Grid, err error) {
	grids := []*sweep.Grid{{}}
	if len(files) == 1 {
		if grids, err = sweep.ReadFile(files[0]); err != nil {
			return nil, err
		}
	}
	settings, err := parseSettings(f.settings)
	if err != nil {
		return nil, err
	}
	for _, grid := range grids {
		if flags.Changed("combine") {
			grid.Combine = f.combine
		}
		for _, key := range sweep.Keys() {
			if flags.Changed(key) {
				err = cmp.Or(err, grid.Set(key, *f.axes[key]...))
			}
		}
		for _, key := range slices.Sorted(maps.Keys(settings)) {
			if !strings.Contains(key, ".") {
				return nil, usage.Errorf("in a sweep --set names the method too, as in spl.%s=%s", key, settings[key])
			}
			err = cmp.Or(err, grid.Set(key, splitList(settings[key].(string))...))
		}
	}
	return grids, err
}

func (a *app) dryRun(
	ctx context.Context,
	plan *sweep.Plan,
	options sweep.Options,
	f *sweepFlags,
	sbatch []string,
) (err error) {
	shown := struct {
		Runs     []string        `json:"runs"`
		Skipped  []string        `json:"skipped"`
		Script   string          `json:"script,omitempty"`
		Calls    []string        `json:"calls,omitempty"`
		Estimate *sweep.Estimate `json:"estimate,omitempty"`
	}{Runs: []string{}, Skipped: append([]string{}, plan.Skipped...)}
	for _, c := range plan.Runs {
		shown.Runs = append(shown.Runs, sweep.Describe(c))
	}
	if f.slurm {
		if shown.Script, shown.Calls, err = plan.Preview(ctx, options, sbatch); err != nil {
			return err
		}
	} else {
		shown.Estimate = estimate(ctx, plan, options)
	}
	return a.print(shown, func(t *textTable) {
		for _, run := range shown.Runs {
			t.row(run)
		}
		for _, reason := range shown.Skipped {
			t.row("skipped on " + reason)
		}
		t.line(quantity.Count(len(shown.Runs), "run"))
		if f.untilDecided {
			t.line(fmt.Sprintf("Open verdicts then get up to %s, which are not counted here.",
				quantity.Count(f.goal.MaxSeeds, "seed")))
		}
		if f.slurm {
			t.line("\nEach task runs this script:\n" + shown.Script)
			t.line("If no run is finished or queued, these calls submit them:\n" + strings.Join(shown.Calls, "\n"))
		} else {
			printEstimate(t, plan, shown.Estimate)
		}
	})
}

func (a *app) sweep(ctx context.Context, plan *sweep.Plan, options sweep.Options, f *sweepFlags) error {
	var dirs, failures []string
	ended, stored := 0, 0
	var warnings runWarnings
	defer a.showWarnings(&warnings)
	options.OnRun = func(o sweep.Outcome) {
		ended++
		count, name := fmt.Sprintf("%d/%d", ended, len(plan.Runs)), sweep.Describe(o.Config)
		if f.untilDecided {
			count = strconv.Itoa(ended) // of a number that is not known yet
		}
		warnings.add(o)
		switch {
		case errors.Is(o.Err, curbench.ErrNotApplicable):
			a.display.log(fmt.Sprintf("skipped %s: %v", name, o.Err))
		case o.Err != nil:
			failures = append(failures, fmt.Sprintf("%s: %v", name, o.Err))
			a.display.log("failed: " + failures[len(failures)-1])
		case o.Result.Stored:
			dirs, stored = append(dirs, o.Result.Dir), stored+1
		default:
			dirs = append(dirs, o.Result.Dir)
			a.display.step(count+" runs", fmt.Sprintf("%s  %s  %v  %s", count, name, o.Result.Score, quantity.Seconds(o.Result.TrainSeconds)))
		}
	}
	var err error
	if f.untilDecided {
		_, err = plan.RunUntilDecided(ctx, options, f.goal)
	} else {
		_, err = plan.Run(ctx, options)
	}
	if err != nil {
		return err
	}
	a.display.log(fmt.Sprintf("%s: %d new, %d stored, %d failed", quantity.Count(ended, "run"), len(dirs)-stored, stored, len(failures)))
	if len(dirs) > 0 {
		if err := a.compareRuns(dirs, f); err != nil {
			return err
		}
	}
	if len(failures) > 0 {
		return fmt.Errorf("%s failed, first %s", quantity.Count(len(failures), "run"), failures[0])
	}
	return nil
}

func (a *app) compareRuns(dirs []string, f *sweepFlags) error {
	if f.suite != nil && f.shard == "" {
		return a.place(f.suite, dirs)
	}
	r, err := report.ReadWith(f.goal.Options, dirs...)
	if err != nil {
		return err
	}
	return r.Write(a.stdout(), a.format("text"))
}
