// Package filelock makes processes take turns, by a lock on a file.
package filelock

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ErrHeld is the error of Try for a lock that another holds.
var ErrHeld = errors.New("another process holds the lock")

// Try creates the file and its folder, and holds its lock until unlock is called or the process dies.
func Try(path string) (unlock func(), err error) {
	return take(path, (*flock.Flock).TryLock)
}

// Wait is Try that waits for its turn.
func Wait(ctx context.Context, path string) (unlock func(), err error) {
	return take(path, func(lock *flock.Flock) (bool, error) {
		return lock.TryLockContext(ctx, 100*time.Millisecond)
	})
}

func take(path string, try func(*flock.Flock) (held bool, err error)) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	// On NFS an exclusive lock needs a file that is open for writing.
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	held, err := try(lock)
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, ErrHeld
	}
	return func() { _ = lock.Close() }, nil
}
