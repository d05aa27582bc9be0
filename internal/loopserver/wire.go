package loopserver

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/weights"
)

// greeting is the first line that the server writes. Its number is raised when a message changes.
const greeting = "curbench loop 2"

// A message is a line, "KIND SIZE JSON", and then SIZE bytes: numbers in the machine's order, or a state.
type message struct {
	kind   string
	fields []byte
	// payload is aligned for floats, and has size bytes.
	payload []float32
	size    int
}

// wire carries messages both ways.
type wire struct {
	in  *bufio.Reader
	out *bufio.Writer
}

func (w wire) read() (m message, err error) {
	line, err := w.in.ReadBytes('\n')
	if err != nil {
		return m, err
	}
	if m, err = parse(line); err != nil {
		return m, err
	}
	m.payload = make([]float32, (m.size+3)/4)
	_, err = io.ReadFull(w.in, m.bytes())
	return m, err
}

func parse(line []byte) (m message, err error) {
	const mostBytes = 1 << 36
	kind, rest, _ := bytes.Cut(line, []byte(" "))
	size, fields, _ := bytes.Cut(rest, []byte(" "))
	m = message{kind: string(kind), fields: fields}
	m.size, err = strconv.Atoi(string(size))
	if err != nil || m.size < 0 || int64(m.size) > mostBytes {
		return m, usage.Errorf("this command is for the Python package, which did not write %.40q", line)
	}
	return m, nil
}

func (w wire) write(kind string, fields any, payload []byte) error {
	text, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(w.out, "%s %d %s\n", kind, len(payload), text) // Flush reports a failed write
	_, _ = w.out.Write(payload)
	return w.out.Flush()
}

func (m message) bytes() []byte { return weights.Bytes(m.payload)[:m.size] }

// decode blames the caller for a value of the wrong type.
func (m message) decode(fields any) error {
	err := json.Unmarshal(m.fields, fields)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		wanted := map[reflect.Kind]string{reflect.String: "a string", reflect.Float64: "a number"}
		name := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]
		return usage.Errorf("%s: expected %s, and got a %s",
			name, cmp.Or(wanted[wrong.Type.Kind()], "a whole number"), wrong.Value)
	}
	return err
}

// rows cuts the values of a matrix from the start of the payload. It returns nil for one without any.
func (m *message) rows(shape [2]int) ([][]float32, error) {
	height, width := shape[0], shape[1]
	if height <= 0 || width <= 0 {
		return nil, nil
	}
	if height > len(m.payload)/width {
		return nil, fmt.Errorf("the message lacks the values of a %d × %d matrix", height, width)
	}
	values := m.payload[:height*width]
	m.payload = m.payload[len(values):]
	return slices.Collect(slices.Chunk(values, width)), nil
}
