package decisions

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
)

// Where the ids are row numbers, a row that is added or removed gives the later ones to other examples. So
// decisions hold only for the version of the files that was audited. The audit's CSV and the page name it.
// For decisions that were written by hand, the cache remembers it.

// VersionColumn holds the Version in a file of decisions.
const VersionColumn = "data_version"

// Subject is the data that is decided on.
type Subject struct {
	// Source is nil for decisions that are known to be about this version of the data.
	Source  *data.Source
	Dataset *data.Dataset
	// CacheDir is that of a data.Store.
	CacheDir string
}

type numbering interface {
	NumberedFiles(id func(row int) string) []string
}

// Version hashes the files whose ids are row numbers. It is "" if there are none.
func (s Subject) Version() (string, error) {
	var paths []string
	if origin, ok := s.Dataset.Origin.(numbering); ok {
		paths = origin.NumberedFiles(s.Dataset.RowID)
	}
	if len(paths) == 0 {
		return "", nil
	}
	h := sha256.New()
	for _, path := range paths {
		sum, err := atomicfile.Hash(path)
		if err != nil {
			return "", err
		}
		_, _ = io.WriteString(h, sum)
	}
	return fmt.Sprintf("v%.6x", h.Sum(nil)), nil // the letter keeps a spreadsheet from reading a number
}

// memo is the cache's file with the versions that were audited at the data's path, the latest last.
func (s Subject) memo() (file string, versions []string) {
	path, _ := filepath.Abs(s.Source.Path()) // the data has been read from there
	file = filepath.Join(s.CacheDir, "audited", fmt.Sprintf("%.8x", sha256.Sum256([]byte(path))))
	content, _ := os.ReadFile(file) // without it nothing is known
	return file, strings.Fields(string(content))
}

// RememberVersion also returns it.
func (s Subject) RememberVersion() (string, error) {
	version, err := s.Version()
	file, before := s.memo()
	if version != "" && (len(before) == 0 || before[len(before)-1] != version) {
		_ = os.MkdirAll(filepath.Dir(file), 0o777) // a cache that cannot be written does not stop an audit
		_ = atomicfile.WriteBytes(file, []byte(strings.Join(append(before, version), "\n")))
	}
	return version, err
}

// versionCheck returns the check for the version that a line of some decisions names, which may be none.
func (s Subject) versionCheck(decisions string) (func(named string) error, error) {
	if s.Source == nil {
		return func(string) error { return nil }, nil
	}
	version, err := s.Version()
	if err != nil {
		return nil, err
	}
	file, audited := s.memo()
	changed := len(audited) > 0 && audited[len(audited)-1] != version || len(audited) > 1 && isOlder(decisions, file)
	return func(named string) error {
		if version == "" || named == version || named == "" && !changed {
			return nil
		}
		return fmt.Errorf("the ids are row numbers, and %s has changed since it was audited, so they may now mean "+
			"other rows; give the file as it was, or audit it and decide again", s.Source)
	}, nil
}

func isOlder(a, b string) bool {
	first, err := os.Stat(a)
	second, failed := os.Stat(b)
	return err == nil && failed == nil && first.ModTime().Before(second.ModTime())
}
