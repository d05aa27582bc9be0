// Package archive finds a dataset's files on disk, packed or unpacked, and downloads what is missing.
// It only ever reads what it finds, since the folder may be read-only.
package archive

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/fetch/download"
)

// Remote is an official download.
type Remote struct {
	URL    string
	SHA256 string // where one is published
	// Name is that of the file on the disk, if it is not the URL's.
	Name string
}

// Spec describes where a dataset may lie. Names ignore letter case.
type Spec struct {
	Remote
	// Group is a folder that may hold the dataset, such as "tu".
	Group string
	// Folders lists the names that the unpacked dataset goes by.
	Folders []string
	// Archives lists names of the zip or tar.gz beside the official one.
	Archives []string
	// Marker is a file that the dataset has at its top.
	Marker string
}

// Files is an open dataset. That of a tar.gz has no FS, and is read with Each alone.
type Files struct {
	fs.FS
	// Path is the folder or archive, for messages.
	Path   string
	closer func() error
}

// Close releases the archive.
func (f *Files) Close() {
	if f.closer != nil {
		_ = f.closer()
	}
}

// Open finds the dataset, or else downloads its archive.
func (s Spec) Open(ctx context.Context, store data.Store) (*Files, error) {
	if files, err := s.Local(store.Dir); files != nil || err != nil {
		return files, err
	}
	file, err := s.Fetch(ctx, store, s.Group, func(file string) error {
		if isTar(s.URL) {
			return nil // each has a checksum
		}
		files, err := s.openZip(file)
		if err == nil {
			files.Close()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.openArchive(file)
}

// Local finds the dataset in dir. It returns nil if it is not there.
func (s Spec) Local(dir string) (*Files, error) {
	for _, folder := range append([]string{"."}, s.Folders...) {
		// PyG keeps the files that it downloaded in "raw".
		for _, inner := range []string{".", "raw"} {
			if root := Locate(dir, s.Group, path.Join(folder, inner)); root != "" && (folder != "." || s.ownsMarker()) {
				if files := Folder(root); files.Has(s.Marker) {
					return files, nil
				}
			}
		}
	}
	for _, name := range append([]string{path.Base(s.URL)}, s.Archives...) {
		if file := Locate(dir, s.Group, name); strings.EqualFold(filepath.Ext(file), ".zip") || isTar(file) {
			return s.openArchive(file)
		}
	}
	return nil, nil
}

// ownsMarker reports whether the marker names the dataset, so that it can be trusted in any folder.
func (s Spec) ownsMarker() bool { return strings.HasPrefix(s.Marker, s.Folders[0]) }

// Locate returns the path of name, in any letter case, in dir or its subfolder group, or else "".
func Locate(dir, group, name string) string {
	for _, candidate := range []string{name, path.Join(group, name)} {
		if found, ok := resolve(os.DirFS(dir), candidate); ok {
			return filepath.Join(dir, filepath.FromSlash(found))
		}
	}
	return ""
}

// resolve returns the spelling that name has in root.
func resolve(root fs.FS, name string) (string, bool) {
	if _, err := fs.Stat(root, name); err == nil || name == "." {
		return name, err == nil
	}
	parent, ok := resolve(root, path.Dir(name))
	if !ok {
		return "", false
	}
	entries, _ := fs.ReadDir(root, parent)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), path.Base(name)) {
			return path.Join(parent, entry.Name()), true
		}
	}
	return "", false
}

func (s Spec) openArchive(file string) (*Files, error) {
	if isTar(file) {
		return &Files{Path: file}, nil
	}
	return s.openZip(file)
}

// openZip opens an archive at the folder that holds the marker.
func (s Spec) openZip(file string) (*Files, error) {
	reader, err := openZip(file)
	if err != nil {
		return nil, err
	}
	for _, member := range reader.File {
		name := path.Clean("/" + strings.ReplaceAll(member.Name, `\`, "/"))
		if top := len(name) - len(s.Marker) - 1; top >= 0 && strings.EqualFold(name[top:], "/"+s.Marker) {
			root, err := fs.Sub(reader, path.Clean("."+name[:top]))
			return &Files{root, file, reader.Close}, err
		}
	}
	_ = reader.Close()
	return nil, fmt.Errorf("%s holds no %s, so it is not the dataset that its name says", file, s.Marker)
}

// Damaged is the error for an archive that cannot be read.
func Damaged(file string, cause error) error {
	if os.IsPermission(cause) {
		return cause
	}
	return fmt.Errorf("%s is cut short or damaged (%w); replace it, or delete it if it was downloaded", file, cause)
}

// Fetch downloads the file into the store's subfolder group, and returns its path. $CURBENCH_MIRROR
// replaces the scheme and host of its address.
func (r Remote) Fetch(
	ctx context.Context,
	store data.Store,
	group string,
	check func(path string) error,
) (string, error) {
	file := download.File{
		URL: r.URL, Path: filepath.Join(store.Dir, group, cmp.Or(r.Name, path.Base(r.URL))),
		SHA256: r.SHA256, Check: check, Progress: store.Progress,
	}
	if mirror := os.Getenv("CURBENCH_MIRROR"); mirror != "" {
		official, err := url.Parse(r.URL)
		if err != nil {
			return "", err
		}
		file.URL = strings.TrimSuffix(mirror, "/") + official.Path
	}
	if store.Offline {
		return "", fmt.Errorf("%s is missing and downloads are off; fetch %s and put it at %s", path.Base(r.URL), file.URL, file.Path)
	}
	if err := file.Fetch(ctx); err != nil {
		return "", fmt.Errorf("cannot download %s: %w; fetch it yourself and put it at %s", file.URL, err, file.Path)
	}
	return file.Path, nil
}

// Folder opens a dataset that is unpacked.
func Folder(dir string) *Files { return &Files{FS: os.DirFS(dir), Path: dir} }
