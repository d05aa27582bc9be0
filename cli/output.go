package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/curbench-go/curbench/internal/message/terminal"
	"github.com/curbench-go/curbench/internal/store"
)

// output is standard output. It takes the progress bar off the screen before it is written to, and shows
// a terminal the control characters that a file or a pipe gets as they are.
type output struct {
	app      *app
	terminal bool
	unended  []byte // a terminal is given whole lines, so that no character is cut in two
}

func (a *app) stdout() io.Writer {
	if a.output == nil {
		a.output = &output{app: a, terminal: term.IsTerminal(int(os.Stdout.Fd()))}
	}
	return a.output
}

func (o *output) Write(p []byte) (int, error) {
	o.app.display.close()
	if !o.terminal {
		return os.Stdout.Write(p)
	}
	end := bytes.LastIndexByte(p, '\n') + 1
	if end > 0 {
		o.unended = append(o.unended, p[:end]...)
		if err := o.flush(); err != nil {
			return 0, err
		}
	}
	o.unended = append(o.unended, p[end:]...)
	return len(p), nil
}

// flush works on a nil output too.
func (o *output) flush() error {
	if o == nil || len(o.unended) == 0 {
		return nil
	}
	_, err := os.Stdout.WriteString(terminal.Text(string(o.unended)))
	o.unended = nil
	return err
}

// print writes value as JSON or, without --json, as text.
func (a *app) print(value any, text func(t *textTable)) error {
	if a.json {
		return store.EncodeJSON(a.stdout(), value)
	}
	t := newTextTable(a.stdout())
	text(t)
	return t.flush()
}

func warn(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "warning:", terminal.Line(warning))
	}
}
