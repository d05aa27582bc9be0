package run

import (
	"context"
	"fmt"
	"strconv"

	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/train"
)

// probeRevision is raised when a change alters what a probe finds.
const probeRevision = 2

// probeStore keeps each probe in a folder of its own, under OUT/probes. The folder's name does not
// depend on the method, so all runs that ask for the same probe share it.
type probeStore struct{ run *experiment }

// Findings implements train.ProbeStore.
func (s probeStore) Findings(
	ctx context.Context, key string, job train.Job, fit func(train.Job) (*train.Findings, error),
) (*train.Findings, error) {
	env := s.run.env
	record, err := s.run.identifyTask()
	if err != nil {
		return nil, err
	}
	record.Method = "probe"
	record.MethodRevision = probeRevision
	record.Epochs = job.Recipe.Epochs
	record.Hashes["probe"] = key
	read := func(folder store.Folder) (*train.Findings, error) { return readFindings(folder, job) }
	return store.FindOnce(ctx, env, record, read, func(folder store.Folder) error {
		env.Logf("training a probe for %d epochs, in %s", job.Recipe.Epochs, folder)
		job.Checkpoint = folder.Path(store.Checkpoint)
		job.OnResume = env.OnResume
		job.OnStep = env.OnStep(setup.Training{Name: "probe", Auxiliary: true, Epochs: job.Recipe.Epochs})
		findings, err := fit(job)
		if err != nil {
			return fmt.Errorf("a probe: %w", err)
		}
		if err := writeFindings(folder, findings); err != nil {
			return err
		}
		return folder.RemoveCheckpoint()
	})
}

func writeFindings(folder store.Folder, f *train.Findings) error {
	file := weights.File{
		Arrays:   map[string]weights.Array{"last": store.Matrix(f.Last), "best": store.Matrix(f.Best)},
		Metadata: map[string]string{"seconds": fmt.Sprint(f.Seconds)},
	}
	file.Metadata["cost"] = fmt.Sprint(f.Cost.Forward, f.Cost.Backward)
	if f.Margins != nil {
		file.Arrays["margins"] = store.Matrix(f.Margins)
	}
	return folder.SealFindings(&file)
}

func readFindings(folder store.Folder, job train.Job) (*train.Findings, error) {
	file, err := folder.OpenFindings()
	if err != nil {
		return nil, err
	}
	examples, classes := len(job.Split.Train), len(job.Split.Dataset.Classes)
	f := &train.Findings{
		Last:    store.RowsOf(file.Arrays["last"], examples, classes),
		Best:    store.RowsOf(file.Arrays["best"], examples, classes),
		Margins: store.RowsOf(file.Arrays["margins"], job.Recipe.Epochs, examples),
	}
	if _, err := fmt.Sscan(file.Metadata["cost"], &f.Cost.Forward, &f.Cost.Backward); err != nil {
		return nil, folder.Damaged(store.Findings, "it does not hold the probe's cost")
	}
	f.Seconds, err = strconv.ParseFloat(file.Metadata["seconds"], 64)
	if err != nil || f.Last == nil || f.Best == nil {
		return nil, folder.Damaged(store.Findings, "it holds another probe's findings")
	}
	return f, nil
}
