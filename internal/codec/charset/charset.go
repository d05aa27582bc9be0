// Package charset finds a text encoding by the name that a user gives.
package charset

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/curbench-go/curbench/internal/message/usage"
)

// Lookup takes the names of the WHATWG and of IANA, with hyphens or without. The former come first,
// so latin-1 is windows-1252, which adds the euro sign and curly quotes. No name means UTF-8.
func Lookup(name string) (encoding.Encoding, error) {
	if name == "" {
		return unicode.UTF8, nil
	}
	hyphened := strings.NewReplacer("_", "-", " ", "-").Replace(strings.TrimSpace(name))
	head, tail, _ := strings.Cut(hyphened, "-")
	tail = strings.ReplaceAll(tail, "-", "")
	for _, spelling := range []string{name, hyphened, head + "-" + tail, head + tail} {
		for _, index := range []func(string) (encoding.Encoding, error){htmlindex.Get, ianaindex.IANA.Encoding} {
			// Both list some names that they cannot decode.
			if found, _ := index(spelling); found != nil && found != encoding.Replacement {
				return found, nil
			}
		}
	}
	return nil, usage.Errorf("unknown encoding %q; give a name such as utf-8, latin-1, windows-1251, "+
		"macintosh, shift_jis, gbk, big5, euc-kr or utf-16le", name)
}
