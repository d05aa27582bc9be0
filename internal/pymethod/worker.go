package pymethod

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"

	"github.com/curbench-go/curbench/internal/wire"
)

// protocol is raised when a message changes.
const protocol = "1"

// bootstrap finds the package where the user's process did, and never in the working folder.
const bootstrap = `import os, sys
sys.path[:] = [folder for folder in sys.path if folder]
home = os.environ.get("CURBENCH_PACKAGE")
if home and home not in sys.path:
    sys.path.insert(0, home)
from curbench._worker import main
main()`

// worker is a Python process, which serves one run at a time. It ends when this one does.
type worker struct {
	wire.Wire
	process *exec.Cmd
	input   io.Closer
	ended   bool
}

// idle keeps the workers between runs, since importing PyTorch takes longer than a small run.
var idle struct {
	sync.Mutex
	workers []*worker
}

// hire returns a worker that has just read a file, and the methods that it found there.
func hire(file string) (w *worker, found []declaration, err error) {
	idle.Lock()
	if last := len(idle.workers) - 1; last >= 0 {
		w, idle.workers = idle.workers[last], idle.workers[:last]
	}
	idle.Unlock()
	if w == nil {
		if w, err = startWorker(); err != nil {
			return nil, nil, err
		}
	}
	answer, err := w.call("read", file)
	if err == nil {
		err = answer.Decode(&found)
	}
	if err != nil {
		w.release()
		return nil, nil, err
	}
	return w, found, nil
}

func (w *worker) release() {
	idle.Lock()
	defer idle.Unlock()
	if !w.ended {
		idle.workers = append(idle.workers, w)
	}
}

func startWorker() (*worker, error) {
	python := cmp.Or(os.Getenv("CURBENCH_PYTHON"), "python3")
	process := exec.Command(python, "-c", bootstrap, protocol) //nolint:noctx // it outlives the run
	process.Stderr = os.Stderr
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	// A pipe from os.Pipe is one that can be watched.
	output, answers, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer answers.Close()
	process.Stdout = answers
	if err := process.Start(); err != nil {
		return nil, fmt.Errorf("%w; %s", err, whichPython)
	}
	w := &worker{Wire: wire.New(wire.Lingering(output), input), process: process, input: input}
	if _, err := w.Read(); err != nil { // its greeting
		return nil, fmt.Errorf("%w; %s", w.end(), whichPython)
	}
	return w, nil
}

const whichPython = "a method in Python needs the package curbench-go, of this program's version, " +
	"in python3 or in the Python that $CURBENCH_PYTHON names"

// call returns the worker's next message, which is its answer or a question.
func (w *worker) call(kind string, fields any, payload ...[]byte) (m wire.Message, err error) {
	if err = w.Write(kind, fields, payload...); err == nil {
		m, err = w.Read()
	}
	if err != nil {
		return m, w.end()
	}
	if m.Kind == "error" {
		var traceback string
		return m, cmp.Or(m.Decode(&traceback), errors.New(traceback))
	}
	return m, nil
}

// end stops the process, and says how it ended.
func (w *worker) end() error {
	if !w.ended {
		w.ended = true
		_ = w.input.Close()
		_ = w.process.Wait() // its state tells
	}
	return fmt.Errorf("the method's process, %s, ended with %v", w.process.Path, w.process.ProcessState)
}
