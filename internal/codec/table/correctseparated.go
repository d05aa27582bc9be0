package table

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/curbench-go/curbench/internal/codec/relabel"
)

// correct copies the file's text and touches only the cells and the rows that change, so that its
// quotes, its line ends and a title above its header stay.
func (s *separated) correct(w io.Writer, column int, changes relabel.Changes) error {
	var encoder transform.Transformer = transform.Nop // which keeps the bytes that are not UTF-8 too
	if original := cmp.Or(s.file.marked, s.file.encoding); original != unicode.UTF8 {
		encoder = original.NewEncoder()
	}
	encoded := transform.NewWriter(w, encoder)
	out := bufio.NewWriter(encoded)
	raw := &rawLines{text: s.file.text()}
	for number := 0; ; number++ {
		_, first, err := s.row()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", s.file.Where(first), err)
		}
		_, _ = out.WriteString(raw.through(first - 1)) // Flush reports a failed write
		row := raw.through(s.end)
		switch label, changed := changes[number]; {
		case !changed:
			_, _ = out.WriteString(row)
		case label != relabel.Drop:
			_, _ = out.WriteString(s.replace(row, column, label))
		}
	}
	if raw.err != nil {
		return raw.err
	}
	if _, err := io.Copy(out, raw.text); err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return encoded.Close()
}

// rawLines gives a text's lines with their ends.
type rawLines struct {
	text *text
	read int
	err  error
}

// through returns the lines that have yet to be given, up to the last.
func (r *rawLines) through(last int) string {
	var lines strings.Builder
	for ; r.read < last && r.err == nil; r.read++ {
		r.text.inRow = 0
		line, err := r.text.ReadString('\n')
		lines.WriteString(line)
		if !errors.Is(err, io.EOF) {
			r.err = err
		}
	}
	return lines.String()
}

// replace puts a label in the place of one of a row's cells.
func (s *separated) replace(row string, column int, label string) string {
	separator := byte(s.file.Separator)
	start, end := 0, len(strings.TrimRight(row, "\r\n"))
	inQuotes := false
	for i, passed := 0, 0; i < end; i++ {
		switch {
		case row[i] == '"' && s.quoted != nil:
			inQuotes = !inQuotes
		case row[i] != separator || inQuotes:
		case separator == ' ' && i == start:
			start++
		case passed == column:
			end = i
		default:
			passed++
			start = i + 1
		}
	}
	old := strings.TrimLeft(row[start:end], " ")
	switch {
	case s.quoted == nil:
		label = breaksToSpaces.Replace(label)
	case strings.HasPrefix(old, `"`) || strings.ContainsAny(label, "\"\r\n"+string(separator)):
		label = `"` + strings.ReplaceAll(label, `"`, `""`) + `"`
	}
	return row[:end-len(old)] + label + row[end:]
}
