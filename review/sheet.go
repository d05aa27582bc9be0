package review

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/reader/decisions"
)

// ourColumns are those that a review fills in. Any other is the user's.
var ourColumns = []string{"id", "label", "decision", "new_label", decisions.VersionColumn, decisions.PurposeColumn}

// sheet is a file of decisions in the user's own columns and dialect.
type sheet struct {
	top       []byte // all that stands above the header
	separator rune
	crlf      bool
	// lines starts with the header. Its names are folded.
	lines []*line
	names []string
	byRow map[int][]*line
	// saved counts the lines that the file has as they are here. It is 0 if the file must be written anew.
	saved int
}

type line struct {
	cells []string
	text  []byte // with its end; nil once the cells have changed
	row   int    // −1 if it is about no example
}

func newSheet() *sheet {
	names := slices.Clone(ourColumns[:4])
	header := &line{cells: slices.Clone(names), row: -1}
	return &sheet{separator: ',', lines: []*line{header}, names: names, byRow: map[int][]*line{}}
}

// readSheet takes the reader that has accepted the file.
func readSheet(path string, reader *decisions.Reader) (*sheet, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s := &sheet{byRow: map[int][]*line{}}
	body := s.findHeader(content)
	parser := s.parser(body)
	for start := int64(0); err == nil; start = parser.InputOffset() {
		var cells []string
		if cells, err = parser.Read(); err == nil {
			s.lines = append(s.lines, &line{cells, body[start:parser.InputOffset()], -1})
		}
	}
	if !errors.Is(err, io.EOF) || len(s.lines) == 0 {
		return nil, fmt.Errorf("the review cannot add to %s; save it as CSV in UTF-8, or give other --decisions", path)
	}
	for _, l := range s.lines[1:] {
		if row, err := reader.Row(decisions.Line{ID: s.cell(l, "id")}); err == nil {
			l.row = row
			s.byRow[row] = append(s.byRow[row], l)
		}
	}
	s.crlf = bytes.HasSuffix(s.lines[0].text, []byte("\r\n"))
	s.saved = len(s.lines)
	if last := s.lines[len(s.lines)-1]; !bytes.HasSuffix(last.text, []byte("\n")) {
		s.touch(last)
	}
	if !slices.Contains(s.names, "decision") {
		s.fromTruth(reader)
	}
	return s, nil
}

// findHeader returns the content from the header on.
func (s *sheet) findHeader(content []byte) (body []byte) {
	body = bytes.TrimPrefix(content, []byte("\ufeff"))
	for text := range bytes.Lines(body) {
		for _, s.separator = range "\t;,|" {
			s.names, _ = s.parser(text).Read() // a line that cannot be read is no header
			for i, name := range s.names {
				s.names[i] = decisions.Column(name)
			}
			has := func(name string) bool { return slices.Contains(s.names, name) }
			if has("id") && (has("label") || has("decision")) {
				s.top = content[:len(content)-len(body)]
				return body
			}
		}
		body = body[len(text):]
	}
	return nil
}

func (s *sheet) parser(text []byte) *csv.Reader {
	parser := csv.NewReader(bytes.NewReader(text))
	parser.Comma = s.separator
	parser.FieldsPerRecord = -1
	parser.TrimLeadingSpace = s.separator != '\t'
	return parser
}

// fromTruth puts a file of ids and true labels into the form that can also say "drop" and "skip".
func (s *sheet) fromTruth(reader *decisions.Reader) {
	s.widen("decision")
	s.widen("new_label")
	classes := reader.Dataset.Classes
	for row, answer := range reader.Answers {
		label := reader.Labels()[row]
		decision, newLabel := decisions.Words(answer, label, classes)
		s.put(row, map[string]string{
			"label": table.Cell(classes[label]), "decision": decision, "new_label": table.Cell(newLabel),
		})
	}
}

func (s *sheet) cell(l *line, name string) string {
	if column := slices.Index(s.names, name); column >= 0 && column < len(l.cells) {
		return strings.TrimSpace(l.cells[column])
	}
	return ""
}

func (s *sheet) touch(l *line) {
	if l.text != nil {
		l.text, s.saved = nil, 0
	}
}

// widen adds a column, unless it is there.
func (s *sheet) widen(name string) (added bool) {
	if slices.Contains(s.names, name) {
		return false
	}
	s.names = append(s.names, name)
	for _, l := range s.lines {
		s.pad(l)
	}
	s.lines[0].cells[len(s.names)-1] = name
	return true
}

func (s *sheet) pad(l *line) {
	s.touch(l)
	l.cells = append(l.cells, make([]string, max(len(s.names)-len(l.cells), 0))...)
}

// prepare gives every line the data's version, if it has one. A line without it was checked by the file's age,
// which is about to change.
func (s *sheet) prepare(version string) {
	if version != "" && s.widen(decisions.VersionColumn) {
		for row := range s.byRow {
			s.put(row, map[string]string{decisions.VersionColumn: version})
		}
	}
}

// put sets some cells in each line about a row, or else in a new one.
func (s *sheet) put(row int, cells map[string]string) {
	if s.byRow[row] == nil {
		s.byRow[row] = []*line{{row: row}}
		s.lines = append(s.lines, s.byRow[row]...)
	}
	for _, name := range ourColumns {
		text, given := cells[name]
		if text != "" {
			s.widen(name)
		}
		if column := slices.Index(s.names, name); given && column >= 0 {
			for _, l := range s.byRow[row] {
				s.pad(l)
				l.cells[column] = text
			}
		}
	}
}

// withdraw removes a row's lines, unless the user has something of their own in them.
func (s *sheet) withdraw(row int) {
	s.put(row, map[string]string{"decision": "", "new_label": ""})
	for _, l := range s.byRow[row] {
		for column, name := range s.names {
			if l.cells[column] != "" && !slices.Contains(ourColumns, name) {
				return
			}
		}
	}
	for _, l := range s.byRow[row] {
		l.cells = nil
	}
	delete(s.byRow, row)
}

// unsaved returns the one line that the file lacks, or else its whole content. It takes that to be saved.
func (s *sheet) unsaved() (content []byte, isWhole bool) {
	isWhole = s.saved == 0 || s.saved != len(s.lines)-1
	var out bytes.Buffer
	if isWhole {
		s.saved = 0
		s.lines = slices.DeleteFunc(s.lines, func(l *line) bool { return l.cells == nil })
		out.Write(s.top)
	}
	var text bytes.Buffer
	writer := csv.NewWriter(&text)
	writer.Comma, writer.UseCRLF = s.separator, s.crlf
	for _, l := range s.lines[s.saved:] {
		if l.text == nil {
			text.Reset()
			_ = writer.WriteAll([][]string{l.cells}) // a buffer takes anything
			l.text = bytes.Clone(text.Bytes())
		}
		out.Write(l.text)
	}
	s.saved = len(s.lines)
	return out.Bytes(), isWhole
}
