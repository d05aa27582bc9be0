package table

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/curbench-go/curbench/internal/codec/relabel"
)

// correct keeps the schema and the metadata, in which Hugging Face names the classes.
func (p *parquetRows) correct(w io.Writer, column int, changes relabel.Changes) (err error) {
	defer func() {
		if failure := recover(); failure != nil { // the library panics over what it cannot read or write
			err = fmt.Errorf("%s: %v", p.of.path, failure)
		}
	}()
	values := map[string]parquet.Value{}
	for _, label := range changes {
		if label != relabel.Drop {
			if values[label], err = parquetValue(label, p.leaves[column]); err != nil {
				return fmt.Errorf("%s: the column %q cannot hold the label %.40q", p.of.path, p.of.names[column], label)
			}
		}
	}

	schema, err := p.schemaKeepingCategories()
	if err != nil {
		return fmt.Errorf("%s: %w", p.of.path, err)
	}
	const rowsInGroup = 1 << 16
	out := parquet.NewWriter(w, schema, parquet.MaxRowsPerRowGroup(rowsInGroup))
	for _, entry := range p.Metadata().KeyValueMetadata {
		out.SetKeyValueMetadata(entry.Key, entry.Value)
	}
	in := parquet.NewReader(p.File)
	defer in.Close()
	rows := make([]parquet.Row, 1)
	for number := 0; ; number++ {
		n, err := in.ReadRows(rows)
		if n == 0 && errors.Is(err, io.EOF) {
			return out.Close()
		} else if n == 0 {
			return fmt.Errorf("%s: %w", p.of.Where(number+1), err)
		}
		label, changed := changes[number]
		if changed && label == relabel.Drop {
			continue
		}
		for i, old := range rows[0] {
			if changed && old.Column() == p.leaves[column].ColumnIndex {
				rows[0][i] = values[label].Level(old.RepetitionLevel(), old.DefinitionLevel(), old.Column())
			}
		}
		if _, err := out.WriteRows(rows); err != nil {
			return err
		}
	}
}

// parquetValue is the reverse of valueText, for the types that labels have.
func parquetValue(label string, column parquet.LeafColumn) (value parquet.Value, err error) {
	number, err := strconv.ParseFloat(label, 64)
	switch column.Node.Type().Kind() {
	case parquet.Boolean:
		truth, err := strconv.ParseBool(label)
		return parquet.BooleanValue(truth), err
	case parquet.ByteArray:
		return parquet.ByteArrayValue([]byte(label)), nil
	case parquet.Float:
		return parquet.FloatValue(float32(number)), err
	case parquet.Double:
		return parquet.DoubleValue(number), err
	case parquet.Int32:
		value = parquet.Int32Value(int32(number))
	case parquet.Int64:
		whole, _ := strconv.ParseInt(label, 10, 64) // a float64 would round a large one
		value = parquet.Int64Value(whole)
	}
	if valueText(value, column) != label {
		return value, errors.ErrUnsupported
	}
	return value, nil
}
