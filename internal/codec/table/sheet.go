package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/relabel"
	"github.com/curbench-go/curbench/internal/codec/workbook"
)

// sheetRows reads a workbook's table as the CSV file that Excel would save of it.
type sheetRows struct {
	of    *File
	book  *workbook.Book
	sheet workbook.Sheet
	rows  *workbook.Rows

	ahead []workbook.Row // read, and yet to be given
	err   error          // what follows them
	given int            // the number of the latest row, or of the header
}

// Sheet returns the name of the sheet that is read, if the workbook has several. Otherwise it is "".
func (f *File) Sheet() string {
	if s, ok := f.source.(*sheetRows); ok && len(s.book.Sheets) > 1 {
		return s.sheet.Name
	}
	return ""
}

func (f *File) openWorkbook(tests []HeaderTest) error {
	book, err := workbook.Open(f.file, f.size)
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	s, err := chooseSheet(book)
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	s.of = f
	f.source = s
	f.Separator = ','
	f.unit = "row"
	if f.Sheet() != "" {
		f.unit = fmt.Sprintf("sheet %q, row", s.sheet.Name)
	}

	width := 0
	for _, row := range s.ahead {
		width = max(width, len(row.Values))
	}
	if f.options.NoHeader {
		f.nameByPosition(width)
		s.given = s.ahead[0].Number - 1
		return nil
	}
	at := s.findHeader(tests)
	header := s.ahead[at]
	f.Preamble = at
	f.Header = folded(trimmed(header.Values))
	f.names = append(header.Values, make([]string, width-len(header.Values))...)
	s.given = header.Number
	s.ahead = s.ahead[at+1:]
	return nil
}

// findHeader is that of CSV, but for a title with a second cell: it leaves most of the columns empty.
func (s *sheetRows) findHeader(tests []HeaderTest) int {
	for _, test := range tests {
		accepted := func(row workbook.Row) bool { return test(folded(trimmed(row.Values))) }
		if at := slices.IndexFunc(s.ahead, accepted); at >= 0 {
			return at
		}
	}
	widest := 0
	for _, row := range s.ahead {
		widest = max(widest, filled(row))
	}
	return slices.IndexFunc(s.ahead, func(row workbook.Row) bool { return 2*filled(row) > widest || widest == 0 })
}

func filled(row workbook.Row) (cells int) {
	for _, value := range row.Values {
		if strings.TrimSpace(value) != "" {
			cells++
		}
	}
	return cells + len(row.Uncomputed)
}

// chooseSheet returns the one that holds the table. Any other must be small beside it, as notes and summaries
// are, and have other columns. The caller's tests play no part, so that every reading takes the same.
func chooseSheet(book *workbook.Book) (*sheetRows, error) {
	var sheets []*sheetRows
	for _, sheet := range book.Sheets {
		rows, err := book.Rows(sheet)
		if err != nil {
			return nil, err
		}
		s := &sheetRows{book: book, sheet: sheet, rows: rows}
		s.readAhead(sampleRows)
		if s.err != nil && !errors.Is(s.err, io.EOF) {
			return nil, fmt.Errorf("sheet %q: %w", sheet.Name, s.err)
		}
		if len(s.ahead) > 0 {
			sheets = append(sheets, s)
		}
	}
	if len(sheets) == 0 {
		return nil, errors.New("every sheet is empty or hidden")
	}
	largest := slices.MaxFunc(sheets, func(a, b *sheetRows) int { return a.bulk() - b.bulk() })
	var tables []string
	for _, s := range sheets {
		if s == largest || 4*s.bulk() > largest.bulk() || s.sharesColumns(largest) {
			tables = append(tables, s.sheet.Name)
		}
	}
	if len(tables) > 1 {
		return nil, fmt.Errorf("each of the sheets %.40q holds a table; hide all but one, or save each as a "+
			"file, with train, val or test in its name if they are splits", tables)
	}
	return largest, nil
}

// bulk weighs the first rows. One with a single cell is mostly a line of prose, and counts for little.
func (s *sheetRows) bulk() (weight int) {
	for _, row := range s.ahead {
		weight++
		if filled(row) > 1 {
			weight += 20
		}
	}
	return weight
}

// sharesColumns reports whether most of a header's names are in the other sheet's too, above some row.
func (s *sheetRows) sharesColumns(other *sheetRows) bool {
	at := s.findHeader(nil)
	header, others := s.ahead[at], folded(other.ahead[other.findHeader(nil)].Values)
	shared := 0
	for _, name := range folded(header.Values) {
		if name != "" && slices.Contains(others, name) {
			shared++
		}
	}
	return 2*shared > filled(header) && at+1 < len(s.ahead)
}

// readAhead passes over the empty rows.
func (s *sheetRows) readAhead(rows int) {
	for len(s.ahead) < rows && s.err == nil {
		var row workbook.Row
		if row, s.err = s.rows.Next(); s.err == nil && filled(row) > 0 {
			s.ahead = append(s.ahead, row)
		}
	}
}

func (s *sheetRows) share() float64 { return s.rows.Share() }

// row refuses a formula without a value in any of some columns.
func (s *sheetRows) row(columns []int) (values []string, place int, err error) {
	f := s.of
	s.readAhead(1)
	if len(s.ahead) == 0 {
		return nil, s.given + 1, s.err
	}
	row := s.ahead[0]
	const mostRows = 1 << 20 // of a sheet
	if f.options.EmptyRows && s.given+1 < min(row.Number, mostRows) {
		s.given++
		return nil, s.given, nil
	}
	s.ahead = s.ahead[1:]
	s.given = row.Number

	for _, column := range row.Uncomputed {
		if slices.Contains(columns, column) {
			return nil, row.Number, fmt.Errorf("the formula in %s was saved without its value; open the "+
				"workbook in a spreadsheet, and save it again", workbook.CellName(column, row.Number))
		}
	}
	switch width := len(trimmed(row.Values)); {
	case width > len(f.names):
		return nil, row.Number, fmt.Errorf("the cell %s lies outside the table; clear it, or give its column "+
			"a name", workbook.CellName(width-1, row.Number))
	case width > len(f.Header):
		f.Unnamed = append(f.Unnamed, row.Number)
	}
	return row.Values, row.Number, nil
}

func (s *sheetRows) next(columns []int, fields []string) (place int, err error) {
	all, place, err := s.row(columns)
	pick(all, columns, fields)
	return place, err
}

func (s *sheetRows) whole() (row []Field, place int, err error) {
	all, place, err := s.row(nil)
	return s.of.named(all), place, err
}

func (s *sheetRows) correct(w io.Writer, column int, changes relabel.Changes) error {
	byNumber := relabel.Changes{}
	for row := 0; ; row++ {
		_, number, err := s.row(nil)
		if errors.Is(err, io.EOF) {
			return s.book.Correct(w, s.sheet, column, byNumber)
		} else if err != nil {
			return fmt.Errorf("%s: %w", s.of.Where(number), err)
		}
		if label, changed := changes[row]; changed {
			byNumber[number] = label
		}
	}
}
