package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/loopserver"
	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/wire"
)

func (a *app) loopCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "loop",
		Short:  "Serve a curriculum to the Python package, over standard input and output",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return servePython(command.Context(), loopserver.Serve)
		},
	}
}

func (a *app) loadedCommand() *cobra.Command {
	var how data.Options
	command := &cobra.Command{
		Use:    "loaded",
		Short:  "Keep a run's model loaded for the Python package, over standard input and output",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return servePython(command.Context(), func(ctx context.Context, in io.Reader, out io.Writer) error {
				return loopserver.ServeModel(ctx, in, out, how, a.options)
			})
		},
	}
	newDataFlags(command.Flags(), &how, trained.PredictOptions)
	return command
}

func servePython(ctx context.Context, serve func(context.Context, io.Reader, io.Writer) error) error {
	// A terminal or a scheduler signals both processes, and the parent may then want the state.
	// The signals are caught and dropped, since Windows ends a process that ignores them.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)
	go exitWithParent(os.Getppid())
	// The heap is small, and would be collected every few steps. These pages are never touched.
	ballast := make([]byte, 32<<20)
	defer runtime.KeepAlive(ballast)
	out := os.Stdout
	os.Stdout = os.Stderr // what a user's method prints is no message
	return serve(context.WithoutCancel(ctx), wire.Lingering(os.Stdin), out)
}

// exitWithParent covers what the end of the input does not: a long call, and a pipe that the parent's
// forks hold open.
func exitWithParent(parent int) {
	for range time.Tick(200 * time.Millisecond) {
		if os.Getppid() != parent {
			os.Exit(exitInterrupted)
		}
	}
}
