package table

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"

	"github.com/curbench-go/curbench/internal/message/usage"
)

// Options says how a file is read.
type Options struct {
	// NoHeader calls the columns of CSV and TSV 1, 2 and so on.
	NoHeader bool
	// Encoding is a name that the function Encoding takes.
	Encoding string
	// EmptyRows keeps the rows of CSV and TSV whose cells are all empty. A blank line is such a row
	// only within a table of one column.
	EmptyRows bool
	// AllKeys takes JSON's columns from the first thousand objects, whatever the first one has.
	AllKeys bool
	// Memory, unless nil, is read in place of a file. The path is then only a name for messages.
	Memory *Memory
}

// HeaderTest reports whether some folded names can be the header.
type HeaderTest func(names []string) bool

// File is a table in CSV, TSV, JSON, JSON Lines, Parquet, .xlsx or .npz, or a folder of its Parts.
type File struct {
	// Header has the columns' names, as Fold gives them unless two would then be one.
	Header []string
	// Separator is 0 for the formats with types of their own. A workbook reads as CSV does, and has a comma.
	Separator rune
	// Preamble counts the lines of text above the header.
	Preamble int
	// Unnamed lists the places of the rows read so far that have a value beyond the last named column.
	Unnamed []int
	// Lists is how many of the columns that Each is given, from the first, may hold lists. Such a cell
	// has its items between brackets, with commas.
	Lists int
	// SkipsObjects has a JSON object count as an empty cell, for a look at columns that may go unread.
	SkipsObjects bool
	// HasLists says that a list has been read.
	HasLists bool
	// Progress, if not nil, hears how much has been read.
	Progress func(done, total int64)

	options  Options
	encoding encoding.Encoding
	marked   encoding.Encoding // what a byte-order mark at the start names, or nil
	path     string
	file     *os.File
	size     int64
	modified time.Time
	names    []string // as they are written, and with the empty ones at the end; nil for JSON
	clashes  clashes  // among the keys of JSON
	unit     string   // what a row's place counts
	source   source
}

// source is one format's rows. Either method reads the next, and returns its place. The error after the
// last is io.EOF.
type source interface {
	// next sets the fields of some columns.
	next(columns []int, fields []string) (place int, err error)
	// whole returns all that the row holds.
	whole() (row []Field, place int, err error)
	// share returns how much of the file has been read.
	share() float64
}

// Open reads the header. In CSV and TSV that is the first line, under any separator, that the first of
// the tests accepts, or else the next test, or else the first line. The caller checks it.
func Open(path string, options Options, tests ...HeaderTest) (f *File, err error) {
	f = &File{options: options, path: path, unit: "line"}
	if f.encoding, err = Encoding(options.Encoding); err != nil {
		return nil, err
	}
	if options.Memory != nil {
		err = f.openMemory()
	} else if parts := Parts(path); parts != nil {
		err = f.openParts(parts, tests)
	} else {
		err = f.open(tests)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *File) open(tests []HeaderTest) (err error) {
	if f.file, err = os.Open(f.path); err != nil {
		return err
	}
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	f.size = info.Size()
	f.modified = info.ModTime()

	isParquet := hasEnding(f.path, parquetEndings...)
	isWorkbook := hasEnding(f.path, workbookEndings...)
	isJSON := hasEnding(f.path, jsonEndings...)
	switch {
	case f.options.NoHeader && (isParquet || isJSON || IsArrays(f.path)):
		return usage.Errorf("--no-header is for CSV and TSV, and %s names its columns", f.path)
	case f.options.Encoding != "" && isParquet:
		return usage.Errorf("--encoding is for files of text, and %s is Parquet", f.path)
	case f.options.Encoding != "" && IsArrays(f.path):
		return usage.Errorf("--encoding is for files of text, and %s holds arrays", f.path)
	case f.options.Encoding != "" && isWorkbook:
		return usage.Errorf("--encoding is for files of text, and %s is a workbook", f.path)
	case isWorkbook:
		return f.openWorkbook(tests)
	case IsArrays(f.path):
		return f.openArrays()
	case isParquet:
		return f.openParquet()
	case isJSON:
		return f.openJSON(tests)
	}
	return f.openSeparated(tests)
}

// Numbered reports whether the file is read without a header.
func (f *File) Numbered() bool { return f.options.NoHeader }

// Close releases the file.
func (f *File) Close() { _ = f.file.Close() }

// Where names a row's place, for messages.
func (f *File) Where(place int) string {
	if p, ok := f.source.(*partRows); ok {
		return p.where(place)
	}
	return fmt.Sprintf("%s, %s %d", f.path, f.unit, place)
}

func (f *File) hasHeader(names []string) bool { return slices.Equal(names, f.Header) }

// CheckHeader refuses names that are not in the file's encoding.
func (f *File) CheckHeader() error {
	if err := f.checkText(strings.Join(f.names, " ")); err != nil {
		return fmt.Errorf("%s, in the header: %w", f.path, err)
	}
	return nil
}

// takeList is for a list in the ith of the columns that Each is given.
func (f *File) takeList(i, column int) error {
	f.HasLists = true
	if i >= f.Lists {
		return fmt.Errorf("the column %q holds %s", f.Header[column], NotOneValue)
	}
	return nil
}

const sampleRows = 1000

// Sample returns some columns of the first thousand rows, or of as many as make so many bytes. They may
// hold lists. With an error it returns the rows before the fault.
func (f *File) Sample(columns []int, bytes int) (rows [][]string, err error) {
	enough := errors.New("enough rows")
	f.Lists = len(columns)
	err = f.Each(columns, func(fields []string, _ int) error {
		rows = append(rows, slices.Clone(fields))
		for _, field := range fields {
			bytes -= 1 + len(field)
		}
		if len(rows) == sampleRows || bytes < 0 {
			return enough
		}
		return nil
	})
	if errors.Is(err, enough) {
		return rows, nil
	}
	return rows, err
}

// Places returns the numbers of some columns, from 0.
func (f *File) Places(names []string) (columns []int) {
	for _, name := range names {
		columns = append(columns, slices.Index(f.Header, name))
	}
	return columns
}

// Each calls row for every row, with the trimmed fields of some columns, in a slice that it reuses. It
// adds the file and the place to an error.
func (f *File) Each(columns []int, row func(fields []string, place int) error) error {
	fields := make([]string, len(columns))
	for count := 1; ; count++ {
		clear(fields)
		place, err := f.source.next(columns, fields)
		if errors.Is(err, io.EOF) {
			return nil
		}
		for i := 0; i < len(fields) && err == nil; i++ {
			fields[i] = strings.TrimSpace(fields[i])
			err = f.checkText(fields[i])
		}
		if err == nil {
			err = row(fields, place)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.Where(place), err)
		}
		if count%4096 == 0 && f.Progress != nil {
			f.Progress(int64(f.source.share()*float64(f.size)), f.size)
		}
	}
}
