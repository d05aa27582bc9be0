package tabular

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/declare/limit"
)

// cells is a column as it was read. The first cell with a value settles whether it is one of lists,
// which are parsed at once. Other cells stay text, in no more room than they take in a CSV file.
type cells struct {
	name    string
	input   int // its place among the inputs
	rows    int
	settled bool

	text []byte // each cell's length, and then the cell

	width   int // of the lists, or 0
	numbers []float32
}

var missing = float32(math.NaN())

func (c *cells) add(cell string, separated bool) error {
	if !c.settled && !isNoList(cell) {
		c.settled = true
		// In CSV, "[0, 10]" is more likely a range.
		items, err := appendList(nil, cell)
		if errors.Is(err, errCut) || endsEarly(cell) {
			return fmt.Errorf("%.40q cannot be read: %w", c.name, errCut)
		}
		if err == nil && len(items) > 1 && (len(items) > 2 || !separated) {
			if len(items) > limit.Inputs {
				return fmt.Errorf("%.40q has %d numbers, and the limit is %d", c.name, len(items), limit.Inputs)
			}
			c.width = len(items)
			c.text = nil
			c.numbers = slices.Repeat([]float32{missing}, c.rows*c.width)
		}
	}
	c.rows++
	if c.width > 0 {
		return c.addList(cell)
	}
	c.text = binary.AppendUvarint(c.text, uint64(len(cell)))
	c.text = append(c.text, cell...)
	return nil
}

func isNoList(cell string) bool { return cell == "[]" || cell == "{}" || labeltext.NoNumber(cell) }

func (c *cells) addList(cell string) error {
	if isNoList(cell) {
		c.numbers = append(c.numbers, slices.Repeat([]float32{missing}, c.width)...)
		return nil
	}
	numbers, err := appendList(c.numbers, cell)
	if errors.Is(err, errCut) {
		return fmt.Errorf("%.40q cannot be read: %w", c.name, err)
	} else if err != nil {
		return fmt.Errorf("%.40q holds %.40q, and not a list of %d numbers", c.name, cell, c.width)
	}
	if items := len(numbers) - len(c.numbers); items != c.width {
		return fmt.Errorf("the list in %.40q has the length %d, and not %d", c.name, items, c.width)
	}
	c.numbers = numbers
	return nil
}

// all gives each row's text.
func (c *cells) all() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		text := string(c.text)
		for row, at := 0, 0; at < len(text); row++ {
			length, size := binary.Uvarint(c.text[at:])
			at += size + int(length)
			if !yield(row, text[at-int(length):at]) {
				return
			}
		}
	}
}

// first returns up to n of the cells that have a value.
func (c *cells) first(n int) (texts []string) {
	for _, cell := range c.all() {
		if len(texts) == n {
			break
		}
		if !labeltext.NoCategory(cell) {
			texts = append(texts, cell)
		}
	}
	return texts
}
