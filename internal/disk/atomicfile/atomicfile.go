// Package atomicfile replaces files so that a reader, or a crash, finds the old content or the new.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write replaces path with what write produces. The caller must be the file's only writer, since
// this deletes the drafts that killed processes have left of it.
func Write(path string, write func(io.Writer) error) error {
	RemoveDrafts(path)
	dir, name := filepath.Split(path)
	temporary := dir + draftPrefix(name) + rand.Text()
	err := fill(temporary, write)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(temporary)
	if cause, ok := errors.AsType[*fs.PathError](err); ok && cause.Path == temporary {
		err = cause.Err
	}
	if cause, ok := errors.AsType[*os.LinkError](err); ok && cause.Old == temporary {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// draftPrefix starts the names of a file's drafts. It has a hash of the name, which may itself be as
// long as names can be.
func draftPrefix(name string) string {
	return fmt.Sprintf(".curbench-draft-%.8x-", sha256.Sum256([]byte(name)))
}

// RemoveDrafts deletes, as far as it can, what killed processes have left of a Write.
func RemoveDrafts(path string) {
	dir, name := filepath.Split(path)
	prefix := draftPrefix(name)
	entries, _ := os.ReadDir(dir + ".")
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			_ = os.Remove(dir + entry.Name())
		}
	}
}

// WriteBytes replaces path with content.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// WriteOutput is WriteBytes for a path that a user named. It follows a link and keeps the file's
// permissions, and it writes straight into a device or a pipe, such as /dev/stdout.
func WriteOutput(path string, content []byte) error {
	info, err := os.Stat(path)
	if err != nil {
		return WriteBytes(path, content)
	}
	if !info.Mode().IsRegular() {
		return os.WriteFile(path, content, 0o666)
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	if err := WriteBytes(path, content); err != nil {
		return err
	}
	return os.Chmod(path, info.Mode().Perm())
}

func fill(path string, write func(io.Writer) error) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := file.Close(); err == nil {
			err = closeErr
		}
	}()
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return file.Sync()
}
