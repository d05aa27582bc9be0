// Package loopserver lets another process step a train.Loop, or call a loaded model, over a pair of pipes. Its
// client is python/src/curbench/_child.py.
//
// The client sends a call, and gets "done" or "error". Before that it may be asked for "logits" or
// "features", and answers with "done" or "error" itself. Package wire has the form of a message, and
// session.go the calls.
package loopserver

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/curbench-go/curbench/internal/wire"
	"github.com/curbench-go/curbench/tensor"
)

// greeting is the first line that the server writes. Its number is raised when a message changes.
const greeting = "curbench loop 2"

// Serve answers calls until the input ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	// A step's tensors are small, and the client's own training wants the cores.
	dev, err := tensor.Open("cpu", 1)
	if err != nil {
		return err
	}
	defer dev.Close()
	w, err := greet(in, out)
	if err != nil {
		return err
	}
	s := &session{ctx: ctx, dev: dev, net: client{w}}
	return serve(w, s.answer)
}

func greet(in io.Reader, out io.Writer) (wire.Wire, error) {
	_, err := fmt.Fprintf(out, "\n%s\n", greeting)
	return wire.New(in, out), err
}

func serve(w wire.Wire, handle func(call wire.Message) (reply, error)) error {
	for {
		call, err := w.Read()
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		}
		if err != nil {
			return err
		}
		answer, failure := handle(call)
		if failure != nil {
			err = w.Write("error", failure.Error())
		} else {
			err = w.Write("done", answer.fields, answer.payload)
		}
		if err != nil {
			return err
		}
	}
}

// client is the net that is being trained.
type client struct{ wire.Wire }

// Logits implements train.Scorer.
func (c client) Logits(_ context.Context, rows []int) ([][]float32, error) {
	return c.ask("logits", rows)
}

// Features implements train.Scorer.
func (c client) Features(_ context.Context, rows []int) ([][]float32, error) {
	return c.ask("features", rows)
}

func (c client) ask(kind string, ids []int) ([][]float32, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	if err := c.Write(kind, ids); err != nil {
		return nil, err
	}
	answer, err := c.Read()
	if err != nil {
		return nil, err
	}
	if answer.Kind != "done" {
		return nil, fmt.Errorf("the net gave no %s", kind)
	}
	var shape [2]int
	if err := answer.Decode(&shape); err != nil {
		return nil, err
	}
	return answer.Rows(shape)
}
