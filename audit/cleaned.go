package audit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/relabel"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
)

// Cleaned is a corrected copy of the data.
type Cleaned struct {
	Path       string `json:"path"`
	Relabelled int    `json:"relabelled"`
	Dropped    int    `json:"dropped"`
}

// Clean writes a corrected copy of a config's data at a path where nothing is yet. decisions is the CSV
// file that the page saves, or one that WriteCSV wrote, whose flags may have been edited. It needs no judge.
func Clean(
	ctx context.Context, config curbench.Config, decisions, path string, options curbench.Options,
) (_ *Cleaned, err error) {
	defer device.Recover(&err)
	s, err := read(ctx, config, options)
	if err != nil {
		return nil, err
	}
	if err := s.checkCleaned(path); err != nil {
		return nil, err
	}
	changes, err := readDecisions(decisions, s.dataset)
	if err != nil {
		return nil, err
	}
	return s.writeCleaned(ctx, path, changes)
}

// changes gives each flagged example its suggested label.
func (r *Result) changes() relabel.Changes {
	changes := relabel.Changes{}
	for _, e := range r.Examples {
		if e.Flagged {
			changes[e.row] = e.Suggested
		}
	}
	return changes
}

// heldOutWarning is for a copy that was corrected by the flags alone.
func (r *Result) heldOutWarning() []string {
	count := 0
	for _, e := range r.Examples {
		if e.Flagged && e.Split != userfiles.Train {
			count++
		}
	}
	if count == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the copy has the judge's word for %s outside the training split, which "+
		"flatters any model that thinks alike; review them before you report a score", quantity.Count(count, "label"))}
}

// checkCleaned refuses, before any long work, a copy that cannot be written or would change the user's data.
func (s *subject) checkCleaned(path string) error {
	source := s.Data.Source.Path()
	switch {
	case s.dataset.Origin == nil:
		return usage.Errorf("--cleaned copies your own tables, folders of images and TUDatasets, and %s is "+
			"none of these", s.Data.Source)
	case s.Data.Setting != data.Setting{}:
		return usage.Errorf("--cleaned corrects the labels in your files, so it takes no noise or imbalance")
	case s.dataset.Origin.Ending() != "" && !strings.EqualFold(filepath.Ext(path), s.dataset.Origin.Ending()):
		return usage.Errorf("--cleaned keeps the format of %s, so its name must end in %s", source, s.dataset.Origin.Ending())
	case s.dataset.Origin.Ending() == "" && isFileName(path):
		return usage.Errorf("the copy of %s is a folder; give --cleaned a name without %s", source, filepath.Ext(path))
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return usage.Errorf("--cleaned replaces nothing, and %s exists; give another name", path)
	}
	if err := checkFolderOf(path); err != nil {
		return err
	}
	inside, err := liesWithin(filepath.Dir(filepath.Clean(path)), source)
	if inside {
		return usage.Errorf("%s would become part of %s; give --cleaned a path outside it", path, source)
	}
	return err
}

func isFileName(path string) bool {
	return table.Known(path) || table.IsArrays(path) || strings.EqualFold(filepath.Ext(path), ".zip")
}

func checkFolderOf(path string) error {
	folder := filepath.Dir(filepath.Clean(path))
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return usage.Errorf("cannot write %s: there is no folder %s", path, folder)
	}
	return nil
}

// liesWithin follows links. Both paths must exist.
func liesWithin(path, folder string) (bool, error) {
	var resolved [2]string
	for i, name := range []string{path, folder} {
		absolute, err := filepath.Abs(name)
		if err != nil {
			return false, err
		}
		if resolved[i], err = filepath.EvalSymlinks(absolute); err != nil {
			return false, err
		}
	}
	relative, err := filepath.Rel(resolved[1], resolved[0])
	return err == nil && filepath.IsLocal(relative), nil
}

// writeCleaned works under a hidden name, so that a failure leaves no part of a dataset at the path.
func (s *subject) writeCleaned(ctx context.Context, path string, changes relabel.Changes) (*Cleaned, error) {
	cleaned := &Cleaned{Path: path}
	for _, class := range changes {
		if class == relabel.Drop {
			cleaned.Dropped++
		} else {
			cleaned.Relabelled++
		}
	}
	if cleaned.Dropped == len(s.dataset.Labels) {
		return nil, errors.New("the decisions drop every example")
	}
	path = filepath.Clean(path)
	scratch, err := os.MkdirTemp(filepath.Dir(path), ".cleaned-")
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer os.RemoveAll(scratch)
	draft := filepath.Join(scratch, filepath.Base(path))
	if err := s.dataset.Origin.Copy(ctx, draft, changes); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := s.checkCleaned(path); err != nil { // the audit may have taken long
		return nil, err
	}
	if err := os.Rename(draft, path); err != nil {
		return nil, err
	}
	return cleaned, nil
}
