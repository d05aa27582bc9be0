package review

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/internal/subject"
)

// beside returns the start of a path for a file about some data: beside it, and named after it. A file that is
// named as a split lies in a dataset's folder, where another table would be taken for a part.
func beside(source *data.Source) string {
	if source.Path() == "" {
		return source.Name
	}
	named := func(path string) string {
		if name := filepath.Base(path); name == "." || name == ".." {
			path, _ = filepath.Abs(path) // the data has been read from there
		}
		return path
	}
	path := named(filepath.Clean(source.Path()))
	folder, name := filepath.Dir(path), filepath.Base(path)
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		name = table.Stem(path)
	}
	if split, rest := userfiles.SplitOfFolder(name); split != "" && rest == "" || name == "metadata" {
		return named(folder) + "-" + name
	}
	return filepath.Join(folder, name)
}

// defaultFile names the setting, and the seed of its noise, since they change the labels.
func defaultFile(s *subject.Subject, measures bool) string {
	path := beside(s.Data.Source)
	switch {
	case measures:
		return path + "-measured.csv"
	case s.Data.Setting != data.Setting{}:
		path += fmt.Sprintf("-%s-seed%d", s.Data.Setting, s.Config.Seed)
	}
	return path + "-decisions.csv"
}

// checkFile refuses a file that cannot be written or would change the data. It returns its path without links.
func checkFile(s *subject.Subject, path string) (resolved string, err error) {
	if !slices.Contains([]string{".csv", ".tsv", ".txt"}, strings.ToLower(filepath.Ext(path))) {
		return "", usage.Errorf("the review writes its answers into --decisions as CSV, so give a name that ends "+
			"in .csv, not %s", path)
	}
	return s.CheckOutput("--decisions", path)
}
