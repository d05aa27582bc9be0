// Package table reads users' tables, and writes their text into ours so that it stays text.
package table

import (
	"strconv"
	"strings"
)

// NotOneValue ends a sentence about a cell that holds a list.
const NotOneValue = "a list, not one value: several labels or texts for one example cannot be read"

// Cell returns text for a CSV cell. Spreadsheets run a cell that starts like a formula, unless an
// apostrophe comes first.
func Cell(text string) string {
	if text == "" || !strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return text
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return text
	}
	return "'" + text
}

// FromCell undoes Cell.
func FromCell(cell string) string {
	if text, marked := strings.CutPrefix(cell, "'"); marked && Cell(text) == cell {
		return text
	}
	return cell
}

// listText returns the cell of a list. An empty item is a missing one.
func listText(items int, item func(i int) string) string {
	text := []byte{'['}
	for i := range items {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, item(i)...)
	}
	return string(append(text, ']'))
}
