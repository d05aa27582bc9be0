package subject

import (
	"os"
	"path/filepath"

	"github.com/curbench-go/curbench/internal/message/usage"
)

// CheckFolderOf refuses an output whose folder is missing.
func CheckFolderOf(path string) error {
	folder := filepath.Dir(filepath.Clean(path))
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return usage.Errorf("cannot write %s: there is no folder %s", path, folder)
	}
	return nil
}

// CheckOutput also refuses a flag's output that lies within the data. It returns its path without links.
func (s *Subject) CheckOutput(flag, path string) (resolved string, err error) {
	if err := CheckFolderOf(path); err != nil {
		return "", err
	}
	if resolved, err = resolve(path); err != nil { // it is yet to be written
		path := filepath.Clean(path)
		folder, err := resolve(filepath.Dir(path))
		if err != nil {
			return "", err
		}
		resolved = filepath.Join(folder, filepath.Base(path))
	}
	source := s.Data.Source.Path()
	if source == "" {
		return resolved, nil
	}
	root, err := resolve(source)
	if err != nil {
		return "", err
	}
	if within, err := filepath.Rel(root, resolved); err == nil && filepath.IsLocal(within) {
		return "", usage.Errorf("%s would be a part of the data; give %s a path outside %s", path, flag, source)
	}
	return resolved, nil
}

func resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
