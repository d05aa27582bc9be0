package table

import (
	"fmt"
	"io"

	"github.com/curbench-go/curbench/internal/message/usage"
)

// Memory is a table that lies in no file. An empty cell is a missing value, and a list is written as in JSON.
type Memory struct {
	Columns []string
	Rows    [][]string
}

// memoryRows counts its places from 0, as the caller's slice does.
type memoryRows struct {
	*Memory
	row int // the next
}

func (f *File) openMemory() error {
	if f.options.NoHeader || f.options.Encoding != "" {
		return usage.Errorf("--no-header and --encoding are for files, and %s are in memory", f.path)
	}
	f.names = f.options.Memory.Columns
	f.Header = folded(f.names)
	f.source = &memoryRows{Memory: f.options.Memory}
	f.unit = "row"
	return nil
}

func (m *memoryRows) take() (cells []string, place int, err error) {
	if m.row == len(m.Rows) {
		return nil, m.row, io.EOF
	}
	cells, place = m.Rows[m.row], m.row
	m.row++
	if len(cells) != len(m.Columns) {
		return nil, place, fmt.Errorf("it has %d cells, and there are %d columns", len(cells), len(m.Columns))
	}
	return cells, place, nil
}

func (m *memoryRows) next(columns []int, fields []string) (place int, err error) {
	cells, place, err := m.take()
	if err != nil {
		return place, err
	}
	for i, column := range columns {
		fields[i] = cells[column]
	}
	return place, nil
}

func (m *memoryRows) whole() (row []Field, place int, err error) {
	cells, place, err := m.take()
	for i, cell := range cells {
		row = append(row, Field{Name: m.Columns[i], Text: cell})
	}
	return row, place, err
}

func (m *memoryRows) share() float64 { return float64(m.row) / float64(len(m.Rows)) }
