package table

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Origin is the table that some examples were read from, to be written back with more columns. It holds
// no cell, and reads the file again.
type Origin struct {
	// Rows has the number of each example's row, from 0.
	Rows []int

	first *File    // closed
	names []string // of all the columns
}

// Field is one cell of a row.
type Field struct {
	Name, Text string
	json       json.RawMessage // nil in CSV and TSV, where all is text
}

// Remember returns the origin of a file's examples.
func Remember(f *File, rows []int) *Origin { return &Origin{Rows: rows, first: f} }

// ClassNames returns the names that the file gives the numbers in a column, or nil.
func (o *Origin) ClassNames(column string) []string { return o.first.ClassNames(column).ByNumber }

// Sheet is that of the file.
func (o *Origin) Sheet() string { return o.first.Sheet() }

// Survey must come before the table is written with more columns. It reads all the columns once, so that a
// fault in one of them shows before anything is written.
func (o *Origin) Survey(ctx context.Context) error {
	f := o.first
	if err := f.CheckHeader(); err != nil {
		return err
	}
	o.names = slices.Clone(f.names)
	seen := map[string]bool{}
	return o.Each(func(row []Field, _ int) error {
		for _, cell := range row {
			if err := f.checkText(cell.Text); err != nil {
				return err
			}
			// In JSON any row may bring a new key.
			if f.names == nil && !seen[cell.Name] {
				seen[cell.Name] = true
				o.names = append(o.names, cell.Name)
			}
		}
		return ctx.Err()
	})
}

// reopen refuses a file that is no longer the one that was read.
func (f *File) reopen() (*File, error) {
	again, err := Open(f.path, f.options, f.hasHeader)
	if err != nil {
		return nil, err
	}
	if again.size != f.size || !again.modified.Equal(f.modified) {
		again.Close()
		return nil, fmt.Errorf("%s has changed since it was read; start again", f.path)
	}
	return again, nil
}

// Each gives every row, with the number of its example or −1.
func (o *Origin) Each(visit func(row []Field, example int) error) error {
	f, err := o.first.reopen()
	if err != nil {
		return err
	}
	defer f.Close()
	for number, next := 0, 0; ; number++ {
		row, place, err := f.source.whole()
		if errors.Is(err, io.EOF) {
			return nil
		}
		example := -1
		if next < len(o.Rows) && o.Rows[next] == number {
			example = next
			next++
		}
		if err == nil {
			err = visit(row, example)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.Where(place), err)
		}
	}
}
