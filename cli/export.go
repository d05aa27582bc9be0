package cli

import (
	"github.com/spf13/cobra"

	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run/trained"
)

func (a *app) exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "export RUN FOLDER",
		Short: "Write a frozen or fine-tuned net as a folder that Python's libraries load",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return usage.Errorf("export takes a run's folder, and a new folder to write")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			python, err := trained.Export(command.Context(), args[0], args[1], a.options)
			if err != nil {
				return err
			}
			return a.print(map[string]string{"dir": args[1], "python": python}, func(t *textTable) {
				t.row("folder", args[1])
				t.row("load with", python)
			})
		},
	}
}
