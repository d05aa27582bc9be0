package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

const usualSeparators = "\t;,|"

// separators returns those to try, in their order. A space stands for any number of them.
func (f *File) separators() string {
	if hasEnding(f.path, spacedEndings...) {
		return usualSeparators + " "
	}
	return usualSeparators
}

// openSeparated finds the separator, the header, and what quotes mean.
func (f *File) openSeparated(tests []HeaderTest) error {
	s := &separated{text: f.text(), file: f}
	start, err := f.start(s.text)
	if err != nil {
		return err
	}
	if f.options.NoHeader && start == "" {
		return fmt.Errorf("%s is empty", f.path)
	}
	if f.options.NoHeader {
		f.numberColumns()
	} else if s.lines, err = f.findHeader(start, tests); err != nil {
		return err
	}

	line := f.plainQuote(s.lines)
	if line == 0 {
		s.quoted = f.parser(s.text)
	} else if f.wellQuoted(s.lines) {
		return fmt.Errorf("%s: a quote opens a text of several lines, or else each of them is a row; "+
			"save the file as CSV", f.Where(line))
	}
	f.marked = f.mark()
	s.skip(s.lines)
	s.end = s.lines
	f.source = s
	return nil
}

// findHeader returns the header's line.
func (f *File) findHeader(start string, tests []HeaderTest) (line int, err error) {
	several := func(names []string) bool { return len(names) > 1 }
	single := func(names []string) bool { return len(names) == 1 }
	lines := slices.Collect(strings.Lines(start))
	cuts := make([][]cutLine, len(lines)) // each test may go through all lines
	buffer := bufio.NewReader(nil)
	for _, test := range slices.Concat(tests, []HeaderTest{several, single}) {
		f.Preamble = 0
		widest := 0 // of the lines so far that have no gap
		for at, line := range lines {
			if cuts[at] == nil {
				cuts[at] = f.cutsOf(line, buffer)
			}
			for _, cut := range cuts[at] {
				f.Separator, f.names, f.Header = cut.separator, cut.names, cut.header
				gaps := len(cut.header) - len(slices.DeleteFunc(slices.Clone(cut.header), func(name string) bool { return name == "" }))
				isSparseRow := len(cut.names) == widest && 2*gaps > widest // its few cells may read as names
				if !isSparseRow && test(f.Header) {
					return at + 1, nil
				}
				if gaps == 0 {
					widest = max(widest, len(cut.header))
				}
			}
			if strings.Trim(line, usualSeparators+" \"\r\n") != "" {
				f.Preamble++
			}
		}
	}
	return 0, fmt.Errorf("%s has no header: it is empty, or its first line is longer than %d KiB or has "+
		"an open quote", f.path, lookAhead>>10)
}

// cutLine is a line as one separator cuts it.
type cutLine struct {
	separator     rune
	names, header []string
}

// cutsOf returns the different ways in which a line can be a header.
func (f *File) cutsOf(line string, buffer *bufio.Reader) (cuts []cutLine) {
	uncut := false // all separators that the line lacks read it alike, but for the tab
	for _, f.Separator = range f.separators() {
		if f.Separator != '\t' && !strings.ContainsRune(line, f.Separator) {
			if uncut {
				continue
			}
			uncut = true
		}
		buffer.Reset(strings.NewReader(line))
		names, err := f.parser(buffer).Read()
		if err == nil && !slices.ContainsFunc(cuts, func(c cutLine) bool { return slices.Equal(c.names, names) }) {
			cuts = append(cuts, cutLine{f.Separator, names, folded(trimmed(names))})
		}
	}
	return cuts
}

// numberColumns takes the separator that cuts the largest share of the first rows into one number of
// fields. Unless that is most of them, each row is one text.
func (f *File) numberColumns() {
	separator, width, best := '\t', 1, 0.5
	try := func(read func() ([]string, error)) {
		if fields, share := usualWidth(read); share > best {
			separator, width, best = f.Separator, fields, share
		}
	}
	f.Separator = '\t'
	plain := f.text() // where quotes are plain text
	try(func() ([]string, error) {
		line, err := plain.line()
		for line == "" && err == nil {
			line, err = plain.line()
		}
		return strings.Split(line, "\t"), err
	})
	for _, f.Separator = range f.separators() {
		try(f.parser(f.text()).Read)
	}

	f.Separator = separator
	f.nameByPosition(width)
}

func (f *File) nameByPosition(width int) {
	for column := range width {
		f.names = append(f.names, strconv.Itoa(column+1))
	}
	f.Header = f.names
}

// usualWidth returns the most frequent number of fields above 1, and the share of the rows that have it.
func usualWidth(read func() ([]string, error)) (width int, share float64) {
	const sample = 200
	counts := map[int]int{}
	rows := 0
	for ; rows < sample; rows++ {
		fields, err := read()
		if _, misquoted := errors.AsType[*csv.ParseError](err); misquoted {
			continue
		} else if err != nil {
			break
		}
		if len(fields) > 1 {
			counts[len(fields)]++
		}
		if counts[len(fields)] > counts[width] {
			width = len(fields)
		}
	}
	return width, float64(counts[width]) / float64(max(rows, 1))
}

func (f *File) parser(r io.Reader) *csv.Reader {
	parser := csv.NewReader(r)
	parser.Comma = f.Separator
	parser.FieldsPerRecord = -1
	parser.TrimLeadingSpace = f.Separator != '\t'
	return parser
}

// plainQuote tells the two kinds of TSV apart. In GLUE's kind each line is a whole row, and some line has
// a quote that would be wrong, or would swallow the next rows, in a spreadsheet's kind. It returns that
// line, or 0.
func (f *File) plainQuote(skipped int) (plain int) {
	if f.Separator != '\t' {
		return 0
	}
	t := f.text()
	t.skip(skipped)
	for number := skipped + 1; ; number++ {
		line, err := t.line()
		if err != nil {
			return plain
		}
		fields := strings.Split(line, "\t")
		filled := len(trimmed(fields))
		if filled > len(f.names) || filled > 0 && len(fields) < len(f.Header) {
			return 0
		}
		if plain == 0 && strings.Contains(line, `"`) {
			// With a single column, only a quote within a field rules out a quoted line break.
			within := !strings.HasPrefix(line, `"`) && !strings.HasSuffix(line, `"`)
			_, err := f.parser(strings.NewReader(line)).Read()
			if err != nil && (len(f.Header) > 1 || within) {
				plain = number
			}
		}
	}
}

// wellQuoted reports whether the rows can be read as a spreadsheet's.
func (f *File) wellQuoted(skipped int) bool {
	t := f.text()
	t.skip(skipped)
	parser := f.parser(t)
	for {
		t.inRow = 0
		fields, err := parser.Read()
		if err != nil || len(trimmed(fields)) > len(f.names) {
			return errors.Is(err, io.EOF)
		}
	}
}
