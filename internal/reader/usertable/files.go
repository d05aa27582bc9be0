package usertable

import (
	"cmp"
	"fmt"
	"io/fs"
	"mime"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
)

// tableFile is one file of a user's dataset. Its split is empty if it is the whole.
type tableFile struct{ path, split string }

// tablesAt lists a file, or the tables in a folder or in its subfolder "data", where Hugging Face keeps them.
func (k Kind) tablesAt(path string) (tables []string) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		if k.Known(path) {
			return []string{path}
		}
		return nil
	}
	for _, dir := range []string{path, filepath.Join(path, "data")} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := entry.Name()
			// These endings serve for notes and metadata too.
			ending := table.Fold(filepath.Ext(name))
			aside := (ending == ".txt" || ending == ".json") && userfiles.SplitIn(name) == ""
			if k.Known(name) && !entry.IsDir() && !userfiles.Hidden(name) && !aside {
				tables = append(tables, filepath.Join(dir, name))
			}
		}
	}
	return tables
}

// Holds is for data.Format. It leaves alone a folder of images that has a table or two beside them.
func (k Kind) Holds(path string) bool {
	if len(k.tablesAt(path)) == 0 {
		return false
	}
	isImage := func(name string) bool {
		return strings.HasPrefix(mime.TypeByExtension(filepath.Ext(name)), "image/")
	}
	for _, pattern := range []string{"*/*", "*/*/*"} {
		inside, _ := fs.Glob(os.DirFS(path), pattern)
		if slices.ContainsFunc(inside, isImage) {
			return false
		}
	}
	return true
}

var digits = regexp.MustCompile(`\d+(-[0-9a-f]{16})?`)

// shardsOf is the same for the names of one split's files.
func shardsOf(name string) string {
	return strings.Replace(digits.ReplaceAllString(name, ""), "mismatched", "matched", 1)
}

// splitFiles orders a dataset's files by split. A split may have several whose names differ only in numbers.
func (k Kind) splitFiles(path string) (files []tableFile, warnings []string, err error) {
	tables := k.tablesAt(path)
	if len(tables) == 1 {
		return []tableFile{{path: tables[0]}}, nil, nil
	}
	var skipped userfiles.Tally
	for _, split := range []string{userfiles.Train, userfiles.Valid, userfiles.Mismatched, userfiles.Test, ""} {
		var first string
		for _, name := range tables {
			if userfiles.SplitIn(filepath.Base(name)) != split {
				continue
			}
			first = cmp.Or(first, name)
			switch {
			case split == "":
				skipped.Add(name)
			case shardsOf(name) != shardsOf(first):
				return nil, nil, fmt.Errorf("both %s and %s could be the %s split; keep one in the folder",
					first, name, split)
			default:
				files = append(files, tableFile{name, split})
			}
		}
	}
	if len(files) == 0 || files[0].split != userfiles.Train {
		return nil, nil, fmt.Errorf(`%s holds %d tables, and none has "train" in its name; `+
			`give one file, or name them train, val and test`, path, len(tables))
	}
	return files, skipped.Warning("table", "named for no split"), nil
}
