// Package relabel holds what it takes to copy a user's files with other labels.
package relabel

import (
	"io"
	"os"
	"path/filepath"
)

// Changes gives some of a dataset's rows another class, by its name, or Drop.
type Changes = map[int]string

// Drop leaves an example out. No class has this name.
const Drop = ""

// Create writes a file, and the folders above it. It never replaces one.
func Create(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err := write(file); err != nil {
		_ = file.Close()
		return err
	}
	return file.Close()
}

// CopyFile is Create with another file's content.
func CopyFile(target, source string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	return Create(target, func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}
