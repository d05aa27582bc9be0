// Package hub opens a pretrained model: a folder, or a name in Hugging Face's cache, which it fills
// from the hub in the layout that their own clients use.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/weights"
)

// Model is the files of one checkpoint.
type Model struct {
	ctx   context.Context
	store data.Store
	name  string
	cache string // the model's folder in the cache, or "" if name is a folder

	// answered says that the hub has been heard from, and silence why it could not be.
	answered bool
	silence  error
	// doubt is what Doubt returns.
	doubt error
}

var repository = regexp.MustCompile(`^(\w[\w.-]*/)?\w[\w.-]*$`)

// Open takes a folder's path or a model's name. It reads nothing yet.
func Open(ctx context.Context, name string, store data.Store) (*Model, error) {
	m := &Model{ctx: ctx, store: store, name: name}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return m, nil
	}
	if !repository.MatchString(name) {
		return nil, usage.Errorf("the pretrained model %q is neither a folder nor a name such as "+
			"google-bert/bert-base-uncased", name)
	}
	m.cache = filepath.Join(cacheFolder(), "models--"+strings.ReplaceAll(name, "/", "--"))
	m.store.Offline = store.Offline || offline()
	return m, nil
}

// IsFolder reports whether the model was given by its path.
func (m *Model) IsFolder() bool { return m.cache == "" }

// Where names a file, or with "" the model, for messages.
func (m *Model) Where(file string) string { return filepath.Join(m.name, file) }

// missing is the error for a file that cannot be had, which a caller may do without.
type missing struct{ error }

func (missing) Is(target error) bool { return target == fs.ErrNotExist }

const advice = "or give a folder with the model's files"

// Path returns where a file lies, after downloading it if need be. The revision that the cache has is
// never updated, so that runs stay repeatable. For weights that come in shards it returns their index,
// with the shards beside it.
func (m *Model) Path(file string) (string, error) {
	path, err := m.find(file)
	if !errors.Is(err, fs.ErrNotExist) || filepath.Ext(file) != ".safetensors" {
		return path, err
	}
	index, noIndex := m.find(file + weights.IndexEnding)
	if errors.Is(noIndex, fs.ErrNotExist) {
		return "", err
	} else if noIndex != nil {
		return "", noIndex
	}
	shards, err := weights.Files(index)
	for _, shard := range shards {
		if _, err := m.find(filepath.Base(shard)); err != nil {
			return "", err
		}
	}
	return index, err
}

// Doubt returns an error if a file has counted as missing only because the hub could not be asked for it.
// A caller that did without such a file may have taken the model for another.
func (m *Model) Doubt() error { return m.doubt }

// unasked is the error for a file of which the cache knows nothing.
func (m *Model) unasked(commit, file string, cause error) error {
	m.doubt = cmp.Or(m.doubt, fmt.Errorf("%w; the cache does not tell whether the model has %s, which would "+
		"change how it is read; if it has none, that folder is %s", cause, file, m.snapshot(commit, "")))
	return missing{cause}
}

func (m *Model) find(file string) (string, error) {
	if m.IsFolder() {
		if path := m.Where(file); exists(path) {
			return path, nil
		}
		return "", missing{fmt.Errorf("the pretrained model in %s has no %s", m.name, file)}
	}
	commit := m.revision()
	if commit != "" {
		if path := m.snapshot(commit, file); exists(path) {
			return path, nil
		}
		if proof := m.proofOfAbsence(commit, file); proof != "" {
			return "", missing{fmt.Errorf("the pretrained model %s has no %s, as %s records", m.name, file, proof)}
		}
	}
	url := fmt.Sprintf("%s/%s/resolve/%s/%s", endpoint(), m.name, cmp.Or(commit, "main"), file)
	if m.store.Offline {
		return "", m.unasked(commit, file, fmt.Errorf("%s is not in %s, and downloads are off; "+
			"let it be fetched from %s, %s", m.Where(file), m.cache, url, advice))
	}
	path, err := m.fetch(url, file)
	var denied denial
	switch {
	case err == nil:
		return path, nil
	case m.ctx.Err() != nil:
		return "", m.ctx.Err()
	case errors.As(err, &denied):
		return "", fmt.Errorf("cannot download %s: %w; %s", url, err, denied.remedy)
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("cannot download %s: %w; check the name, %s", url, err, advice)
	}
	err = fmt.Errorf("cannot download %s: %w; try again when the hub answers, %s", url, err, advice)
	if commit != "" && m.silence != nil { // no network is like downloads that are off
		return "", m.unasked(commit, file, err)
	}
	return "", err
}

// Read returns the content of a small file.
func (m *Model) Read(file string) ([]byte, error) {
	path, err := m.Path(file)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}
