package vision

import (
	"cmp"
	"context"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// readListed reads the files that rows in memory name. Their paths are their ids.
func (r *fileReader) readListed(ctx context.Context) (*data.Dataset, error) {
	wanted := table.Fold(cmp.Or(r.Options.ImageColumn, r.set.columns.Image))
	column := slices.IndexFunc(r.Rows.Columns, func(name string) bool { return table.Fold(name) == wanted })
	if len(r.Rows.Columns) == 1 {
		column = 0
	}
	if column < 0 {
		return nil, usage.Errorf("any of the columns %.40q could hold the images' paths; name it with --image-column",
			r.Rows.Columns)
	}
	var files []*imageFile
	for number, row := range r.Rows.Rows {
		if column >= len(row) || row[column] == "" {
			return nil, usage.Errorf("row %d names no image", number)
		}
		files = append(files, &imageFile{path: row[column]})
	}
	files, err := r.readAll(ctx, files)
	if err != nil {
		return nil, err
	}
	d := &data.Dataset{Examples: r.set, Warnings: r.warnings, ID: func(row int) string { return files[row].path }}
	if r.streams {
		d.Examples = r.streamedSet(files)
	}
	return d, nil
}
