// Package public registers the leaderboard's datasets that are in formats which users bring too. Each is
// found or downloaded, and then read as the same files at a path are.
package public

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/curbench-go/curbench/data"
	_ "github.com/curbench-go/curbench/data/tabular" // these read the files
	_ "github.com/curbench-go/curbench/data/text"
	_ "github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/reader/archive"
	"github.com/curbench-go/curbench/metric"
)

type set struct {
	name    string
	domain  data.Domain
	sizes   data.Sizes
	classes int
	// files are what it has at its top. One without a URL cannot be downloaded.
	files []archive.Remote
	// table says that its only file is read, since the folder may hold others.
	table bool
	// archives names the zips that may have it, beside NAME.zip.
	archives []string
}

// group is the subfolder of the data folder that downloads go to.
const group = "own"

func init() {
	for _, s := range sets {
		data.RegisterYielding(data.Source{
			Name: s.name, Domain: s.domain, Metric: metric.Accuracy, Sizes: s.sizes, Classes: s.classes,
			Status: data.Own, ReadWith: s.read,
		})
	}
}

func (s set) read(ctx context.Context, request data.Request) (*data.Dataset, error) {
	dir, err := s.unpacked(request.Store)
	if dir == "" && err == nil {
		dir, err = s.download(ctx, request.Store)
	}
	if err != nil {
		return nil, err
	}
	request.Path = dir
	if s.table {
		request.Path = filepath.Join(dir, s.files[0].Name)
	}
	return data.Read(ctx, s.domain, request)
}

// unpacked returns the folder with all the files, or "". A zip is unpacked into the cache, since the readers
// take paths and the data folder may be read-only.
func (s set) unpacked(store data.Store) (string, error) {
	if dir := archive.Locate(store.Dir, group, s.name); dir != "" && s.missing(dir) == nil {
		return dir, nil
	}
	for _, name := range append([]string{s.name + ".zip"}, s.archives...) {
		zipped := archive.Locate(store.Dir, group, name)
		if zipped == "" {
			continue
		}
		if files := archive.Marked(zipped, s.files[0].Name); files != nil {
			defer files.Close()
			return unpack(zipped, files, store.UnpackDir)
		}
	}
	return "", nil
}

func (s set) missing(dir string) (files []archive.Remote) {
	for _, f := range s.files {
		if _, err := os.Stat(filepath.Join(dir, f.Name)); err != nil {
			files = append(files, f)
		}
	}
	return files
}

func unpack(zipped string, files fs.FS, cache string) (string, error) {
	if cache == "" {
		return "", fmt.Errorf("there is no cache folder to unpack %s into", zipped)
	}
	sum, err := atomicfile.Hash(zipped)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, sum[:32])
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if err := os.MkdirAll(cache, 0o777); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(cache, "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := os.CopyFS(draft, files); err != nil {
		return "", fmt.Errorf("cannot unpack %s: %w", zipped, err)
	}
	err = os.Rename(draft, dir)
	if _, missing := os.Stat(dir); missing == nil { // another process may have been first
		return dir, nil
	}
	return "", err
}

func (s set) download(ctx context.Context, store data.Store) (string, error) {
	folder := path.Join(group, s.name)
	dir := filepath.Join(store.Dir, folder)
	for _, f := range s.missing(dir) {
		if f.URL == "" {
			return "", fmt.Errorf("the leaderboard's copy of %s has no download, and is not in %s", s.name, dir)
		}
		if _, err := f.Fetch(ctx, store, folder, nil); err != nil {
			return "", err
		}
	}
	return dir, nil
}
