package table

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Added is the columns that a table is written back with. A row without an example gets empty cells, or
// nulls. A name that the table has already gets Prefix.
type Added struct {
	Prefix string
	// Names and Cells are for CSV and TSV. The cells are written as they are.
	Names []string
	Cells func(example int) []string
	// Keys and Values are for JSON.
	Keys   []string
	Values func(example int) []any
}

// Write writes the table in its own format, but Parquet and workbooks as CSV. The text is UTF-8, with a byte-order mark
// if a CSV or TSV file had one or the table was a workbook, since Excel needs it.
func (o *Origin) Write(w io.Writer, added Added) error {
	f := o.first.leading()
	switch source := f.source.(type) {
	case *jsonRows:
		return o.writeJSON(w, added, f.isArray())
	case *separated:
		d := dialect{f.Separator, source.quoted == nil, f.marked != nil}
		// A single column has shown no separator, and spaces cannot mark an empty cell.
		if len(f.names) == 1 && !hasEnding(f.path, ".tsv", ".tab") || f.Separator == ' ' {
			d = dialect{separator: ',', marked: d.marked}
		}
		return o.writeSeparated(w, added, d)
	case *sheetRows:
		return o.writeSeparated(w, added, dialect{separator: ',', marked: true})
	}
	return o.WriteCSV(w, added)
}

// WriteCSV writes the table with commas.
func (o *Origin) WriteCSV(w io.Writer, added Added) error {
	return o.writeSeparated(w, added, dialect{separator: ','})
}

// WriteJSONLines writes an object for each row.
func (o *Origin) WriteJSONLines(w io.Writer, added Added) error { return o.writeJSON(w, added, false) }

type dialect struct {
	separator   rune
	plainQuotes bool
	marked      bool
}

func (o *Origin) writeSeparated(w io.Writer, added Added, d dialect) error {
	out := bufio.NewWriter(w)
	if d.marked {
		_, _ = out.WriteString("\ufeff") // Flush reports a failed write
	}
	quoted := csv.NewWriter(out) // it shares the buffer
	quoted.Comma = d.separator
	write := func(cells []string) { _ = quoted.Write(cells) }
	if d.plainQuotes {
		write = func(cells []string) { writePlain(out, cells) }
	}
	// The cells of CSV and TSV go back as they came. The others are new to a spreadsheet.
	_, wasSeparated := o.first.leading().source.(*separated)
	protect := Cell
	if wasSeparated {
		protect = func(text string) string { return text }
	}

	var line []string
	columns := map[string]int{}
	for column, name := range o.names {
		columns[name] = column
		line = append(line, protect(name))
	}
	line = append(line, o.free(added.Names, added.Prefix)...)
	write(line)
	err := o.Each(func(row []Field, example int) error {
		clear(line)
		for column, cell := range row {
			if o.first.names == nil {
				column = columns[cell.Name]
			}
			line[column] = protect(cell.Text)
		}
		if example >= 0 {
			copy(line[len(o.names):], added.Cells(example))
		}
		write(line)
		return nil
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

var breaksToSpaces = strings.NewReplacer("\t", " ", "\n", " ", "\r", " ")

// writePlain writes a row of the kind of TSV that has no quoting.
func writePlain(out *bufio.Writer, cells []string) {
	for i, cell := range cells {
		if i > 0 {
			_ = out.WriteByte('\t')
		}
		_, _ = breaksToSpaces.WriteString(out, cell) // a class's name may have them
	}
	_ = out.WriteByte('\n')
}

func (o *Origin) writeJSON(w io.Writer, added Added, array bool) error {
	ownKeys := distinct(o.first.names)
	addedKeys := o.free(added.Keys, added.Prefix)
	return o.writeObjects(w, array, func(row []Field, example int) (_ []Field, kept bool) {
		for column, key := range ownKeys {
			row[column].Name = key
		}
		values := make([]any, len(addedKeys))
		if example >= 0 {
			values = added.Values(example)
		}
		for i, key := range addedKeys {
			row = append(row, Field{Name: key, json: marshal(values[i])})
		}
		return row, true
	})
}

// writeObjects writes an object a line, with the keys in their order, for each row that edit keeps.
func (o *Origin) writeObjects(w io.Writer, array bool, edit func([]Field, int) ([]Field, bool)) error {
	out := bufio.NewWriter(w)
	before, between, after := "", "\n", "\n"
	if array {
		before, between, after = "[\n", ",\n", "\n]\n"
	}
	err := o.Each(func(row []Field, example int) error {
		row, kept := edit(row, example)
		if !kept {
			return nil
		}
		var members []string
		for _, cell := range row {
			if cell.json == nil {
				cell.json = marshal(cell.Text)
			}
			members = append(members, string(marshal(cell.Name))+":"+string(cell.json))
		}
		_, _ = out.WriteString(before + "{" + strings.Join(members, ",") + "}") // Flush reports a failed write
		before = between
		return nil
	})
	if err != nil {
		return err
	}
	_, _ = out.WriteString(after)
	return out.Flush()
}

// free puts a prefix before each name until the table has no column like it.
func (o *Origin) free(names []string, prefix string) []string {
	taken := map[string]bool{}
	for _, name := range o.names {
		taken[Fold(name)] = true
	}
	names = slices.Clone(names)
	for i := range names {
		for taken[Fold(names[i])] {
			names[i] = prefix + names[i]
		}
	}
	return names
}

// distinct makes keys of a header: a column without a name gets its number, and so does a repeated name.
func distinct(names []string) (keys []string) {
	taken := map[string]bool{}
	for column, name := range names {
		number := strconv.Itoa(column + 1)
		key := cmp.Or(name, number)
		for taken[key] {
			key += "_" + number
		}
		taken[key] = true
		keys = append(keys, key)
	}
	return keys
}

// marshal leaves <, > and & as they are. What JSON cannot hold, such as NaN, gives null.
func marshal(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return json.RawMessage("null")
	}
	return bytes.TrimSpace(text.Bytes())
}
