package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ErrTaken is the error of WriteFolder for a path at which it would replace something.
var ErrTaken = errors.New("it is not an empty folder")

// WriteFolder gives a new or empty folder what write puts into a draft. Neither a failure nor a kill
// leaves anything that blocks the next call. The draft lies inside, since an empty folder may be a
// mount, or someone's working folder.
func WriteFolder(dir string, write func(draft string) error) (err error) {
	dir = filepath.Clean(dir)
	if err := clearDrafts(dir); err != nil {
		return err
	}
	draft := filepath.Join(dir, draftPrefix("")+rand.Text())
	_, absent := os.Lstat(dir)
	var made []string
	defer func() {
		_ = os.RemoveAll(draft)
		if err != nil {
			for _, path := range made {
				_ = os.RemoveAll(path)
			}
			if absent != nil {
				_ = os.Remove(dir)
			}
			err = errors.New(strings.ReplaceAll(err.Error(), draft, dir))
		}
	}()
	if err := os.MkdirAll(draft, 0o777); err != nil {
		return err
	}
	if err := write(draft); err != nil {
		return err
	}
	entries, err := os.ReadDir(draft)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if err := os.Rename(filepath.Join(draft, entry.Name()), path); err != nil {
			return err
		}
		made = append(made, path)
	}
	return err
}

// clearDrafts refuses a path that holds anything else.
func clearDrafts(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("cannot write %s: %w", dir, ErrTaken)
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), draftPrefix("")) {
			return fmt.Errorf("cannot write %s: %w", dir, ErrTaken)
		}
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	return err
}
