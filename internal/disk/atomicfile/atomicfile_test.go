package atomicfile_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// die stops a Write halfway, as a kill would.
func die(path string) {
	defer func() { _ = recover() }()
	_ = atomicfile.Write(path, func(io.Writer) error { panic("killed") })
}

func TestDraftsDoNotPileUp(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, strings.Repeat("long", 63))
	expect := func(files int) {
		t.Helper()
		if entries, _ := os.ReadDir(dir); len(entries) != files {
			t.Fatalf("the folder has %v, not %d files", entries, files)
		}
	}
	die(path)
	die(path)
	expect(1)
	atomicfile.RemoveDrafts(filepath.Join(dir, "another"))
	expect(1)
	atomicfile.RemoveDrafts(path)
	expect(0)
	die(path)
	testenv.Must(t, atomicfile.WriteBytes(path, nil))
	expect(1)
}

func TestAKilledWriterDoesNotBlockAFolder(t *testing.T) {
	dir, left := t.TempDir(), ""
	testenv.Must(t, atomicfile.WriteFolder(dir, func(draft string) error {
		left = draft
		return nil
	}))
	testenv.Must(t, os.MkdirAll(filepath.Join(left, "half"), 0o777))
	testenv.Must(t, atomicfile.WriteFolder(dir, func(draft string) error {
		return atomicfile.WriteBytes(filepath.Join(draft, "whole"), nil)
	}))
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || entries[0].Name() != "whole" {
		t.Errorf("the folder has %v", entries)
	}
}
