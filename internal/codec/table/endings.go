package table

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/message/usage"
)

var (
	separatedEndings = []string{".csv", ".tsv", ".tab", ".txt"}
	// Those of the UCI's files, whose cells may also lie between spaces.
	spacedEndings   = []string{".data", ".dat", ".test"}
	jsonEndings     = []string{".jsonl", ".ndjson", ".json"}
	parquetEndings  = []string{".parquet", ".pq"}
	workbookEndings = []string{".xlsx", ".xlsm"}
)

func isGzipped(path string) bool { return Fold(filepath.Ext(path)) == ".gz" }

// Ending returns what a file's name says of its format, in lower case and without ".gz".
func Ending(path string) string { return filepath.Ext(strings.TrimSuffix(Fold(path), ".gz")) }

// Stem returns a file's name without its folder, its Ending and ".gz".
func Stem(path string) string {
	name := filepath.Base(path)
	if isGzipped(name) {
		name = name[:len(name)-len(".gz")]
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func hasEnding(path string, endings ...string) bool { return slices.Contains(endings, Ending(path)) }

// Known reports whether a file's name is that of a table.
func Known(path string) bool {
	return hasEnding(path, slices.Concat(separatedEndings, spacedEndings, jsonEndings)...) ||
		hasEnding(path, slices.Concat(parquetEndings, workbookEndings)...) && !isGzipped(path)
}

// IsOriginal reports whether a table's format is one that often stays beside the file that was made from it:
// a workbook, a download that is packed, or the UCI's.
func IsOriginal(path string) bool {
	return isGzipped(path) || hasEnding(path, slices.Concat(spacedEndings, workbookEndings)...)
}

// CheckFormat refuses a table whose name shows that it must be saved in another way.
func CheckFormat(path string) error {
	switch {
	case hasEnding(path, ".xls", ".xlsb", ".ods", ".fods", ".numbers"):
		return usage.Errorf("%s is a spreadsheet in a format that is not read; save it as .xlsx or as CSV", path)
	case isGzipped(path) && hasEnding(path, slices.Concat(parquetEndings, workbookEndings, []string{".npz"})...):
		return usage.Errorf("only tables of text are read through gzip; unpack %s, or if it is not packed, "+
			"take .gz off its name", path)
	}
	return nil
}
