// Package store is the folder of a run: its identity, its files, and reading them back.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/curbench-go/curbench/internal/disk/atomicfile"
)

// Format is the version of the folder's layout and of its JSON files.
const Format = 1

// The files of a run.
const (
	ConfigFile  = "run.json"
	Epochs      = "epochs.jsonl"
	Best        = "best.safetensors"
	Model       = "model"
	ModelCard   = "model/model.json"
	Examples    = "examples.csv"
	Predictions = "predictions.csv"
	Decisions   = "decisions.csv"
	Calibration = "calibration.json"
	Seen        = "seen.bin"
	Checkpoint  = "checkpoint"
	ResultFile  = "result.json"
	Checksums   = "SHA256SUMS"
)

// Probes is the folder, beside the runs, in which each probe has a folder with these files and, while
// it trains, a Checkpoint.
const (
	Probes      = "probes"
	ProbeConfig = "probe.json"
	Findings    = "findings.safetensors"
)

// Races is the folder, beside the runs, in which recommend keeps a file for each question.
const Races = "races"

// Folder is the path of a run.
type Folder string

// Path returns the path of one of its files.
func (f Folder) Path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

// Finished reports whether the run has a result.
func (f Folder) Finished() bool { return f.Has(ResultFile) }

// Has reports whether a file exists.
func (f Folder) Has(name string) bool {
	_, err := os.Stat(f.Path(name))
	return err == nil
}

// Remove deletes files, if they exist.
func (f Folder) Remove(names ...string) error {
	for _, name := range names {
		if err := os.Remove(f.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// RemoveCheckpoint deletes the checkpoint, and what a crash may have left of the next one.
func (f Folder) RemoveCheckpoint() error {
	atomicfile.RemoveDrafts(f.Path(Checkpoint))
	return f.Remove(Checkpoint, Checkpoint+".tmp") // as earlier releases named the draft
}

// Write replaces a file atomically.
func (f Folder) Write(name string, write func(io.Writer) error) error {
	return atomicfile.Write(f.Path(name), write)
}

// WriteJSON replaces a file with the indented JSON of a value.
func (f Folder) WriteJSON(name string, value any) error {
	return f.Write(name, func(w io.Writer) error { return EncodeJSON(w, value) })
}

// EncodeJSON writes a value as the folder's files hold it.
func EncodeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// ReadJSON decodes one of the JSON files.
func (f Folder) ReadJSON(name string, value any) error {
	sums, err := f.checksums()
	if err != nil {
		return err
	}
	return f.readJSON(name, value, sums)
}

func (f Folder) readJSON(name string, value any, sums checksums) error {
	content, err := f.read(name, sums)
	if err != nil {
		return err
	}
	var version struct{ Format int }
	if err := json.Unmarshal(content, &version); err != nil {
		return f.Damaged(name, err.Error())
	}
	if version.Format < 1 {
		return f.Damaged(name, "it has no format")
	}
	if version.Format > Format {
		return fmt.Errorf("%s has format %d, and this version of curbench reads format %d",
			f.Path(name), version.Format, Format)
	}
	if err := json.Unmarshal(content, value); err != nil {
		return f.Damaged(name, err.Error())
	}
	return nil
}

// RequireFinished says what is wrong with a path that should be a finished run.
func (f Folder) RequireFinished() error {
	switch {
	case f.Finished():
		return nil
	case f.Has(ConfigFile):
		return fmt.Errorf("the run in %s has not finished; repeat its command to resume it", f)
	}
	return fmt.Errorf("%s is not a run's folder: it has no %s", f, ConfigFile)
}
