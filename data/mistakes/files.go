package mistakes

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/reader/archive"
)

// group is the subfolder of the data folder that downloads go to.
const group = "real"

// find takes the tables if they are there, and else makes them from the originals.
func (s set) find(ctx context.Context, store data.Store) (tables, error) {
	if t, found, err := s.prepared(store.Dir); found || err != nil {
		return t, err
	}
	t, err := s.fromOriginals(ctx, store)
	if err != nil {
		// Another process may have made the tables meanwhile, and removed a personal file.
		if t, found, failure := s.prepared(store.Dir); found && failure == nil {
			return t, nil
		}
	}
	return t, err
}

func (s set) truthFile() string { return s.name + "-truth.csv" }

// files gives each table by its path in a folder or zip.
func (s set) files(t *tables) map[string]*[][]string {
	return map[string]*[][]string{s.name + "/train.csv": &t.train, s.name + "/test.csv": &t.test, s.truthFile(): &t.truth}
}

func (s set) prepared(dir string) (t tables, found bool, err error) {
	spec := archive.Spec{
		Remote: archive.Remote{URL: s.name + ".zip"},
		Group:  group, Folders: []string{s.name, ""}, Marker: s.truthFile(),
	}
	files, err := spec.Local(dir)
	if files == nil || err != nil {
		return t, false, err
	}
	defer files.Close()
	t.from = files.Path
	for name, rows := range s.files(&t) {
		err := files.Stream(name, func(r io.Reader) (err error) {
			if *rows, err = csv.NewReader(r).ReadAll(); err != nil {
				return fmt.Errorf("%s: %w", files.Where(name), err)
			}
			return nil
		})
		if err != nil {
			return t, true, err
		}
	}
	return t, true, nil
}

func (s set) fromOriginals(ctx context.Context, store data.Store) (tables, error) {
	var contents [][]byte
	var personal string // the path of such a download
	for _, file := range s.originals {
		content, err := s.local(store.Dir, file)
		if content == nil && err == nil {
			var where string
			if where, err = s.remote(file).Fetch(ctx, store, path.Join(group, s.folder), nil); err != nil {
				return tables{}, s.explain(err, store)
			}
			if file.personal {
				personal = where
			}
			content, err = os.ReadFile(where)
		}
		if err != nil {
			return tables{}, err
		}
		contents = append(contents, content)
	}
	t, err := s.derive(contents)
	if personal == "" || err != nil {
		return t, err
	}
	err = atomicfile.Write(filepath.Join(store.Dir, group, s.name+".zip"), func(w io.Writer) error { return s.zip(w, t) })
	_ = os.Remove(personal) // another process may have been first
	return t, err
}

func (s set) remote(file original) archive.Remote {
	parts := strings.SplitN(s.folder, "/", 3)
	address := "https://raw.githubusercontent.com/" + path.Join(parts[0], parts[1], s.commit, parts[2], file.name)
	return archive.Remote{URL: address, SHA256: file.sha256}
}

// explain names all the originals at once, so that the user does not learn of them one by one.
func (s set) explain(err error, store data.Store) error {
	var missing []string
	for _, file := range s.originals {
		if content, _ := s.local(store.Dir, file); content == nil {
			missing = append(missing, file.name)
		}
	}
	if len(missing) < 2 || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%w; do the same with %s", err, strings.Join(missing[1:], ", "))
}

// local returns nil if the original is neither at its path in dir, nor in an originals.zip there.
func (s set) local(dir string, file original) (content []byte, err error) {
	name := path.Join(s.folder, file.name)
	var files *archive.Files
	if where := archive.Locate(dir, group, name); where != "" {
		files, name = archive.Folder(filepath.Dir(where)), filepath.Base(where)
	} else if where := archive.Locate(dir, group, "originals.zip"); where != "" {
		files = archive.Marked(where, name)
	}
	if files == nil {
		return nil, nil
	}
	defer files.Close()
	err = files.Stream(name, func(r io.Reader) (err error) {
		content, err = io.ReadAll(r)
		return err
	})
	// The draws depend on every row, so a file that is nearly the same would give other labels throughout.
	if sum := fmt.Sprintf("%x", sha256.Sum256(content)); err == nil && sum != file.sha256 {
		err = fmt.Errorf("%s has the SHA-256 %s, and not %s; replace it with %s",
			files.Where(name), sum, file.sha256, s.remote(file).URL)
	}
	return content, err
}

func (s set) zip(w io.Writer, t tables) error {
	packed := zip.NewWriter(w)
	for name, rows := range s.files(&t) {
		member, err := packed.Create(name)
		if err == nil {
			err = csv.NewWriter(member).WriteAll(*rows)
		}
		if err != nil {
			return err
		}
	}
	return packed.Close()
}
