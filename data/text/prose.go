package text

import (
	"cmp"
	"context"
	"mime"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// sample is the first rows of a table's columns, by their names.
type sample map[string][]string

func sampleOf(t *table.File) sample {
	const mostBytes = 1 << 19
	t.SkipsObjects = true
	rows, _ := t.Sample(data.Span(0, len(t.Header)), mostBytes) // a fault shows when the file is read in earnest
	s := sample{}
	for column, name := range t.Header {
		for _, row := range rows {
			s[name] = append(s[name], row[column])
		}
	}
	return s
}

// prose returns the words that a column has in a row, on average, or 0 if it holds no free text. Categories
// repeat, and names and addresses are short and have capitals.
func (s sample) prose(name string) float64 {
	distinct := map[string]bool{}
	var filled, words, capitals float64
	for _, cell := range s[name] {
		if cell != "" {
			all, upper := countWords(cell)
			words += all
			capitals += upper
			filled++
			distinct[cell] = true
		}
	}
	const fewTexts = 20
	length := words / max(filled, 1)
	varied := 2*float64(len(distinct)) > filled || len(distinct) >= fewTexts && length >= 4
	named := slices.ContainsFunc(wordsOfName(name), func(word string) bool { return slices.Contains(usertable.TextNames, word) })
	reads := length >= 7 || length >= 3 && 3*capitals <= 2*words || length >= 1.5 && named
	if !varied || !reads || 4*filled < float64(len(s[name])) || nameImages(s[name]) {
		return 0
	}
	return length
}

// countWords counts the runs of letters that stand apart from digits, and those that start with a
// capital. In scripts without spaces, two letters make about a word.
func countWords(cell string) (words, capitals float64) {
	for field := range strings.FieldsSeq(cell) {
		unspaced := 0
		for _, letter := range field {
			if letter > unicode.MaxLatin1 && unicode.In(letter, unspacedScripts...) {
				unspaced++
			}
		}
		first := strings.IndexFunc(field, unicode.IsLetter)
		switch {
		case unspaced > 0:
			words += float64(unspaced) / 2
		case first >= 0 && !strings.ContainsFunc(field, unicode.IsDigit):
			words++
			if strings.IndexFunc(field, unicode.IsUpper) == first {
				capitals++
			}
		}
	}
	return words, capitals
}

var unspacedScripts = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai}

// wordsOfName cuts a column's name at all but letters, and leaves out a plural's s.
func wordsOfName(name string) []string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	for i := range words {
		words[i] = strings.TrimSuffix(words[i], "s")
	}
	return words
}

// nameImages reports whether most of the first cells end as the files of images do.
func nameImages(cells []string) bool {
	const enough = 100
	filled, images := 0, 0
	for _, cell := range cells[:min(len(cells), enough)] {
		if cell != "" {
			filled++
		}
		if ending := path.Ext(cell); len(ending) > 3 && strings.HasPrefix(mime.TypeByExtension(ending), "image/") {
			images++
		}
	}
	return 2*images > filled
}

// withProse names the text's column in a request's options, if it takes the content to find it: the
// one with the most words. The labels are then found as in a table without text, where a column such as
// "category" is mostly an input.
func withProse(ctx context.Context, request data.Request) (data.Options, error) {
	given := request.Options
	if len(given.TextColumns) > 0 || given.NoHeader {
		return given, nil
	}
	c := &collector{choice: choiceOf(given)}
	t, err := c.Open(tables.FirstFile(request.Path), table.Options{Encoding: given.Encoding})
	if err != nil {
		return given, nil //nolint:nilerr // it shows when the file is read in earnest
	}
	defer t.Close()
	c.Columns = c.In(t.Header)
	usual, unnamed := c.findTexts(t.Header, false)
	plain := unnamed == nil && (len(usual) == 2 || usual[0] == usertable.TextNames[0])
	if plain || len(c.Others(t.Header)) <= 1 || t.CheckHeader() != nil {
		return given, nil
	}
	s, longest := sampleOf(t), ""
	most := 0.0
	for _, name := range c.Others(t.Header) {
		if words := s.prose(name); words > most && !isNamed(t, given.CategoryColumns, name) {
			longest, most = name, words
		}
	}
	// A title is only the start of a longer text beside it.
	if longest == "" || unnamed == nil && (usual[0] == longest || usual[0] != "title" && s.prose(usual[0]) > 0) {
		return given, nil
	}
	found, err := c.find(t.Header, true)
	if err == nil && slices.Equal(found.Inputs, []string{longest}) {
		return given, nil
	}

	given.TextColumns = []string{longest}
	if c.Label != "" || slices.Contains(t.Header, usertable.LabelNames[0]) {
		return given, nil
	}
	read, err := readTabular(ctx, request)
	if err == nil && slices.Contains(t.Header, read.Label) && read.Label != longest {
		given.LabelColumn = read.Label
	} else if _, unclear := choiceOf(given).find(t.Header, false); unclear != nil {
		return given, cmp.Or(err, unclear)
	}
	return given, nil
}

// isNamed reports whether a column is among those that a flag gave.
func isNamed(t *table.File, given []string, name string) bool {
	return slices.ContainsFunc(given, func(other string) bool { return table.Column(t.Header, other) == name })
}
