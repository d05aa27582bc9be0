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
// A folder of parts is one table.
func (k Kind) tablesAt(path string) (tables []string) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		if k.Known(path) {
			return []string{path}
		}
		return nil
	}
	if k.isInParts(path) {
		return []string{path}
	}
	for _, dir := range []string{path, filepath.Join(path, "data")} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name, inside := entry.Name(), filepath.Join(dir, entry.Name())
			unsplit := userfiles.SplitIn(name) == ""
			// These endings serve for notes and metadata too.
			aside := unsplit && slices.Contains([]string{".txt", ".json", ".dat"}, table.Ending(name))
			switch {
			case userfiles.Hidden(name) || aside:
			case !entry.IsDir() && k.Known(name), entry.IsDir() && !unsplit && k.isInParts(inside):
				tables = append(tables, inside)
			}
		}
	}
	return withoutOriginals(tables)
}

func (k Kind) isInParts(folder string) bool {
	parts := table.Parts(folder)
	namesSplit := func(part string) bool { return userfiles.SplitIn(filepath.Base(part)) != "" }
	return parts != nil && k.Known(parts[0]) && !slices.ContainsFunc(parts, namesSplit)
}

// withoutOriginals leaves out train.xlsx beside train.csv, and a codebook beside any table in a plainer format.
func withoutOriginals(tables []string) []string {
	plain := map[string]bool{} // by split
	for _, path := range tables {
		if !table.IsOriginal(path) {
			plain[splitOf(path)] = true
			plain[""] = true
		}
	}
	return slices.DeleteFunc(tables, func(path string) bool {
		return table.IsOriginal(path) && plain[userfiles.SplitIn(filepath.Base(path))]
	})
}

// splitOf returns the split that a table in a folder is named for. The UCI's have adult.data and adult.test.
func splitOf(path string) string {
	split := userfiles.SplitIn(filepath.Base(path))
	if split == "" && table.Ending(path) == ".data" {
		return userfiles.Train
	}
	return split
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
			if splitOf(name) != split {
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
