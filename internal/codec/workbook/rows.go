package workbook

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/declare/limit"
)

// Row is the values in one row, from the column A on.
type Row struct {
	// Number counts from 1, as the sheet shows it.
	Number int
	Values []string
	// Uncomputed lists the columns, from 0, with a formula that was saved without its value.
	Uncomputed []int

	cells []cell
}

// span is where an element lies in its part, in bytes.
type span struct{ from, to int64 }

type cell struct {
	span
	column      int
	name        xml.Name
	kind, style string
	value       string

	formula span // empty without one
	// Cells may share a formula, by its number. Only one of them holds its text.
	shared      string
	holdsShared bool
}

// Rows reads a sheet.
type Rows struct {
	book    *Book
	decoder *xml.Decoder
	number  int // of the latest row
	size    int64
	ended   bool // all rows have been read
}

// Rows starts at a sheet's top. It holds nothing that must be closed.
func (b *Book) Rows(sheet Sheet) (*Rows, error) {
	file, err := b.archive.Open(sheet.part)
	if err != nil {
		return nil, damaged(err)
	}
	info, err := file.Stat()
	if err != nil {
		return nil, damaged(err)
	}
	return &Rows{book: b, decoder: xml.NewDecoder(file), size: info.Size()}, nil
}

// Share returns how much of the sheet has been read.
func (r *Rows) Share() float64 { return float64(r.decoder.InputOffset()) / float64(r.size) }

// Next returns the next row that the file has, and after the last io.EOF.
func (r *Rows) Next() (row Row, err error) {
	for {
		from := r.decoder.InputOffset()
		token, err := r.decoder.RawToken()
		if errors.Is(err, io.EOF) && r.ended { // only here has the checksum been compared
			return row, io.EOF
		} else if err != nil {
			return Row{Number: r.number}, damaged(err)
		}
		switch element := token.(type) {
		case xml.StartElement:
			switch {
			case r.ended:
			case element.Name.Local == "row":
				r.number++
				if given, err := strconv.Atoi(attribute(element, "r")); err == nil {
					r.number = given
				}
				row = Row{Number: r.number}
			case element.Name.Local == "c":
				if err := r.addCell(&row, element, from); err != nil {
					return row, err
				}
			}
		case xml.EndElement:
			if element.Name.Local == "row" && !r.ended {
				return row, nil
			}
			r.ended = r.ended || element.Name.Local == "sheetData"
		}
	}
}

func (r *Rows) addCell(row *Row, element xml.StartElement, from int64) error {
	const mostColumns = 1 << 14 // of a sheet
	c := cell{name: element.Name, kind: attribute(element, "t"), style: attribute(element, "s")}
	if err := c.readContent(r.decoder); err != nil {
		return damaged(err)
	}
	c.span = span{from, r.decoder.InputOffset()}
	if n := len(row.cells); n > 0 {
		c.column = row.cells[n-1].column + 1
	}
	if letters := strings.TrimRight(attribute(element, "r"), "0123456789"); letters != "" {
		c.column = columnOf(letters)
	}
	if c.column < len(row.Values) || c.column >= mostColumns || len(row.cells) >= mostColumns {
		return damaged(errors.New("a cell is out of place"))
	}
	row.cells = append(row.cells, c)

	value, err := r.book.valueOf(c)
	switch {
	case err != nil:
		return damaged(err)
	case len(value) > limit.RowBytes:
		return fmt.Errorf("a cell is longer than the limit of %d MiB", limit.RowBytes>>20)
	case value != "":
		row.Values = append(row.Values, make([]string, c.column-len(row.Values))...)
		row.Values = append(row.Values, value)
	case c.formula != span{} && c.kind != "str":
		row.Uncomputed = append(row.Uncomputed, c.column)
	}
	return nil
}

// readContent reads to the end of a cell or a shared text, whose start has been read.
func (c *cell) readContent(decoder *xml.Decoder) error {
	var value []byte
	var within []string
	for {
		from := decoder.InputOffset()
		token, err := decoder.RawToken()
		if err != nil {
			return err
		}
		switch element := token.(type) {
		case xml.StartElement:
			within = append(within, element.Name.Local)
			if element.Name.Local == "f" {
				c.formula.from = from
				c.shared = attribute(element, "si")
				c.holdsShared = c.shared != "" && attribute(element, "ref") != ""
			}
		case xml.EndElement:
			if len(within) == 0 {
				c.value = string(value)
				return nil
			}
			within = within[:len(within)-1]
			if element.Name.Local == "f" {
				c.formula.to = decoder.InputOffset()
			}
		case xml.CharData:
			// A text may come in runs of several fonts, and with a guide to its sound that is no part of it.
			n := len(within)
			if n > 0 && (within[n-1] == "v" || within[n-1] == "t") && (n == 1 || within[n-2] != "rPh") {
				value = append(value, element...)
			}
		}
	}
}

// columnOf returns 0 for A, 26 for AA, and −1 for what names no column.
func columnOf(letters string) int {
	number := 0
	for _, letter := range letters {
		if letter < 'A' || letter > 'Z' || len(letters) > 3 {
			return -1
		}
		number = 26*number + int(letter-'A') + 1
	}
	return number - 1
}

// CellName returns a name such as B7. The column counts from 0.
func CellName(column, row int) string {
	name := strconv.Itoa(row)
	for ; column >= 0; column = column/26 - 1 {
		name = string(rune('A'+column%26)) + name
	}
	return name
}
