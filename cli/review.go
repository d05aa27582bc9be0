package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/review"
)

func (a *app) reviewCommand() *cobra.Command {
	var config curbench.Config
	var request review.Request
	var next, port int
	var noBrowser bool
	command := &cobra.Command{
		Use:   "review --data NAME|PATH [--decisions FILE] [--measure RUN[,RUN]] [--port N] [--no-browser] [--next N]",
		Short: "Check the labels that matter most in a browser, and learn how many are wrong",
		Args:  cobra.NoArgs,
		Example: "  curbench review --data reviews.csv\n" +
			"  curbench review --data reviews.csv --next 50 > questions.csv\n" +
			"  curbench review --measure runs/RUN",
		RunE: func(command *cobra.Command, _ []string) error {
			request.ReadOnly = command.Flags().Changed("next")
			if command.Flags().Changed("measure") {
				request.Measure = append([]string{}, request.Measure...)
			} else if err := checkRunFlags(command, config); err != nil {
				return err
			}
			switch {
			case next < 0:
				return usage.Errorf("--next takes a number of questions, not %d", next)
			case port < 0 || port > 65535:
				return usage.Errorf("--port takes a number from 1 to 65535, not %d", port)
			}
			if err := spareInputs(a.inputsOf(config)); err != nil {
				return err
			}
			session, err := review.Open(command.Context(), config, request, a.options)
			if err != nil {
				return err
			}
			defer session.Close()
			warn(session.About().Warnings)
			if request.ReadOnly {
				return a.printQuestions(session, next)
			}
			return a.serve(command.Context(), session, port, !noBrowser)
		},
	}
	flags := command.Flags()
	subjectFlags(flags, &config)
	flags.StringVar(&request.Decisions, "decisions", "",
		"keep the answers in this `FILE.csv`, and go on from those in it (default beside the data)")
	listFlag(flags, &request.Measure, "measure",
		"ask about this `RUN`'s test examples for its true score, or with two for the second's gain over the first")
	flags.IntVar(&port, "port", 0, "serve the page on this port (default a free one)")
	flags.BoolVar(&noBrowser, "no-browser", false, "only print the page's address")
	flags.IntVar(&next, "next", 0, "serve nothing, and print the next `N` questions as CSV")
	return command
}

func (a *app) printQuestions(session *review.Session, n int) error {
	questions, err := session.Next(n)
	if err != nil {
		return err
	}
	if a.json {
		err = store.EncodeJSON(a.stdout(), standing(session, questions))
	} else {
		err = session.WriteQuestions(a.stdout(), questions)
	}
	for _, sentence := range session.Summary() {
		a.display.log(sentence)
	}
	return err
}

// standing is what --json prints.
func standing(session *review.Session, questions []review.Question) map[string]any {
	ids := []string{}
	for _, q := range questions {
		ids = append(ids, q.ID)
	}
	p := session.Progress()
	object := map[string]any{"reviewed": p.Reviewed, "next": ids, "wrong": p.Wrong, "wrong_range": p.WrongRange}
	switch len(session.About().Measuring) {
	case 1:
		object["metric"], object["score"], object["score_range"] = p.Metric, p.Score, p.ScoreRange
	case 2:
		object["metric"], object["gain"], object["gain_range"] = p.Metric, p.Gain, p.GainRange
	}
	return object
}

func (a *app) serve(ctx context.Context, session *review.Session, port int, opens bool) error {
	err := session.Serve(ctx, port, func(address string) {
		a.display.log("answers go into " + session.About().File + "; finish on the page, or with Ctrl-C")
		if a.json {
			fmt.Fprintln(os.Stderr, address)
		} else {
			fmt.Fprintln(a.stdout(), address)
		}
		if opens {
			openBrowser(address)
		}
	})
	if err != nil {
		return err
	}
	if a.json {
		return store.EncodeJSON(a.stdout(), standing(session, nil))
	}
	for _, sentence := range session.Summary() {
		fmt.Fprintln(a.stdout(), sentence)
	}
	if p := session.Progress(); p.Reviewed > 0 {
		for _, command := range p.Commands {
			fmt.Fprintf(a.stdout(), "\n%s:\n  %s\n", command.Purpose, command.Line)
		}
	}
	return nil
}

// openBrowser may fail unseen, since the address has been printed.
func openBrowser(address string) {
	var command *exec.Cmd
	switch {
	case os.Getenv("BROWSER") != "":
		command = exec.Command(os.Getenv("BROWSER"), address)
	case runtime.GOOS == "darwin":
		command = exec.Command("open", address)
	case runtime.GOOS == "windows":
		command = exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		command = exec.Command("xdg-open", address)
	default: // as over SSH, where a browser of text would take the terminal
		return
	}
	go func() { _ = command.Run() }()
}
