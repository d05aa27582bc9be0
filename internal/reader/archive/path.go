package archive

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/declare/limit"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
)

// FolderWith returns dir, or else its subfolder "raw", if a file there has a name that ends in suffix.
func FolderWith(dir, suffix string) string {
	for _, dir := range []string{dir, filepath.Join(dir, "raw")} {
		if len(ending(os.DirFS(dir), "*", suffix)) > 0 {
			return dir
		}
	}
	return ""
}

// Marked opens a user's folder or zip at the folder that has a marker, such as "raw/edges.csv". The path
// may also be that of the marker's own folder. It returns nil if there is no marker.
func Marked(where, marker string) *Files {
	if strings.EqualFold(filepath.Ext(where), ".zip") {
		if files, err := (Spec{Marker: marker}).openZip(where); err == nil {
			return files
		}
	}
	if absolute, _ := filepath.Abs(where); filepath.Base(absolute) == path.Dir(marker) {
		where = filepath.Join(where, "..")
	}
	if files := Folder(where); files.Has(marker) {
		return files
	}
	return nil
}

func ending(root fs.FS, pattern, suffix string) []string {
	names, _ := fs.Glob(root, pattern)
	return slices.DeleteFunc(names, func(name string) bool {
		return userfiles.Hidden(path.Base(name)) || !strings.HasSuffix(strings.ToLower(name), strings.ToLower(suffix))
	})
}

// OpenAt opens a user's folder or zip that has one file whose name ends in suffix, and returns the rest of that name.
func OpenAt(where, suffix string) (files *Files, stem string, err error) {
	var names []string
	if dir := FolderWith(where, suffix); dir != "" {
		files, names = Folder(dir), ending(os.DirFS(dir), "*", suffix)
	} else {
		reader, err := openZip(where)
		if err != nil {
			return nil, "", err
		}
		files = &Files{reader, where, reader.Close}
		names = slices.Concat(ending(reader, "*", suffix), ending(reader, "*/*", suffix), ending(reader, "*/*/*", suffix))
	}
	if len(names) != 1 {
		files.Close()
		return nil, "", fmt.Errorf("%s has %d files named like NAME%s, not one", where, len(names), suffix)
	}
	files.FS, err = fs.Sub(files.FS, path.Dir(names[0]))
	name := path.Base(names[0])
	return files, name[:len(name)-len(suffix)], err
}

// openZip checks the sizes that an archive states. The library reads no member beyond its own.
func openZip(file string) (*zip.ReadCloser, error) {
	reader, err := zip.OpenReader(file)
	if err != nil {
		return nil, Damaged(file, err)
	}
	unpacked := 0.0
	for _, member := range reader.File {
		unpacked += float64(member.UncompressedSize64)
	}
	info, err := os.Stat(file)
	if err == nil {
		err = limit.CheckUnpacked(file, info.Size(), unpacked)
	}
	if err != nil {
		_ = reader.Close()
		return nil, err
	}
	return reader, nil
}
