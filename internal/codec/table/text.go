package table

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/curbench-go/curbench/internal/declare/limit"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// ErrEncoding is wrapped by the error for a file of text that is not UTF-8, and was not said to be
// anything else.
var ErrEncoding = errors.New("the text is not UTF-8; save the file as UTF-8")

var errLongRow = fmt.Errorf("the row is longer than the limit of %d MiB", limit.RowBytes>>20)

var pythonNames = strings.NewReplacer("latin-", "latin", "-be", "be", "-le", "le")

// Encoding takes the names of the WHATWG, of IANA and of Python. The first list comes first, so latin-1 is
// windows-1252, which adds the euro sign and curly quotes. No name means UTF-8.
func Encoding(name string) (encoding.Encoding, error) {
	listed := strings.ReplaceAll(Fold(cmp.Or(name, "utf-8")), "_", "-")
	listed = pythonNames.Replace(listed)
	found, err := htmlindex.Get(listed)
	if err != nil {
		found, _ = ianaindex.IANA.Encoding(listed)
	}
	if found == nil || found == encoding.Replacement { // both list some names that they cannot decode
		return nil, usage.Errorf("unknown encoding %q; give a name such as utf-8, latin-1, windows-1251, "+
			"macintosh, shift_jis, gbk, big5, euc-kr or utf-16le", name)
	}
	return found, nil
}

// checkText refuses what could not be decoded.
func (f *File) checkText(decoded string) error {
	switch {
	case f.encoding != unicode.UTF8:
		// A decoder leaves U+FFFD for the bytes that it has no character for.
		if strings.ContainsRune(decoded, utf8.RuneError) {
			return f.wrongEncoding()
		}
	case !utf8.ValidString(decoded):
		return f.wrongEncoding()
	}
	return nil
}

func (f *File) wrongEncoding() error {
	switch {
	case f.encoding != unicode.UTF8:
		return fmt.Errorf("the text is not %s; give --encoding another name", f.options.Encoding)
	case hasEnding(f.path, parquetEndings...) || IsArrays(f.path):
		return errors.New("the value is not UTF-8 text")
	}
	return ErrEncoding
}

// text reads a file from its start as UTF-8, and fails within a row that is too long.
type text struct {
	*bufio.Reader
	raw   *io.SectionReader
	inRow int
}

// lookAhead is how far into a file its header is looked for, in bytes.
const lookAhead = 1 << 16

func (f *File) text() *text {
	var decoder transform.Transformer = f.encoding.NewDecoder()
	if f.encoding == unicode.UTF8 {
		decoder = transform.Nop // so that checkText sees the wrong bytes
	}
	t := &text{raw: io.NewSectionReader(f.file, 0, f.size)}
	decoded := transform.NewReader(f.unpacked(t.raw), unicode.BOMOverride(decoder))
	t.Reader = bufio.NewReaderSize(meter{decoded, t}, lookAhead)

	// Excel for the Mac ends lines with a carriage return alone.
	start, _ := t.Peek(lookAhead)
	if !bytes.Contains(start, []byte("\n")) && bytes.Contains(start, []byte("\r")) {
		t.Reader = bufio.NewReaderSize(newlines{t.Reader}, lookAhead)
	}
	return t
}

// mark returns the encoding that writes the file's byte-order mark again, or nil if it has none.
func (f *File) mark() encoding.Encoding {
	start := make([]byte, 3)
	_, _ = io.ReadFull(f.unpacked(io.NewSectionReader(f.file, 0, f.size)), start) // a shorter file has none
	switch {
	case string(start) == "\ufeff":
		return unicode.UTF8BOM
	case string(start[:2]) == "\xff\xfe":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case string(start[:2]) == "\xfe\xff":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// start returns the file's first bytes, and leaves them unread. No table starts with a line that has a
// zero byte, though that is valid UTF-8.
func (f *File) start(t *text) (string, error) {
	start, err := t.Peek(lookAhead)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", fmt.Errorf("%s: %w", f.path, err)
	}
	line, _, _ := bytes.Cut(start, []byte("\n"))
	if bytes.Contains(line, []byte{0}) {
		return "", fmt.Errorf("%s, line 1: %w", f.path, f.wrongEncoding())
	}
	return string(start), nil
}

func (t *text) share() float64 {
	at, _ := t.raw.Seek(0, io.SeekCurrent)
	return float64(at) / float64(t.raw.Size())
}

// line returns the next one without its end.
func (t *text) line() (string, error) {
	t.inRow = 0
	line, err := t.ReadString('\n')
	if line != "" && errors.Is(err, io.EOF) {
		err = nil
	}
	return strings.TrimRight(line, "\r\n"), err
}

func (t *text) skip(lines int) {
	for range lines {
		_, _ = t.line() // they have been seen
	}
}

// unpacked returns the content of a file that may be gzipped.
func (f *File) unpacked(raw io.Reader) io.Reader {
	if !isGzipped(f.path) {
		return raw
	}
	g := &gunzipped{packed: f.size}
	if g.from, g.err = gzip.NewReader(raw); g.err != nil {
		g.err = errNotGzip
	}
	return g
}

var errNotGzip = errors.New("the file is cut short, damaged or not gzip")

// gunzipped fails at the limit of what a file may unpack to.
type gunzipped struct {
	from         *gzip.Reader
	packed, size int64
	err          error
}

func (g *gunzipped) Read(p []byte) (n int, err error) {
	if g.err != nil {
		return 0, g.err
	}
	n, g.err = g.from.Read(p)
	g.size += int64(n)
	if g.err != nil && !errors.Is(g.err, io.EOF) {
		g.err = errNotGzip
	}
	g.err = cmp.Or(limit.CheckUnpacked("it", g.packed, float64(g.size)), g.err)
	return n, g.err
}

type meter struct {
	io.Reader
	text *text
}

func (m meter) Read(p []byte) (int, error) {
	if m.text.inRow > limit.RowBytes {
		return 0, errLongRow
	}
	n, err := m.Reader.Read(p)
	m.text.inRow += n
	return n, err
}

type newlines struct{ io.Reader }

func (r newlines) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}
