package archive

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
)

func isTar(file string) bool { return strings.HasSuffix(strings.ToLower(file), ".tar.gz") }

// Each hands those of the named files that exist to read, in any order. It suits a tar.gz, which can
// only be read from start to end.
func (f *Files) Each(names []string, read func(name string, content io.Reader) error) error {
	if f.FS != nil {
		for _, name := range names {
			if !f.Has(name) {
				continue
			}
			if err := f.Stream(name, func(r io.Reader) error { return read(name, r) }); err != nil {
				return err
			}
		}
		return nil
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	watched, err := unpack(file, f.Path)
	if err != nil {
		return Damaged(f.Path, err)
	}
	err = eachMember(tar.NewReader(watched), f.Path, names, read)
	_, _ = io.Copy(io.Discard, watched)
	if watched.failure != nil {
		return Damaged(f.Path, watched.failure)
	}
	return cmp.Or(watched.excess, err)
}

func eachMember(members *tar.Reader, file string, names []string, read func(string, io.Reader) error) error {
	for {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return Damaged(file, fmt.Errorf("its list of files: %w", err))
		}
		if name := strings.ToLower(path.Base(header.Name)); header.Typeflag == tar.TypeReg && slices.Contains(names, name) {
			if err := read(name, members); err != nil {
				return err
			}
		}
	}
}
