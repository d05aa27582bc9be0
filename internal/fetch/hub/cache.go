package hub

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// A model's folder in the cache holds:
//
//	refs/main                the commit in use
//	blobs/TAG                the content of a file
//	snapshots/COMMIT/NAME    a link to it
//	.no_exist/COMMIT/NAME    an empty file, where the commit has none of that name
//	trees/COMMIT.json        a list of the commit's files, if Python has fetched the model as a whole

func (m *Model) ref() string            { return filepath.Join(m.cache, "refs", "main") }
func (m *Model) blob(tag string) string { return filepath.Join(m.cache, "blobs", tag) }

func (m *Model) snapshot(commit, name string) string {
	return filepath.Join(m.cache, "snapshots", commit, name)
}

func (m *Model) absence(commit, name string) string {
	return filepath.Join(m.cache, ".no_exist", commit, name)
}

// revision returns "" for a model that is not in the cache.
func (m *Model) revision() string {
	commit, _ := os.ReadFile(m.ref())
	return strings.TrimSpace(string(commit))
}

// proofOfAbsence returns the file of the cache by which a commit has none of some name, or "".
func (m *Model) proofOfAbsence(commit, name string) string {
	if path := m.absence(commit, name); exists(path) {
		return path
	}
	var tree struct {
		Version int `json:"format_version"`
		Files   map[string]any
	}
	path := filepath.Join(m.cache, "trees", commit+".json")
	content, _ := os.ReadFile(path)
	if json.Unmarshal(content, &tree) == nil && tree.Version == 1 && tree.Files[name] == nil {
		return path
	}
	return ""
}

// keepFile gives a blob its name.
func (m *Model) keepFile(commit, name, tag string) error {
	path := m.snapshot(commit, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	blob, err := filepath.Rel(filepath.Dir(path), m.blob(tag))
	if err != nil {
		return err
	}
	// Windows lets few users make symbolic links.
	if os.Symlink(blob, path) != nil && !exists(path) {
		if err := os.Link(m.blob(tag), path); err != nil {
			return err
		}
	}
	return m.keepRevision(commit)
}

func (m *Model) keepAbsence(commit, name string) error {
	return errors.Join(write(m.absence(commit, name), ""), m.keepRevision(commit))
}

func (m *Model) keepRevision(commit string) error {
	if m.revision() != "" {
		return nil
	}
	return write(m.ref(), commit)
}

func write(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o666)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
