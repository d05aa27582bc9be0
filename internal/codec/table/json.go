package table

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// jsonRows reads a row from each object: one on each line, or the items of an array.
type jsonRows struct {
	*text
	file   *File
	stream *jsonStream // nil for JSON Lines
	lines  int
	fields map[string]int // the place of each column that is asked for
	quoted []bool         // by column, whether it has held a string
}

// spread matches the start of an array, or of an object that takes several lines.
var spread = regexp.MustCompile(`^\s*(\[|\{[ \t\r]*\n)`)

func (f *File) jsonRows() (*jsonRows, error) {
	j := &jsonRows{text: f.text(), file: f}
	start, err := f.start(j.text)
	if err != nil {
		return nil, err
	}
	if match := spread.FindStringSubmatch(start); match != nil {
		j.stream = newJSONStream(j.text, match[1] == "[")
	}
	return j, nil
}

// openJSON takes the keys of the first object for the columns. Writers may leave out the key of a missing
// value, so if the first test refuses them, it tries them with those of the next objects.
func (f *File) openJSON(tests []HeaderTest) error {
	const sample = 1000
	j, err := f.jsonRows()
	if err != nil {
		return err
	}
	_, object, line, err := j.decode()
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is empty", f.path)
	} else if err != nil {
		return fmt.Errorf("%s: %w", f.Where(line), err)
	}
	firstKeys := slices.Sorted(maps.Keys(object))
	f.Header = folded(firstKeys)
	f.clashes = clashesAmong(firstKeys)

	if len(tests) > 0 && (f.options.AllKeys || !tests[0](f.Header)) {
		keys := map[string]bool{}
		for count := 0; count < sample && err == nil; count++ {
			for key := range object {
				keys[f.clashes.fold(key)] = true
			}
			_, object, _, err = j.decode() // Each reports an error
		}
		if all := slices.Sorted(maps.Keys(keys)); f.options.AllKeys || tests[0](all) {
			f.Header = all
		}
	}
	f.source, err = f.jsonRows()
	return err
}

// value returns the text of the next row.
func (j *jsonRows) value() (value []byte, line int, err error) {
	if j.stream != nil {
		j.inRow = 0
		return j.stream.next()
	}
	var content string
	for strings.TrimSpace(content) == "" && err == nil {
		j.lines++
		content, err = j.line()
	}
	if err == nil && (strings.Contains(content, "NaN") || strings.Contains(content, "Infinity")) {
		value, err = io.ReadAll(&finite{from: bufio.NewReader(strings.NewReader(content))})
		return value, j.lines, err
	}
	return []byte(content), j.lines, err
}

// decode returns the next row, as text and by its keys.
func (j *jsonRows) decode() (value []byte, object map[string]json.RawMessage, line int, err error) {
	value, line, err = j.value()
	if err == nil {
		err = j.file.checkText(string(value))
	}
	if err != nil {
		return nil, nil, line, err
	}
	err = json.Unmarshal(value, &object)
	if _, invalid := errors.AsType[*json.SyntaxError](err); invalid {
		err = fmt.Errorf("the line is not one JSON object, as each is in JSON Lines (%w): it starts %.40q", err, value)
	} else if err != nil {
		err = fmt.Errorf("the row is not a JSON object with its columns' names: it starts %.40q", value)
	}
	return value, object, line, err
}

func (j *jsonRows) next(columns []int, fields []string) (line int, err error) {
	_, object, line, err := j.decode()
	if err != nil {
		return line, err
	}
	if j.fields == nil {
		j.fields = map[string]int{}
		j.quoted = make([]bool, len(j.file.Header))
		for i, column := range columns {
			j.fields[j.file.Header[column]] = i
		}
	}
	for key, value := range object {
		key = j.file.clashes.fold(key)
		i, wanted := j.fields[key]
		switch {
		case !wanted || value[0] == 'n':
		case fields[i] != "":
			return line, fmt.Errorf("two keys are spelled like %q", key)
		case value[0] == '[':
			if err := j.file.takeList(i, columns[i]); err != nil {
				return line, err
			}
			fields[i] = string(value)
		case value[0] == '{' && j.file.SkipsObjects:
		case value[0] == '{':
			return line, fmt.Errorf(`%q holds an object, not one value; save an object for each row, `+
				`as pandas does with orient="records"`, key)
		default:
			fields[i] = plainText(value)
			j.quoted[columns[i]] = j.quoted[columns[i]] || value[0] == '"' && fields[i] != ""
		}
	}
	return line, nil
}

func (j *jsonRows) whole() (row []Field, line int, err error) {
	value, object, line, err := j.decode()
	if err != nil || object == nil {
		return nil, line, err
	}
	// A map has lost the order of the keys. The text is valid, so nothing here fails.
	decoder := json.NewDecoder(bytes.NewReader(value))
	_, _ = decoder.Token()
	for decoder.More() {
		key, _ := decoder.Token()
		var raw json.RawMessage
		_ = decoder.Decode(&raw)
		var compact bytes.Buffer
		_ = json.Compact(&compact, raw)
		row = append(row, jsonField(fmt.Sprint(key), compact.Bytes()))
	}
	return row, line, nil
}

func jsonField(name string, value json.RawMessage) Field {
	return Field{Name: name, Text: plainText(value), json: value}
}

// plainText returns a valid value as a cell holds it.
func plainText(value json.RawMessage) (text string) {
	if value[0] != '"' && value[0] != 'n' {
		return string(value)
	}
	_ = json.Unmarshal(value, &text)
	return text
}

// isArray reports whether the file is one array of JSON.
func (f *File) isArray() bool {
	j, ok := f.leading().source.(*jsonRows)
	return ok && j.stream != nil && j.stream.array
}
