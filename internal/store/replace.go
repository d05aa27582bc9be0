package store

import (
	"errors"
	"os"
)

// Replacement is the folder, inside a finished run's, in which that run is trained again. So the old
// result stays until the new one is whole.
func (f Folder) Replacement() Folder { return Folder(f.Path("replacement")) }

// DropReplacement deletes the replacement, if there is one.
func (f Folder) DropReplacement() error { return os.RemoveAll(string(f.Replacement())) }

// Replace moves a finished replacement into the locked folder. Meanwhile the run counts as unfinished,
// and if the process dies, another call does the rest.
func (f Folder) Replace() error {
	next := f.Replacement()
	if err := errors.Join(next.RemoveCheckpoint(), f.Remove(ResultFile)); err != nil {
		return err
	}
	for _, name := range []string{
		ConfigFile, Model, Epochs, Examples, Predictions, Decisions, Calibration, Seen, Best, Checksums, ResultFile,
	} {
		if !next.Has(name) {
			continue
		}
		if err := os.RemoveAll(f.Path(name)); err != nil {
			return err
		}
		if err := os.Rename(next.Path(name), f.Path(name)); err != nil {
			return err
		}
	}
	return f.DropReplacement()
}
