package store

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/disk/atomicfile"
)

// ErrDamaged is wrapped by the errors for a file that is not as its run wrote it.
var ErrDamaged = errors.New("damaged")

// Damaged says what is wrong with one of the files, and what to do.
func (f Folder) Damaged(name, reason string) error {
	return fmt.Errorf("%s is %w: %s; train the run again with --rerun, or delete its folder",
		f.Path(name), ErrDamaged, reason)
}

// Seal finishes a run whose other files are in place. It writes their checksums and the result's, as
// sha256sum would, and then the result.
func (f Folder) Seal(result any) error {
	var content bytes.Buffer
	if err := EncodeJSON(&content, result); err != nil {
		return err
	}
	model, err := os.ReadDir(f.Path(Model))
	if err != nil {
		return err
	}
	names := f.withWeights(ConfigFile, Epochs, Examples)
	for _, name := range []string{Predictions, Decisions, Calibration, Seen} {
		if f.Has(name) {
			names = append(names, name)
		}
	}
	for _, entry := range model {
		if entry.Type().IsRegular() {
			names = append(names, path.Join(Model, entry.Name()))
		}
	}

	sums := fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(content.Bytes()), ResultFile)
	for _, name := range names {
		sum, err := atomicfile.Hash(f.Path(name))
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%s  %s\n", sum, name)
	}
	if err := atomicfile.WriteBytes(f.Path(Checksums), sums); err != nil {
		return err
	}
	return atomicfile.WriteBytes(f.Path(ResultFile), content.Bytes())
}

// withWeights adds Best to some names, unless the run has no weights.
func (f Folder) withWeights(names ...string) []string {
	if f.Has(Best) {
		return append(names, Best)
	}
	return names
}

// Sealed reports whether the run has checksums. Those of the first release have none.
func (f Folder) Sealed() bool { return f.Has(Checksums) }

// Read returns the content of a file that matches its checksum, if it has one.
func (f Folder) Read(name string) ([]byte, error) {
	sums, err := f.checksums()
	if err != nil {
		return nil, err
	}
	return f.read(name, sums)
}

func (f Folder) read(name string, sums checksums) ([]byte, error) {
	content, err := os.ReadFile(f.Path(name))
	if errors.Is(err, fs.ErrNotExist) && f.Finished() {
		return nil, f.Damaged(name, missing)
	}
	if err != nil {
		return nil, err
	}
	want, listed := sums[name]
	if listed && want != fmt.Sprintf("%x", sha256.Sum256(content)) {
		return nil, f.Damaged(name, changed)
	}
	return content, nil
}

// Verify compares files, or the files in a folder, with their checksums, if the run has any.
func (f Folder) Verify(names ...string) error {
	sums, err := f.checksums()
	if err != nil {
		return err
	}
	return f.verify(names, sums)
}

func (f Folder) verify(names []string, sums checksums) error {
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		if !slices.Contains(names, name) && !slices.Contains(names, path.Dir(name)) {
			continue
		}
		sum, err := atomicfile.Hash(f.Path(name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return f.Damaged(name, missing)
		case err != nil:
			return err
		case sum != sums[name]:
			return f.Damaged(name, changed)
		}
	}
	return nil
}

const (
	missing = "it is missing"
	changed = "it does not match its checksum"
)

// checksums maps the names of the files to their sums. It is nil for a run that is not sealed.
type checksums map[string]string

func (f Folder) checksums() (checksums, error) {
	content, err := os.ReadFile(f.Path(Checksums))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	sums := checksums{}
	for line := range strings.Lines(string(content)) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		sums[name] = sum
	}
	for _, name := range f.withWeights(ResultFile, ConfigFile, Epochs, Examples, ModelCard) {
		if len(sums[name]) != 2*sha256.Size {
			return nil, f.Damaged(Checksums, "it has no checksum for "+name)
		}
	}
	return sums, nil
}
