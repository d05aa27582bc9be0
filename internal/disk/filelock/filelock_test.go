package filelock_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/curbench-go/curbench/internal/disk/filelock"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestOneHolderAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "lock")
	unlock, err := filelock.Try(path)
	testenv.Must(t, err)
	if _, err := filelock.Try(path); !errors.Is(err, filelock.ErrHeld) {
		t.Errorf("a second try gave %v", err)
	}

	brief, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := filelock.Wait(brief, path); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a wait that ran out gave %v", err)
	}

	time.AfterFunc(time.Millisecond, unlock)
	second, err := filelock.Wait(t.Context(), path)
	testenv.Must(t, err)
	second()
}
