package usertable

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/formats/original"
)

// Tables is the original.Files of a dataset that was read from tables.
type Tables struct {
	path  string
	files []readFile
}

// readFile has the dataset's rows from first on. Its origin is nil if it was skipped.
type readFile struct {
	path   string
	first  int
	label  string
	origin *table.Origin
}

// Ending implements original.Files.
func (t *Tables) Ending() string {
	if t.files[0].path == t.path {
		return filepath.Ext(t.path)
	}
	return ""
}

// Copy implements original.Files.
func (t *Tables) Copy(ctx context.Context, target string, changes original.Changes) error {
	for _, file := range t.files {
		if err := ctx.Err(); err != nil {
			return err
		}
		within, err := filepath.Rel(t.path, file.path)
		if err != nil {
			return err
		}
		path := filepath.Join(target, within)
		own := t.cellsFor(file, changes)
		if len(own) == 0 {
			err = original.CopyFile(path, file.path)
		} else {
			err = original.Create(path, func(w io.Writer) error { return file.origin.Correct(w, file.label, own) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cellsFor returns one file's changes, with the classes as it writes them.
func (t *Tables) cellsFor(file readFile, changes original.Changes) original.Changes {
	if file.origin == nil {
		return nil
	}
	// As in meanings, the first file says whether classes have names, and a later one may have its own.
	names := t.files[0].origin.ClassNames(t.files[0].label)
	if own := file.origin.ClassNames(file.label); names != nil && own != nil {
		names = own
	}
	cells := original.Changes{}
	for row, class := range changes {
		example := row - file.first
		if example < 0 || example >= len(file.origin.Rows) {
			continue
		}
		cells[example] = class
		if number := slices.Index(names, class); number >= 0 && class != original.Drop {
			cells[example] = strconv.Itoa(number)
		}
	}
	return cells
}

// Cells returns some of the dataset's rows as the files have them, but for their labels.
func (t *Tables) Cells(rows map[int]bool) (map[int][]table.Value, error) {
	all := map[int][]table.Value{}
	for _, file := range t.files {
		if file.origin == nil {
			continue
		}
		some, err := file.origin.Cells(func(example int) bool { return rows[file.first+example] })
		if err != nil {
			return nil, err
		}
		isLabel := func(v table.Value) bool { return table.Fold(v.Column) == file.label }
		for example, values := range some {
			all[file.first+example] = slices.DeleteFunc(values, isLabel)
		}
	}
	return all, nil
}
