package archive

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/curbench-go/curbench/internal/declare/limit"
)

// maxLine is the length in bytes of the longest line that Lines reads.
const maxLine = 1 << 20

// Has reports whether the dataset has a file.
func (f *Files) Has(name string) bool {
	_, ok := resolve(f.FS, name)
	return ok
}

// Where returns a file's path, for messages.
func (f *Files) Where(name string) string { return filepath.Join(f.Path, filepath.FromSlash(name)) }

// Stream hands a file's content to read, unpacked if its name ends in ".gz".
func (f *Files) Stream(name string, read func(io.Reader) error) error {
	found, ok := resolve(f.FS, name)
	if !ok {
		return fmt.Errorf("%s is missing", f.Where(name))
	}
	file, err := f.Open(found)
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%s: %w", f.Where(name), fs.ErrPermission)
	} else if err != nil {
		return f.damaged(name, err)
	}
	defer file.Close()
	watched, packed := &watcher{Reader: file}, strings.HasSuffix(name, ".gz")
	if packed {
		if watched, err = unpack(file, f.Where(name)); err != nil {
			return f.damaged(name, err)
		}
	}
	err = read(watched)
	// Damage often shows as a nonsensical line before the checksum at the end says what it is.
	if packed || f.closer != nil {
		_, _ = io.Copy(io.Discard, watched)
	}
	if watched.failure != nil {
		return f.damaged(name, watched.failure)
	}
	return cmp.Or(watched.excess, err)
}

func (f *Files) damaged(name string, cause error) error {
	if f.closer == nil {
		return fmt.Errorf("%s is cut short or damaged: %w", f.Where(name), cause)
	}
	return Damaged(f.Path, fmt.Errorf("%s: %w", name, cause))
}

type watcher struct {
	io.Reader
	failure, excess error

	// The name and size of a gzip file, and how much has come out of it.
	name             string
	packed, unpacked int64
}

func unpack(file fs.File, name string) (w *watcher, err error) {
	info, err := file.Stat()
	if err == nil {
		w = &watcher{name: name, packed: info.Size()}
		w.Reader, err = gzip.NewReader(file)
	}
	return w, err
}

func (w *watcher) Read(p []byte) (int, error) {
	if w.packed > 0 {
		w.excess = limit.CheckUnpacked(w.name, w.packed, float64(w.unpacked))
		if w.excess != nil {
			return 0, w.excess
		}
	}
	n, err := w.Reader.Read(p)
	w.unpacked += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		w.failure = err
	}
	return n, err
}

// Lines calls each for every line of a text file that is not blank, and adds the file and line to its error.
func (f *Files) Lines(name string, each func(line string) error) error {
	return f.Stream(name, func(r io.Reader) error {
		lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
		lines.Buffer(nil, maxLine)
		number := 1
		for ; lines.Scan(); number++ {
			if line := lines.Text(); strings.TrimSpace(line) != "" {
				if err := each(line); err != nil {
					return fmt.Errorf("%s, line %d: %w", f.Where(name), number, err)
				}
			}
		}
		if lines.Err() != nil {
			return fmt.Errorf("%s, line %d: the line is longer than the limit of %d bytes", f.Where(name), number, maxLine)
		}
		return nil
	})
}
