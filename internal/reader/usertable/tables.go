package usertable

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/internal/codec/relabel"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/describe"
)

// Tables is the data.Origin of a dataset that was read from tables.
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

// Ending implements data.Origin.
func (t *Tables) Ending() string {
	if t.files[0].path == t.path && table.Parts(t.path) == nil {
		return filepath.Ext(t.path)
	}
	return ""
}

// Copy implements data.Origin.
func (t *Tables) Copy(ctx context.Context, target string, changes relabel.Changes) error {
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
		switch inParts := table.Parts(file.path) != nil; {
		case inParts && file.origin == nil:
			err = os.CopyFS(path, os.DirFS(file.path))
		case inParts:
			err = file.origin.CorrectParts(path, file.label, own)
		case len(own) == 0:
			err = relabel.CopyFile(path, file.path)
		default:
			err = relabel.Create(path, func(w io.Writer) error { return file.origin.Correct(w, file.label, own) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cellsFor returns one file's changes, with the classes as it writes them.
func (t *Tables) cellsFor(file readFile, changes relabel.Changes) relabel.Changes {
	if file.origin == nil {
		return nil
	}
	// As in meanings, the first file says whether classes have names, and a later one may have its own.
	names := t.files[0].origin.ClassNames(t.files[0].label)
	if own := file.origin.ClassNames(file.label); names != nil && own != nil {
		names = own
	}
	cells := relabel.Changes{}
	for row, class := range changes {
		example := row - file.first
		if example < 0 || example >= len(file.origin.Rows) {
			continue
		}
		cells[example] = class
		if number := slices.Index(names, class); number >= 0 && class != relabel.Drop {
			cells[example] = strconv.Itoa(number)
		}
	}
	return cells
}

// Previews reads the files again, since they have the ignored columns too, which often tell most.
func (t *Tables) Previews(rows []int, _ describe.Each) ([]describe.Preview, error) {
	byRow := map[int]describe.Preview{}
	for _, row := range rows {
		byRow[row] = describe.Preview{}
	}
	for _, file := range t.files {
		if file.origin == nil {
			continue
		}
		isLabel := func(cell table.Field) bool { return table.Fold(cell.Name) == file.label }
		err := file.origin.Each(func(cells []table.Field, example int) error {
			if _, wanted := byRow[file.first+example]; wanted && example >= 0 {
				byRow[file.first+example] = previewOf(slices.DeleteFunc(cells, isLabel), len(rows))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	previews := make([]describe.Preview, len(rows))
	for i, row := range rows {
		previews[i] = byRow[row]
	}
	return previews, nil
}

// previewOf cuts a row short only where so many of them would take too much memory.
func previewOf(cells []table.Field, rows int) (p describe.Preview) {
	const allCells, allCharacters = 2_000_000, 20_000_000
	columns := max(describe.FewColumns, allCells/rows)
	p.Cells = make([][2]string, min(len(cells), columns+1))
	for i := range p.Cells {
		p.Cells[i] = [2]string{cells[i].Name, cells[i].Text}
	}
	return p.Cut(columns, max(describe.FewCharacters, allCharacters/rows))
}

// Only returns the origin of a table that was read with Request.WriteBack.
func (t *Tables) Only() *table.Origin { return t.files[0].origin }
