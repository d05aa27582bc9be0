package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/curbench-go/curbench/internal/disk/filelock"
)

// Lock creates the folder, and keeps other processes out of it until unlock is called or this one dies.
// If another holds the lock, it calls onWait and waits or, if that is nil, fails.
func (f Folder) Lock(ctx context.Context, onWait func(dir string)) (unlock func(), err error) {
	path := f.Path(".lock")
	unlock, err = filelock.Try(path)
	if errors.Is(err, filelock.ErrHeld) {
		if onWait == nil {
			return nil, fmt.Errorf("another process is working on %s", f)
		}
		onWait(string(f))
		unlock, err = filelock.Wait(ctx, path)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot write the run's folder in %s: %w", filepath.Dir(string(f)), cause.Err)
	}
	return unlock, err
}
