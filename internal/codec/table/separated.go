package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"strings"

	"github.com/curbench-go/curbench/internal/declare/limit"
)

// separated reads CSV and TSV as spreadsheets save them.
type separated struct {
	*text
	file   *File
	quoted *csv.Reader // nil where quotes are plain text
	lines  int         // before what quoted reads

	end  int    // the last line of the latest row
	held record // a row that waits for the blank lines above it to be given
}

// record is the fields of the lines from first to last.
type record struct {
	fields      []string
	first, last int
}

func (s *separated) next(columns []int, fields []string) (line int, err error) {
	all, line, err := s.row()
	pick(all, columns, fields)
	return line, err
}

// pick sets the fields of some columns, as far as a row has them.
func pick(row []string, columns []int, fields []string) {
	for i, column := range columns {
		if column < len(row) {
			fields[i] = row[column]
		}
	}
}

func (s *separated) whole() (row []Field, line int, err error) {
	all, line, err := s.row()
	return s.file.named(all), line, err
}

// named returns a field for each column.
func (f *File) named(all []string) []Field {
	row := make([]Field, len(f.names))
	for column, name := range f.names {
		row[column].Name = name
		if column < len(all) {
			row[column].Text = all[column]
		}
	}
	return row
}

// row returns the next one, which may have fewer fields than the header.
func (s *separated) row() (fields []string, line int, err error) {
	f := s.file
	for s.held.fields == nil {
		r, err := s.record()
		if err != nil {
			return nil, r.first, err
		}
		hasCells := len(r.fields) > 1 || len(f.names) == 1
		if len(trimmed(r.fields)) > 0 || f.options.EmptyRows && hasCells {
			s.held = r
		}
	}
	if f.options.EmptyRows && len(f.names) == 1 && s.end+1 < s.held.first {
		s.end++
		return nil, s.end, nil
	}
	r := s.held
	s.held = record{}
	s.end = r.last

	filled := len(trimmed(r.fields))
	if filled > len(f.names) {
		others := "header"
		if f.options.NoHeader {
			others = "table"
		}
		return nil, r.first, fmt.Errorf("the row has %d fields, and the %s %d; a text that holds %q needs quotes",
			filled, others, len(f.names), f.Separator)
	}
	if filled > len(f.Header) {
		f.Unnamed = append(f.Unnamed, r.first)
	}
	return r.fields, r.first, nil
}

// record passes over empty lines.
func (s *separated) record() (r record, err error) {
	if s.quoted == nil {
		var line string
		for line == "" && err == nil {
			line, err = s.line()
			s.lines++
		}
		return record{strings.Split(line, "\t"), s.lines, s.lines}, err
	}

	s.inRow = 0
	r.fields, err = s.quoted.Read()
	if n := len(r.fields); n > 0 {
		r.first, _ = s.quoted.FieldPos(0)
		r.last, _ = s.quoted.FieldPos(n - 1)
		r.last += strings.Count(r.fields[n-1], "\n")
	}
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		r.first = bad.StartLine
		err = errors.New("a quote is unmatched or out of place; put the text in quotes, and double those within it")
	}
	if s.inRow > limit.RowBytes {
		err = fmt.Errorf("%w, or has an open quote", errLongRow)
	}
	r.first += s.lines
	r.last += s.lines
	return r, err
}

// trimmed drops the blank fields at the end.
func trimmed(fields []string) []string {
	for len(fields) > 0 && strings.TrimSpace(fields[len(fields)-1]) == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}
