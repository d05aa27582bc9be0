// Package atomicfile replaces files so that a reader, or a crash, finds the old content or the new.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces path with what write produces. The caller must be the file's only writer: the
// temporary name is fixed, so that a killed process leaves nothing that the next does not reuse.
func Write(path string, write func(io.Writer) error) error {
	temporary := path + ".tmp"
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
	return fmt.Errorf("cannot write %s: %w", path, err)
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
	file, err := os.Create(path)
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
