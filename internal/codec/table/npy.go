package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// array is the content of one of NumPy's .npy files, seen as a matrix.
type array struct {
	rows, width int
	isMatrix    bool // it has two dimensions
	byColumn    bool // Fortran's order
	order       binary.ByteOrder
	kind        byte // NumPy's letter for the type
	size        int  // of an item, in bytes
	items       []byte
}

var (
	npyHeader = regexp.MustCompile(
		`^\{'descr': '([<>|])(\w)(\d{0,6})[^']*', 'fortran_order': (True|False), 'shape': \(([\d, ]*)\)`)
	npyTypes = regexp.MustCompile(`^(f[248]|[iu][1248]|b1|[US][1-9]\d*)$`)

	errNotArray = errors.New("is cut short, damaged or no plain array")
)

// parseArray returns an error that ends a sentence about the array.
func parseArray(file []byte) (*array, error) {
	header, items, ok := splitArray(file)
	match := npyHeader.FindStringSubmatch(header)
	if !ok || match == nil {
		return nil, errNotArray
	}
	switch name := match[2] + match[3]; {
	case match[2] == "O":
		return nil, errors.New("holds Python objects; save it with .astype(str) or .astype(float)")
	case !npyTypes.MatchString(name):
		return nil, fmt.Errorf("has the type %s, and not one of real numbers, truth values or texts", name)
	}
	a := &array{width: 1, byColumn: match[4] == "True", order: binary.LittleEndian, kind: match[2][0], items: items}
	if match[1] == ">" {
		a.order = binary.BigEndian
	}
	a.size, _ = strconv.Atoi(match[3])
	if a.kind == 'U' {
		a.size *= 4
	}

	shape := strings.Fields(strings.ReplaceAll(match[5], ",", " "))
	if len(shape) != 1 && len(shape) != 2 {
		return nil, fmt.Errorf("has the shape (%s); give it a row for each example, as with .reshape(len(y), -1)",
			match[5])
	}
	a.rows, _ = strconv.Atoi(shape[0]) // too large a number fails the test below
	if len(shape) == 2 {
		a.width, _ = strconv.Atoi(shape[1])
	}
	a.isMatrix = len(shape) == 2
	if a.width == 0 || float64(a.rows)*float64(a.width)*float64(a.size) != float64(len(items)) {
		return nil, errNotArray
	}
	return a, nil
}

// splitArray reads the magic word, the version, and the header's length, which has 2 bytes in version 1
// and 4 in the later ones.
func splitArray(file []byte) (header string, items []byte, ok bool) {
	rest, ok := bytes.CutPrefix(file, []byte("\x93NUMPY"))
	if !ok || len(rest) < 6 {
		return "", nil, false
	}
	length, start := int64(binary.LittleEndian.Uint16(rest[2:])), 4
	if rest[0] > 1 {
		length, start = int64(binary.LittleEndian.Uint32(rest[2:])), 6
	}
	rest = rest[start:]
	if length > int64(len(rest)) {
		return "", nil, false
	}
	return string(rest[:length]), rest[length:], true
}

func (a *array) isList() bool { return a.width > 1 }

// cell returns a row's text.
func (a *array) cell(row int) string {
	if a.isList() {
		return listText(a.width, func(column int) string { return a.item(row, column) })
	}
	return a.item(row, 0)
}

func (a *array) bytesOf(row, column int) []byte {
	at := row*a.width + column
	if a.byColumn {
		at = column*a.rows + row
	}
	return a.items[at*a.size:][:a.size]
}

// item returns "" for NaN.
func (a *array) item(row, column int) string {
	b := a.bytesOf(row, column)
	switch a.kind {
	case 'S':
		return strings.TrimRight(string(b), "\x00")
	case 'U':
		var text []rune
		for ; len(b) > 0; b = b[4:] {
			text = append(text, rune(a.order.Uint32(b)))
		}
		return strings.TrimRight(string(text), "\x00")
	case 'b':
		return strconv.FormatBool(b[0] != 0)
	case 'u':
		return strconv.FormatUint(a.bits(b), 10)
	case 'i':
		unused := 64 - 8*a.size
		return strconv.FormatInt(int64(a.bits(b))<<unused>>unused, 10)
	}
	return floatText(a.bits(b), a.size)
}

func (a *array) bits(b []byte) uint64 {
	switch len(b) {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(a.order.Uint16(b))
	case 4:
		return uint64(a.order.Uint32(b))
	}
	return a.order.Uint64(b)
}

func floatText(bits uint64, size int) string {
	value := math.Float64frombits(bits)
	switch size {
	case 2:
		return halfText(uint16(bits))
	case 4:
		value = float64(math.Float32frombits(uint32(bits)))
	}
	if math.IsNaN(value) {
		return ""
	}
	return strconv.FormatFloat(value, 'f', -1, 8*size)
}
