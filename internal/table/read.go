package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headerWithin is how far into a file its header is looked for, in bytes.
const headerWithin = 1 << 16

// Reader reads a table as spreadsheets save it.
type Reader struct {
	// Header has the columns' names, in lower case and without the spaces around them.
	Header    []string
	Separator rune

	name    string
	rows    *csv.Reader
	skipped int // lines before the first row
}

// NewReader takes the first line that isHeader accepts, with any separator, for the header. What it
// wants of one, and name, are for messages.
func NewReader(r io.Reader, name, wanted string, isHeader func(names []string) bool) (*Reader, error) {
	content := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), headerWithin)
	start, err := content.Peek(headerWithin)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	t := &Reader{name: name}
	for line := range strings.Lines(string(start)) {
		_, _ = content.Discard(len(line)) // they are in the buffer
		t.skipped++
		for _, t.Separator = range "\t;,|" {
			t.Header, _ = t.parser(strings.NewReader(strings.ToLower(line))).Read()
			if t.Header = trimmed(t.Header); len(t.Header) > 1 && isHeader(t.Header) {
				t.rows = t.parser(content)
				return t, nil
			}
		}
	}
	return nil, fmt.Errorf("%s has no header with %s, separated by commas, semicolons or tabs; it starts %.60q", name, wanted, start)
}

func (t *Reader) parser(r io.Reader) *csv.Reader {
	parser := csv.NewReader(r)
	parser.Comma, parser.FieldsPerRecord, parser.TrimLeadingSpace = t.Separator, -1, t.Separator != '\t'
	return parser
}

// trimmed drops the spaces around each field, and the empty fields at the end.
func trimmed(fields []string) []string {
	for i, field := range fields {
		fields[i] = strings.TrimSpace(field)
	}
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

// Each calls row for every row that is not blank, with a field for each column. It adds the file and
// line to an error.
func (t *Reader) Each(row func(fields []string) error) error {
	for {
		fields, err := t.rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("%s, line %d: %w", t.name, t.skipped+bad.StartLine, bad.Err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		switch fields = trimmed(fields); {
		case len(fields) > len(t.Header):
			err = fmt.Errorf("the row has %d fields, and the header %d", len(fields), len(t.Header))
		case len(fields) > 0:
			err = row(append(fields, slices.Repeat([]string{""}, len(t.Header)-len(fields))...))
		}
		if line, _ := t.rows.FieldPos(0); err != nil {
			return fmt.Errorf("%s, line %d: %w", t.name, t.skipped+line, err)
		}
	}
}
