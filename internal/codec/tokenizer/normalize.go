package tokenizer

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// normalizer rewrites a text before it is split.
type normalizer interface{ normalize(text string) string }

func normalize(steps []normalizer, text string) string {
	for _, step := range steps {
		text = step.normalize(text)
	}
	return text
}

// normalizerSpec has the fields of every type of normaliser.
type normalizerSpec struct {
	Type        string
	Normalizers []*normalizerSpec // of a Sequence

	CleanText    *bool `json:"clean_text"`
	ChineseChars *bool `json:"handle_chinese_chars"`
	StripAccents *bool `json:"strip_accents"`
	Lowercase    bool

	StripLeft  bool `json:"strip_left"`
	StripRight bool `json:"strip_right"`

	Pattern struct{ String, Regex string }
	Content string

	CharsMap []byte `json:"precompiled_charsmap"`
}

// flatten lists the normalisers in their order, with no Sequence left.
func (s *normalizerSpec) flatten() (all []*normalizerSpec) {
	if s == nil {
		return nil
	}
	if s.Type != "Sequence" {
		return []*normalizerSpec{s}
	}
	for _, inner := range s.Normalizers {
		all = append(all, inner.flatten()...)
	}
	return all
}

func (s *normalizerSpec) build() (steps []normalizer, err error) {
	for _, s := range s.flatten() {
		var step normalizer
		switch s.Type {
		case "BertNormalizer":
			steps = append(steps, s.bertSteps()...)
			continue
		case "Lowercase":
			step = lowercase{}
		case "NFC", "NFD", "NFKC", "NFKD":
			step = forms[s.Type]
		case "StripAccents":
			step = dropMarks{unicode.M}
		case "Strip":
			step = strip{s.StripLeft, s.StripRight}
		case "Replace":
			step, err = s.replacement()
		case "Precompiled":
			step, err = newPrecompiled(s.CharsMap)
		default:
			err = notImplemented("the normaliser %q", s.Type)
		}
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func (s *normalizerSpec) bertSteps() (steps []normalizer) {
	if valueOr(s.CleanText, true) {
		steps = append(steps, clean{})
	}
	if valueOr(s.ChineseChars, true) {
		steps = append(steps, spaceIdeographs{})
	}
	if valueOr(s.StripAccents, s.Lowercase) {
		steps = append(steps, forms["NFD"], dropMarks{unicode.Mn})
	}
	if s.Lowercase {
		steps = append(steps, lowercase{})
	}
	return steps
}

// clean drops control characters, and makes a space of all other white space.
type clean struct{}

func (clean) normalize(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case ' ' <= r && r <= '~':
			return r
		case r == '\t' || r == '\n' || r == '\r':
			return ' '
		case r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co):
			return -1
		case unicode.IsSpace(r):
			return ' '
		}
		return r
	}, text)
}

// spaceIdeographs makes a word of each.
type spaceIdeographs struct{}

// ideographs is the CJK blocks as Hugging Face's tokeniser lists them.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{{0x3400, 0x4dbf, 1}, {0x4e00, 0x9fff, 1}, {0xf900, 0xfaff, 1}},
	R32: []unicode.Range32{
		{0x20000, 0x2a6df, 1}, {0x2a700, 0x2b81f, 1}, {0x2b920, 0x2ceaf, 1}, {0x2f800, 0x2fa1f, 1},
	},
}

func (spaceIdeographs) normalize(text string) string {
	if isASCII(text) {
		return text
	}
	var spaced strings.Builder
	for _, r := range text {
		if unicode.Is(ideographs, r) {
			spaced.WriteString(" " + string(r) + " ")
		} else {
			spaced.WriteRune(r)
		}
	}
	return spaced.String()
}

type form norm.Form

var forms = map[string]form{
	"NFC": form(norm.NFC), "NFD": form(norm.NFD), "NFKC": form(norm.NFKC), "NFKD": form(norm.NFKD),
}

func (f form) normalize(text string) string { return norm.Form(f).String(text) }

type dropMarks struct{ marks *unicode.RangeTable }

func (d dropMarks) normalize(text string) string {
	if isASCII(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(d.marks, r) {
			return -1
		}
		return r
	}, text)
}

type lowercase struct{}

func (lowercase) normalize(text string) string {
	// İ is the one capital whose small form is two characters.
	return strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307"))
}

type strip struct{ left, right bool }

func (s strip) normalize(text string) string {
	if s.left {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if s.right {
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	}
	return text
}

type replace struct {
	pattern *regexp.Regexp
	content string
}

// runOfSpaces matches patterns such as " {2,}". Most others mean something else to Go than to the
// engine that they were written for.
var runOfSpaces = regexp.MustCompile(`^ (\+|\{[1-9],\})$`)

func (s *normalizerSpec) replacement() (normalizer, error) {
	pattern := regexp.QuoteMeta(s.Pattern.String)
	if pattern == "" {
		pattern = s.Pattern.Regex
		if !runOfSpaces.MatchString(pattern) {
			return nil, notImplemented("the normaliser \"Replace\" with the expression %q", pattern)
		}
	}
	compiled, err := regexp.Compile(pattern)
	return replace{compiled, s.Content}, err
}

func (r replace) normalize(text string) string {
	return r.pattern.ReplaceAllLiteralString(text, r.content)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
