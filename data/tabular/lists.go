package tabular

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/labeltext"
)

var (
	errNoList = errors.New("no list of numbers")
	errCut    = errors.New(`"..." has cut its lists short, as NumPy and PyTorch do when they print a long one; ` +
		`save them whole, with .tolist() or in Parquet`)

	// listCall matches what NumPy and PyTorch print around a list, and itemCall what they print around a number.
	listCall = regexp.MustCompile(`(?s)^(?:(?:np\.|numpy\.|torch\.)?(?:array|tensor))\((\[.*\])(?:,\s*\w+=.*)?\)$`)
	itemCall = regexp.MustCompile(`^(?:np\.\w+|tensor)\((.*)\)$`)
)

// listItems returns what a list has between its brackets, PostgreSQL's braces or a tuple's parentheses.
func listItems(cell string) (items string, ok bool) {
	if strings.HasSuffix(cell, ")") {
		if parts := listCall.FindStringSubmatch(cell); parts != nil {
			cell = parts[1]
		}
	}
	if len(cell) < 2 || !strings.Contains("[] {} ()", cell[:1]+cell[len(cell)-1:]) || cell[0] == ' ' {
		return "", false
	}
	items = cell[1 : len(cell)-1]
	if inner, nested := listItems(items); nested { // a batch of one
		return inner, true
	}
	return items, true
}

// appendList parses a list of numbers. Commas part them, or spaces, as NumPy prints them.
func appendList(numbers []float32, cell string) ([]float32, error) {
	text, ok := listItems(cell)
	if !ok {
		return nil, errNoList
	}
	items := strings.FieldsSeq(text)
	if strings.Contains(text, ",") {
		items = strings.SplitSeq(text, ",")
	}
	start := len(numbers)
	for item := range items {
		item = strings.TrimSpace(item)
		if strings.HasSuffix(item, ")") {
			item = itemCall.ReplaceAllString(item, "$1")
		}
		number, err := strconv.ParseFloat(item, 32)
		switch {
		case err == nil:
			numbers = append(numbers, float32(number))
		case len(numbers) > start && isEllipsis(item):
			return nil, errCut
		case labeltext.NoNumber(item):
			numbers = append(numbers, missing)
		default:
			return nil, errNoList
		}
	}
	return numbers, nil
}

func isEllipsis(text string) bool {
	return strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…")
}

// endsEarly reports whether a cell is the start of a list, as pandas shows a long one.
func endsEarly(cell string) bool {
	if !isEllipsis(cell) {
		return false
	}
	_, err := appendList(nil, cell+"]")
	return errors.Is(err, errCut)
}
