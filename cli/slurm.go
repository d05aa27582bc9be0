package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/sweep"
)

func (a *app) submit(ctx context.Context, plan *sweep.Plan, options sweep.Options, sbatch []string) error {
	s, err := plan.Submit(ctx, options, sbatch)
	ids := strings.Join(s.Jobs, " ")
	switch {
	case err != nil && ids != "":
		return fmt.Errorf("%w; these arrays were submitted: %s", err, ids)
	case err != nil:
		return err
	}
	s.Jobs = append([]string{}, s.Jobs...) // JSON has a list, even if it is empty
	return a.print(s, func(t *textTable) {
		switch {
		case ids != "":
			t.line("submitted the job arrays " + ids + "; their logs go to " + filepath.Join(a.options.Out, "slurm"))
		case s.Queued+s.Left == 0:
			t.line("every run has finished; nothing was submitted")
		default:
			t.line("nothing was submitted")
		}
		if s.Queued > 0 {
			t.line("queued or running already: " + quantity.Count(s.Queued, "run"))
		}
		if s.Left > 0 {
			t.line("the cluster's limit on submitted jobs (MaxSubmitJobs) leaves " + quantity.Count(s.Left, "run") +
				" for later; repeat this command when some have ended")
		}
	})
}

func (a *app) taskCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "sweep-task FILE INDEX",
		Short:  "Do one run of a Slurm array",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			index, err := strconv.Atoi(args[1])
			if err != nil {
				return usage.Errorf("%q is not a task's index", args[1])
			}
			return sweep.RunTask(command.Context(), args[0], index, a.options)
		},
	}
}
