package table

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// jsonStream reads the items of an array one at a time, or values that follow each other.
type jsonStream struct {
	decoder *json.Decoder
	input   *finite
	array   bool
	opened  bool
}

func newJSONStream(t *text, array bool) *jsonStream {
	input := &finite{from: t.Reader}
	return &jsonStream{decoder: json.NewDecoder(input), input: input, array: array}
}

// next returns a value, and the line that it starts on.
func (s *jsonStream) next() (value json.RawMessage, line int, err error) {
	if s.array && !s.opened {
		_, _ = s.decoder.Token() // the bracket has been seen
		s.opened = true
	}
	if s.array && !s.decoder.More() {
		return nil, s.lineAhead(), s.finish()
	}
	err = s.decoder.Decode(&value)
	switch {
	case err == nil:
		return value, s.input.lineAt(s.decoder.InputOffset() - int64(len(value))), nil
	case !s.array && errors.Is(err, io.EOF):
		return nil, 0, io.EOF
	}
	return nil, s.lineAhead(), invalidJSON(err)
}

// finish returns io.EOF if the array is closed, and nothing follows it.
func (s *jsonStream) finish() error {
	if _, err := s.decoder.Token(); err != nil {
		return invalidJSON(err)
	}
	if _, err := s.decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more follows the array; a file holds one array of objects, or an object on each line")
	}
	return io.EOF
}

// lineAhead returns the line of what the decoder has yet to take.
func (s *jsonStream) lineAhead() int {
	rest, _ := io.ReadAll(s.decoder.Buffered())
	spaces := len(rest) - len(bytes.TrimLeft(rest, " \t\r\n"))
	return s.input.lineAt(s.decoder.InputOffset() + int64(spaces))
}

func invalidJSON(err error) error {
	switch {
	case errors.Is(err, errLongRow):
		return err
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is cut short")
	}
	return fmt.Errorf("what starts here is not valid JSON: %w", err)
}

// finite gives null for the NaN and Infinity that Python writes, which JSON does not have. It also keeps
// track of the lines.
type finite struct {
	from             *bufio.Reader
	pending          string
	inString, escape bool

	given  int64
	breaks []int64 // where the lines end that lineAt has not passed
	passed int
}

func (f *finite) Read(p []byte) (n int, err error) {
	for ; n < len(p); n++ {
		if p[n], err = f.readByte(); err != nil {
			return n, err
		}
		if p[n] == '\n' {
			f.breaks = append(f.breaks, f.given)
		}
		f.given++
	}
	return n, nil
}

func (f *finite) readByte() (c byte, err error) {
	if f.pending != "" {
		c, f.pending = f.pending[0], f.pending[1:]
		return c, nil
	}
	c, err = f.from.ReadByte()
	switch {
	case f.escape:
		f.escape = false
	case c == '"':
		f.inString = !f.inString
	case f.inString:
		f.escape = c == '\\'
	case c == 'N' && f.skip("aN"), c == 'I' && f.skip("nfinity"), c == '-' && f.skip("Infinity"):
		c, f.pending = 'n', "ull"
	}
	return c, err
}

// skip passes over some text, if that comes next.
func (f *finite) skip(text string) bool {
	if next, _ := f.from.Peek(len(text)); string(next) != text {
		return false
	}
	_, _ = f.from.Discard(len(text))
	return true
}

// lineAt takes offsets that do not decrease.
func (f *finite) lineAt(offset int64) int {
	for len(f.breaks) > 0 && f.breaks[0] < offset {
		f.breaks = f.breaks[1:]
		f.passed++
	}
	return f.passed + 1
}
