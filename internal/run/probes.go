package run

import (
	"context"
	"fmt"
	"slices"
	"strconv"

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
	options := s.run.options
	record, err := s.run.identifyTask()
	if err != nil {
		return nil, err
	}
	record.Method = "probe"
	record.MethodRevision = probeRevision
	record.Epochs = job.Recipe.Epochs
	record.Hashes["probe"] = key
	read := func(folder store.Folder) (*train.Findings, error) { return readFindings(folder, job) }
	return options.findOnce(ctx, record, read, func(folder store.Folder) error {
		options.logf("training a probe for %d epochs, in %s", job.Recipe.Epochs, folder)
		job.Checkpoint = folder.Path(store.Checkpoint)
		job.OnResume = options.onResume
		job.OnStep = options.onStep(Training{Name: "probe", Auxiliary: true, Epochs: job.Recipe.Epochs})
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
		Arrays:   map[string]weights.Array{"last": matrix(f.Last), "best": matrix(f.Best)},
		Metadata: map[string]string{"seconds": fmt.Sprint(f.Seconds)},
	}
	file.Metadata["cost"] = fmt.Sprint(f.Cost.Forward, f.Cost.Backward)
	if f.Margins != nil {
		file.Arrays["margins"] = matrix(f.Margins)
	}
	return sealFindings(folder, &file)
}

func matrix(rows [][]float32) weights.Array {
	return weights.Array{Shape: []int{len(rows), len(rows[0])}, Values: slices.Concat(rows...)}
}

func readFindings(folder store.Folder, job train.Job) (*train.Findings, error) {
	file, err := openFindings(folder)
	if err != nil {
		return nil, err
	}
	examples, classes := len(job.Split.Train), len(job.Split.Dataset.Classes)
	f := &train.Findings{
		Last:    rowsOf(file.Arrays["last"], examples, classes),
		Best:    rowsOf(file.Arrays["best"], examples, classes),
		Margins: rowsOf(file.Arrays["margins"], job.Recipe.Epochs, examples),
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
