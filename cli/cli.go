// Package cli is the curbench command. A program that registers its own methods, nets or datasets and
// then calls Main has every command for them.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/message/terminal"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/pymethod"
)

const (
	exitFailure     = 1
	exitWrongCall   = 2
	exitInterrupted = 130
)

// Main runs the command that the process's arguments give, and exits.
func Main() {
	// The heap is mostly tensors and data, which hold no pointers and so cost the collector nothing. At
	// Go's default it would let garbage grow as large as they are.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(15)
		// A small heap would then be collected all the time. These pages count for it, and are never touched.
		defer runtime.KeepAlive(make([]byte, 16<<20))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	ctx = stopWithParent(ctx)

	a := &app{}
	err := a.root().ExecuteContext(ctx)
	a.display.close()
	err = cmp.Or(err, a.output.flush())
	code := exitFailure
	switch {
	case err == nil:
		os.Exit(0)
	case errors.Is(err, context.Canceled):
		code = exitInterrupted
		err = errors.New("interrupted; the same command goes on from here")
		if a.options.Rerun {
			err = errors.New("interrupted; the same command without --rerun goes on from here")
		}
	case ctx.Err() != nil:
		code = exitInterrupted
	case errors.Is(err, curbench.ErrConfig) || !a.started:
		code = exitWrongCall
	}
	fmt.Fprintln(os.Stderr, "curbench:", terminal.Text(err.Error()))
	os.Exit(code)
}

// app holds the flags that all commands share.
type app struct {
	options     curbench.Options
	methodFiles []string
	json, quiet bool
	display     *display
	output      *output
	started     bool // the arguments were accepted
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use: "curbench", Short: "Find out which curriculum helps, and what it costs", Version: curbench.Version,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			a.started = true
			if !a.quiet {
				a.display = newDisplay(os.Stderr)
				a.options.Log = a.display.log
				a.options.Progress = a.display.progress
				a.options.OnEpoch = a.display.epoch
			}
			return pymethod.Register(a.methodFiles...)
		},
	}
	root.SetVersionTemplate("curbench {{.Version}}\n")
	root.SetFlagErrorFunc(flagError)
	flags := root.PersistentFlags()
	flags.StringVar(&a.options.DataDir, "data-dir", "", "folder of the datasets (default $CURBENCH_DATA, else the user's cache folder)")
	flags.StringVar(&a.options.Out, "out", "runs", "folder of the runs")
	flags.StringVar(&a.options.Device, "device", "auto", "where to compute: auto, cpu, cuda, cuda:N or torch-cpu")
	flags.IntVar(&a.options.Threads, "threads", 0, "threads to compute on (default all cores)")
	flags.BoolVar(&a.options.Offline, "offline", false, "download nothing")
	flags.StringArrayVar(&a.methodFiles, "method-file", nil, "a `FILE.py` with methods of your own; may be repeated")
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	flags.BoolVar(&a.quiet, "quiet", false, "show no progress")
	root.AddCommand(
		a.recommendCommand(),
		a.auditCommand(),
		a.reviewCommand(),
		a.runCommand(),
		a.sweepCommand(),
		a.reportCommand(),
		a.predictCommand(),
		a.evaluateCommand(),
		a.examplesCommand(),
		a.exportCommand(),
		a.listCommand(),
		a.gpuCommand(),
		// These are hidden: Slurm and the Python package call them.
		a.taskCommand(),
		a.loopCommand(),
		a.loadedCommand(),
		a.moleculesCommand(),
	)
	addCompletions(root)
	refuseRepeats(root)
	return root
}

func flagError(command *cobra.Command, err error) error {
	if name, ok := strings.CutPrefix(err.Error(), "unknown flag: "); ok {
		var valid []string
		command.Flags().VisitAll(func(f *pflag.Flag) { valid = append(valid, "--"+f.Name) })
		return usage.Unknown("flag", name, valid)
	}
	if repeat, ok := errors.AsType[repeatError](err); ok {
		return repeat
	}
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		wanted := map[string]string{"duration": "a time such as 30s or 5m", "float64": "a number", "bool": "true or false"}[bad.GetFlag().Value.Type()]
		if wanted == "" {
			wanted = "a whole number"
		}
		return usage.Errorf("--%s takes %s, not %q", bad.GetFlag().Name, wanted, bad.GetValue())
	}
	return err
}

// oneRun accepts a run's folder as the only argument.
func oneRun(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usage.Errorf("%s takes one run's folder, such as the one that \"curbench run\" prints", command.Name())
	}
	return nil
}
