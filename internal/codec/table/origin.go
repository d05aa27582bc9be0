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

	first *File // closed
	tests []HeaderTest
	names []string // of all the columns
}

// field is one cell of a row.
type field struct {
	name, text string
	json       json.RawMessage // nil in CSV and TSV, where all is text
}

// Record notes the rows of a file, and the tests that it was opened with. It reads all the columns once, so
// that a fault in one of them shows before anything is written.
func (o *Origin) Record(ctx context.Context, f *File, tests []HeaderTest, rows []int) error {
	if err := f.CheckHeader(); err != nil {
		return err
	}
	*o = Origin{Rows: rows, first: f, tests: tests, names: slices.Clone(f.names)}
	seen := map[string]bool{}
	return o.each(func(row []field, _ int) error {
		for _, cell := range row {
			if err := f.checkText(cell.text); err != nil {
				return err
			}
			// In JSON any row may bring a new key.
			if f.names == nil && !seen[cell.name] {
				seen[cell.name] = true
				o.names = append(o.names, cell.name)
			}
		}
		return ctx.Err()
	})
}

// reopen refuses a file that is no longer the one that was read.
func (o *Origin) reopen() (*File, error) {
	f, err := Open(o.first.path, o.first.options, o.tests...)
	if err != nil {
		return nil, err
	}
	if f.size != o.first.size || !f.modified.Equal(o.first.modified) {
		f.Close()
		return nil, fmt.Errorf("%s has changed since it was read; start again", f.path)
	}
	return f, nil
}

// each gives every row, with the number of its example or −1.
func (o *Origin) each(visit func(row []field, example int) error) error {
	f, err := o.reopen()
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
		if failure, ok := errors.AsType[writeError](err); ok {
			return failure.error
		} else if err != nil {
			return fmt.Errorf("%s: %w", f.Where(place), err)
		}
	}
}

// writeError is the output's fault, and has no place in the table.
type writeError struct{ error }

func written(err error) error {
	if err == nil {
		return nil
	}
	return writeError{err}
}
