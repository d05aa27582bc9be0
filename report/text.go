package report

import (
	"bufio"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// printable keeps a name from breaking a line, or from steering a terminal.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, text)
}

func writeText(w *bufio.Writer, sections []section) {
	var blocks []string
	for _, s := range sections {
		text := printable(s.Title) + "\n" + wrap("", s.Lead, textWidth)
		for _, note := range s.Notes {
			text += wrap("- ", note, textWidth)
		}
		blocks = append(append(blocks, text), mapped(s.blocks(), align)...)
	}
	_, _ = w.WriteString(strings.Join(blocks, "\n"))
}

const textWidth = 100

func wrap(bullet, text string, width int) (wrapped string) {
	line, indent := bullet, strings.Repeat(" ", len(bullet))
	for word := range strings.FieldsSeq(printable(text)) {
		if line != bullet && runewidth.StringWidth(line+word) > width {
			wrapped, line = wrapped+strings.TrimRight(line, " ")+"\n", indent
		}
		line += word + " "
	}
	if text == "" {
		return ""
	}
	return wrapped + strings.TrimRight(line, " ") + "\n"
}

func align(columns []column) string {
	lines := make([]string, len(columns[0].Cells)+1)
	for _, c := range columns {
		cells, width, pad := append([]string{c.Name}, c.Cells...), 0, runewidth.FillLeft
		for i := range cells {
			cells[i] = printable(cells[i])
			width = max(width, runewidth.StringWidth(cells[i]))
		}
		if c.Words {
			pad = runewidth.FillRight
		}
		for i, cell := range cells {
			lines[i] += "  " + pad(cell, width)
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ") + "\n"
	}
	return strings.Join(lines, "")
}
