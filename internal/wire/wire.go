// Package wire carries messages between this program and the Python package, over a pair of pipes.
package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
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

// Message is a line, "KIND SIZE JSON", and then SIZE bytes: numbers in the machine's order, or a state.
type Message struct {
	Kind   string
	Fields []byte
	// Payload is aligned for floats, and has size bytes.
	Payload []float32
	size    int
}

// Wire carries messages both ways.
type Wire struct {
	in  *bufio.Reader
	out *bufio.Writer
}

// New takes the two pipes.
func New(in io.Reader, out io.Writer) Wire {
	const pipeSize = 1 << 16
	return Wire{bufio.NewReaderSize(in, pipeSize), bufio.NewWriterSize(out, pipeSize)}
}

// Read waits for the next message.
func (w Wire) Read() (m Message, err error) {
	line, err := w.in.ReadBytes('\n')
	if err != nil {
		return m, err
	}
	if m, err = parse(line); err != nil {
		return m, err
	}
	m.Payload = make([]float32, (m.size+3)/4)
	_, err = io.ReadFull(w.in, m.Bytes())
	return m, err
}

func parse(line []byte) (m Message, err error) {
	const mostBytes = 1 << 36
	kind, rest, _ := bytes.Cut(line, []byte(" "))
	size, fields, _ := bytes.Cut(rest, []byte(" "))
	m = Message{Kind: string(kind), Fields: fields}
	m.size, err = strconv.Atoi(string(size))
	if err != nil || m.size < 0 || int64(m.size) > mostBytes {
		return m, usage.Errorf("this command is for the Python package, which did not write %.40q", line)
	}
	return m, nil
}

// Write sends a message, whose payload may come in parts.
func (w Wire) Write(kind string, fields any, payload ...[]byte) error {
	text, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	size := 0
	for _, part := range payload {
		size += len(part)
	}
	_, _ = fmt.Fprintf(w.out, "%s %d %s\n", kind, size, text) // Flush reports a failed write
	for _, part := range payload {
		_, _ = w.out.Write(part)
	}
	return w.out.Flush()
}

// Bytes returns the payload.
func (m Message) Bytes() []byte { return weights.Bytes(m.Payload)[:m.size] }

// Decode blames the caller for a value of the wrong type.
func (m Message) Decode(fields any) error {
	err := json.Unmarshal(m.Fields, fields)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		wanted := map[reflect.Kind]string{reflect.String: "a string", reflect.Float64: "a number"}
		name := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]
		return usage.Errorf("%s: expected %s, and got a %s",
			name, cmp.Or(wanted[wrong.Type.Kind()], "a whole number"), wrong.Value)
	}
	return err
}

// Rows cuts the values of a matrix from the start of the payload. It returns nil for one without any.
func (m *Message) Rows(shape [2]int) ([][]float32, error) {
	height, width := shape[0], shape[1]
	if height <= 0 || width <= 0 {
		return nil, nil
	}
	if height > len(m.Payload)/width {
		return nil, fmt.Errorf("the message lacks the values of a %d × %d matrix", height, width)
	}
	values := m.Payload[:height*width]
	m.Payload = m.Payload[len(values):]
	return slices.Collect(slices.Chunk(values, width)), nil
}

// IDs cuts n numbers of 64 bits from the start of the payload.
func (m *Message) IDs(n int) []int {
	ids := make([]int, n)
	for i := range ids {
		ids[i] = int(binary.NativeEndian.Uint64(weights.Bytes(m.Payload[2*i:])))
	}
	m.Payload = m.Payload[2*n:]
	return ids
}
