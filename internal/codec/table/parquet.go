package table

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/curbench-go/curbench/internal/declare/limit"
)

// parquetRows reads only the columns that are asked for.
type parquetRows struct {
	*parquet.File
	of     *File
	leaves []parquet.LeafColumn

	group    int   // the next
	left     int64 // rows in the current one
	readers  []*columnReader
	rows     int
	unpacked float64 // a dictionary can repeat a long text any number of times
}

// damaged turns the library's panics, and its errors, into one message.
func damaged(err *error) {
	if failure := recover(); failure != nil {
		*err = fmt.Errorf("%v", failure)
	}
	if *err != nil && !errors.Is(*err, errLongRow) {
		//nolint:errorlint // an io.EOF here is no end
		*err = fmt.Errorf("the file is cut short, damaged or not Parquet (%v)", *err)
	}
}

func (f *File) openParquet() error {
	p := &parquetRows{of: f}
	if err := p.open(); err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	f.Header = folded(f.names)
	f.source = p
	f.unit = "row"
	return nil
}

func (p *parquetRows) open() (err error) {
	defer damaged(&err)
	f := p.of
	p.File, err = parquet.OpenFile(f.file, f.size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	for _, path := range p.Schema().Columns() {
		leaf, ok := p.Schema().Lookup(path...)
		if !ok {
			return fmt.Errorf("it lacks its column %q", path)
		}
		p.leaves = append(p.leaves, leaf)
		f.names = append(f.names, listLevels.Replace(strings.Join(path, ".")))
	}
	return nil
}

// listLevels drops the two levels that a list's items lie below its name.
var listLevels = strings.NewReplacer(".list.element", "", ".list.item", "")

// classLabel returns the names that Hugging Face gives the numbers in a column of the type ClassLabel, or nil.
func (p *parquetRows) classLabel(column int) []string {
	var metadata struct {
		Info struct{ Features map[string]json.RawMessage }
	}
	var feature struct {
		Type  string `json:"_type"`
		Names []string
	}
	text, _ := p.Lookup("huggingface")
	if json.Unmarshal([]byte(text), &metadata) != nil ||
		json.Unmarshal(metadata.Info.Features[p.of.names[column]], &feature) != nil ||
		feature.Type != "ClassLabel" || len(feature.Names) == 0 {
		return nil
	}
	return feature.Names
}

func (p *parquetRows) share() float64 { return float64(p.rows) / float64(p.NumRows()) }

func (p *parquetRows) next(columns []int, fields []string) (place int, err error) {
	for i, column := range columns {
		switch depth := p.leaves[column].MaxRepetitionLevel; {
		case depth > 1:
			return 1, fmt.Errorf("the column %q holds lists of lists", p.of.Header[column])
		case depth == 1:
			if err := p.of.takeList(i, column); err != nil {
				return 1, err
			}
		}
	}
	return p.row(columns, func(i int, values []parquet.Value) (size int) {
		if leaf := p.leaves[columns[i]]; leaf.MaxRepetitionLevel > 0 {
			fields[i] = listText(len(values), func(item int) string { return valueText(values[item], leaf) })
		} else {
			fields[i] = valueText(values[0], leaf)
		}
		return len(fields[i])
	})
}

func (p *parquetRows) whole() (row []Field, place int, err error) {
	columns := make([]int, len(p.leaves))
	for i, leaf := range p.leaves {
		if leaf.MaxRepetitionLevel > 1 {
			return nil, 1, fmt.Errorf("the column %q holds lists of lists, which cannot be written back; "+
				"leave it out of the file", p.of.names[i])
		}
		columns[i] = i
	}
	place, err = p.row(columns, func(i int, values []parquet.Value) (size int) {
		value := cellJSON(values, p.leaves[i])
		row = append(row, jsonField(p.of.names[i], value))
		return len(value)
	})
	return row, place, err
}

// row gives the values of each column in the next row to take, which returns the bytes that they make.
func (p *parquetRows) row(columns []int, take func(i int, values []parquet.Value) (size int)) (int, error) {
	p.rows++
	if p.rows == 1 {
		if err := p.checkSize(columns); err != nil {
			return p.rows, err
		}
	}
	more, err := p.read(columns, take)
	if err == nil && !more {
		err = io.EOF
	}
	return p.rows, cmp.Or(err, limit.CheckUnpacked("it", p.of.size, p.unpacked))
}

// checkSize goes by what the file says of itself, with a few bytes for a row however well it is packed.
func (p *parquetRows) checkSize(columns []int) error {
	const rowBytes = 32
	size := 0.0
	for _, group := range p.Metadata().RowGroups {
		size += rowBytes * math.Abs(float64(group.NumRows))
		for i, chunk := range group.Columns {
			if slices.Contains(columns, i) {
				size += math.Abs(float64(chunk.MetaData.TotalUncompressedSize))
			}
		}
	}
	return limit.CheckUnpacked("it", p.of.size, size)
}

func (p *parquetRows) read(columns []int, take func(int, []parquet.Value) int) (more bool, err error) {
	defer damaged(&err)
	for ; p.left <= 0; p.group++ {
		for _, reader := range p.readers {
			_ = reader.Close()
		}
		p.readers = nil
		if p.group == len(p.RowGroups()) {
			return false, nil
		}
		group := p.RowGroups()[p.group]
		for _, column := range columns {
			p.readers = append(p.readers, &columnReader{
				ColumnChunkValueReader: parquet.NewColumnChunkValueReader(group.ColumnChunks()[column]),
				lists:                  p.leaves[column].MaxRepetitionLevel > 0,
			})
		}
		p.left = group.NumRows()
	}
	for i, reader := range p.readers {
		values, err := reader.cell()
		if err != nil {
			return false, err
		}
		size := take(i, values)
		if size > limit.RowBytes {
			return false, errLongRow
		}
		p.unpacked += float64(size)
	}
	p.left--
	return true, nil
}

// columnReader gives one column's values, row by row.
type columnReader struct {
	parquet.ColumnChunkValueReader
	lists bool

	value [1]parquet.Value
	ahead []parquet.Value // the start of the next list, which shows that the last has ended
}

func (c *columnReader) cell() ([]parquet.Value, error) {
	values := c.ahead
	c.ahead = nil
	for size := 0; size <= limit.RowBytes; size += 8 + len(c.value[0].Bytes()) {
		n, err := c.ReadValues(c.value[:])
		switch {
		case n == 0 && len(values) > 0 && errors.Is(err, io.EOF):
			return values, nil
		case n == 0:
			return nil, cmp.Or(err, io.ErrUnexpectedEOF)
		case !c.lists:
			return c.value[:], nil
		case len(values) > 0 && c.value[0].RepetitionLevel() == 0:
			c.ahead = append(c.ahead, c.value[0].Clone())
			return values, nil
		}
		values = append(values, c.value[0].Clone())
	}
	return nil, errLongRow
}
