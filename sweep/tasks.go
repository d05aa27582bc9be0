package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/slurm"
	"github.com/curbench-go/curbench/internal/store"
)

// The files of a submission, which has a folder under OUT/slurm.
const (
	tasksFile  = "tasks.json"
	scriptFile = "task.sh"
	jobsFile   = "jobs.json"
)

// tasks is the file from which each task of a job array takes its run.
type tasks struct {
	Format               int
	DataDir, Out, Device string
	Offline, DropWeights bool
	Threads              int
	CheckpointEvery      time.Duration
	Runs                 []taskRun
}

// taskRun is a run in that file.
type taskRun struct{ curbench.Config }

// UnmarshalJSON also reads the keys of releases up to 0.2.0, which have BatchSize for batch_size.
func (t *taskRun) UnmarshalJSON(text []byte) error {
	var written map[string]json.RawMessage
	if err := json.Unmarshal(text, &written); err != nil {
		return err
	}
	renamed := map[string]json.RawMessage{}
	for key, value := range written {
		renamed[wordStart.ReplaceAllString(key, "${1}_$2")] = value // Unmarshal ignores the case
	}
	text, err := json.Marshal(renamed)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, &t.Config)
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// script returns what each task runs. Its argument is the place of its array's first run in the tasks.
func script(folder store.Folder, runs []pending) (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	var methods []string
	for _, r := range runs {
		methods = append(methods, r.config.Method)
	}
	words := slices.Concat([]string{program, "sweep-task"}, setup.MethodFiles(methods...))
	task := slurm.Quote(append(words, folder.Path(tasksFile))...)
	// With exec, Slurm's SIGTERM reaches the run, which saves a checkpoint.
	return fmt.Sprintf("#!/bin/sh\ncd %s && exec %s $(($1 + SLURM_ARRAY_TASK_ID))\n", slurm.Quote(here), task), nil
}

func writeTasks(folder store.Folder, o Options, runs []pending) error {
	text, err := script(folder, runs)
	if err != nil {
		return err
	}
	t := tasks{
		Format:          store.Format,
		DataDir:         o.DataDir,
		Out:             o.Out,
		Device:          o.Device,
		Offline:         o.Offline,
		DropWeights:     o.DropWeights,
		Threads:         o.Threads,
		CheckpointEvery: o.CheckpointEvery,
	}
	for _, r := range runs {
		t.Runs = append(t.Runs, taskRun{r.config})
	}
	return errors.Join(
		folder.WriteJSON(tasksFile, t),
		atomicfile.WriteBytes(folder.Path(scriptFile), []byte(text)),
	)
}

// RunTask does one of the runs that Submit listed in a file. Of the options it takes the callbacks.
func RunTask(ctx context.Context, file string, index int, o curbench.Options) error {
	var t tasks
	if err := store.Folder(filepath.Dir(file)).ReadJSON(filepath.Base(file), &t); err != nil {
		return err
	}
	if index < 0 || index >= len(t.Runs) {
		return usage.Errorf("%s has no task %d", file, index)
	}
	o.DataDir = t.DataDir
	o.Out = t.Out
	o.Device = t.Device
	o.Offline = t.Offline
	o.Threads = t.Threads
	o.CheckpointEvery = t.CheckpointEvery
	o.Wait = true
	result, err := curbench.Run(ctx, t.Runs[index].Config, o)
	if err != nil {
		return err
	}
	for _, warning := range result.RunWarnings {
		if o.Log != nil {
			o.Log("warning: " + warning)
		}
	}
	if !t.DropWeights {
		return nil
	}
	return dropWeights(result)
}
