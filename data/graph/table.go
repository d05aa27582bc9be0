package graph

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/reader/archive"
)

// eachLine gives the fields of each line that has some, in a slice that it reuses.
func eachLine(files *archive.Files, name string, each func(fields []string) error) error {
	var fields []string
	separates := func(c rune) bool { return c == ',' || c == ' ' || c == '\t' || c == ';' || c == '"' }
	return files.Lines(name, func(line string) error {
		fields = fields[:0]
		for field := range strings.FieldsFuncSeq(line, separates) {
			fields = append(fields, field)
		}
		if len(fields) == 0 {
			return nil
		}
		return each(fields)
	})
}

// eachRow reads a file without a header in which each line has width whole numbers. A width of 0
// stands for that of the first line.
func eachRow(files *archive.Files, name string, width int, each func(row []int32) error) error {
	row := make([]int32, 0, width)
	return eachLine(files, name, func(fields []string) error {
		row = row[:0]
		for _, field := range fields {
			value, ok := wholeNumber(field)
			if !ok {
				return fmt.Errorf("%.40q is not a whole number", field)
			}
			row = append(row, value)
		}
		if width == 0 {
			width = len(row)
		}
		if len(row) != width {
			return fmt.Errorf("the line has %d numbers, not %d", len(row), width)
		}
		return each(row)
	})
}

// wholeNumber also takes 3.0 and 3.000e+00, as NumPy writes them.
func wholeNumber(field string) (int32, bool) {
	if value, err := strconv.ParseInt(field, 10, 32); err == nil {
		return int32(value), true
	}
	value, err := strconv.ParseFloat(field, 64)
	return int32(value), err == nil && value == math.Trunc(value) && math.Abs(value) <= math.MaxInt32
}

// readColumn reads a file of one number a line.
func readColumn(files *archive.Files, name string) (values []int32, err error) {
	err = eachRow(files, name, 1, func(row []int32) error {
		values = append(values, row[0])
		return nil
	})
	return values, err
}

// table is count rows of width numbers.
type table struct {
	values       []int32
	count, width int
}

func (t table) row(i int) []int32 { return t.values[i*t.width:][:t.width] }

// readTable leaves out so many columns on the left.
func readTable(files *archive.Files, name string, skipped int) (t table, err error) {
	err = eachRow(files, name, 0, func(row []int32) error {
		if len(row) <= skipped {
			return fmt.Errorf("the line needs more than %d numbers", skipped)
		}
		t.values = append(t.values, row[skipped:]...)
		t.width = len(row) - skipped
		t.count++
		return nil
	})
	return t, err
}

func mismatch(files *archive.Files, name string, got, want int, what string) error {
	return fmt.Errorf("%s has %d rows, but there are %d %s", files.Where(name), got, want, what)
}
