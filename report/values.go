package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"reflect"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
)

func (r *Report) writeJSON(w io.Writer) error {
	return store.EncodeJSON(w, struct {
		Format   int      `json:"format"`
		Answer   string   `json:"answer"`
		Runs     int      `json:"runs"`
		Tables   []*Table `json:"tables"`
		Tuned    []*Table `json:"tuned"`
		Boards   []*Board `json:"leaderboards"`
		Warnings []string `json:"warnings"`
	}{
		Format:   1,
		Answer:   r.answer(),
		Runs:     r.runs,
		Tables:   r.tables,
		Tuned:    append([]*Table{}, r.tuned()...),
		Boards:   append([]*Board{}, r.boards...),
		Warnings: append([]string{}, r.warnings...),
	})
}

// writeCSV writes a line for each row of each table, with the JSON's plain values.
func (r *Report) writeCSV(w io.Writer) error {
	var lines [][]string
	for _, t := range r.tables {
		for _, row := range t.Rows {
			names, cells := fields(t)
			moreNames, moreCells := fields(row)
			if lines == nil {
				lines = append(lines, append(names, moreNames...))
			}
			lines = append(lines, append(cells, moreCells...))
		}
	}
	return csv.NewWriter(w).WriteAll(lines)
}

func fields(pointer any) (names, cells []string) {
	for field, value := range reflect.ValueOf(pointer).Elem().Fields() {
		if !field.IsExported() || field.Tag.Get("json") == "-" || value.Kind() == reflect.Slice || value.Kind() == reflect.Map {
			continue
		}
		cell := table.Cell(fmt.Sprint(value))
		if number, ok := value.Interface().(metric.Value); ok {
			cell = show("%.10g", number)
		}
		names, cells = append(names, field.Tag.Get("json")), append(cells, cell)
	}
	return names, cells
}
