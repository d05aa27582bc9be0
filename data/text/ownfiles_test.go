package text_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/declare/limit"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// wantReviews fails unless a file is the same data as reviews.
func wantReviews(t *testing.T, name, content string, options data.Options) *data.Dataset {
	t.Helper()
	want, err := loadFile(t, "a.csv", reviews, data.Options{})
	testenv.Must(t, err)
	d, err := loadFile(t, name, content, options)
	testenv.Must(t, err)
	if d.Hash() != want.Hash() {
		t.Errorf("%q gives %q: %s", content, d.Examples.(*text.Set).First, d.Summary())
	}
	return d
}

func TestNoHeader(t *testing.T) {
	rows := strings.TrimPrefix(reviews, "text,label\n")
	for _, separator := range []string{",", ";", "\t", "|"} {
		content := strings.NewReplacer(",good", separator+"good", ",bad", separator+"bad").Replace(rows)
		for _, options := range []data.Options{
			{NoHeader: true},
			{NoHeader: true, LabelColumn: "2"},
			{NoHeader: true, TextColumns: []string{"1"}},
			{NoHeader: true, TextColumns: []string{"1"}, LabelColumn: "2"},
		} {
			wantWarning(t, wantReviews(t, "a.csv", content, options))
			options.NoHeader = false
			_, err := loadFile(t, "a.csv", content, options)
			testenv.WantError(t, err, "--no-header")
		}
	}

	// The label comes first, each text has a comma, and quotes are plain text.
	d, err := loadFile(t, "a.tsv", "ham\t\"a, b\nspam\tc, \"d\"\nham\te, f\nspam\tg, h\n", data.Options{NoHeader: true})
	testenv.Must(t, err)
	if got := d.Examples.(*text.Set).First; !slices.Equal(got, []string{`"a, b`, `c, "d"`, "e, f", "g, h"}) {
		t.Errorf("read %q", got)
	}

	for _, c := range [][]string{
		{"a.csv", "1,a,x\n2,b,y\n", "columns 1 to 3", "--label-column"},
		{"a.csv", "1,a\n2,b\n", "columns 1 to 2", "--label-column"},
		{"a.csv", "so, so,x\na,y\nb,x\n", "line 1", "3 fields"},
		{"a.csv", "", "empty"},
		{"a.jsonl", `{"text":"a"}`, "--no-header is for CSV"},
	} {
		_, err := loadFile(t, c[0], c[1], data.Options{NoHeader: true})
		testenv.WantError(t, err, c[2:]...)
	}
}

func TestAnExampleTakenForTheHeaderIsReported(t *testing.T) {
	const rows = "a,0\nb,1\nc,0\nd,1\n"
	d, err := loadFile(t, "a.csv", "so fine,1\n"+rows, data.Options{LabelColumn: "1"})
	testenv.Must(t, err)
	wantWarning(t, d, "looks like an example", "--no-header")

	d, err = loadFile(t, "pandas.csv", "0,1\n"+rows, data.Options{LabelColumn: "1"})
	testenv.Must(t, err)
	wantWarning(t, d)
}

func TestColumnsWithoutNames(t *testing.T) {
	content := strings.NewReplacer("text,label", "v2,v1,,,", "good\n", "good,,,\n").Replace(reviews)
	options := data.Options{TextColumns: []string{"v2"}, LabelColumn: "v1"}
	wantWarning(t, wantReviews(t, "a.csv", content, options))
	spilt := strings.Replace(content, "dull,bad", "dull,bad,spilt,,", 1)
	wantWarning(t, wantReviews(t, "a.csv", spilt, options), "without a name", "1 row", "line 6")

	_, err := loadFile(t, "a.csv", content+"a,bad,,,,beyond\n", options)
	testenv.WantError(t, err, "line 7", "6 fields, and the header 5")

	d, err := loadFile(t, "a.csv", "Unnamed: 0,mail,label\n0,a,x\n1,b,y\n", data.Options{})
	testenv.Must(t, err)
	if got := d.Examples.(*text.Set).First; !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("read %q", got)
	}
}

func TestIDsThatCannotServeAreReported(t *testing.T) {
	for content, parts := range map[string][]string{
		"id,text,label\n5,a,x\n7,b,y\n7,c,x\n8,d,y\n": {`"id"`, `repeats "7"`},
		"IDX,text,label\n5,a,x\n,b,y\n,c,x\n8,d,y\n":  {`"idx"`, "empty in some rows"},
		"id,text,label\n,a,x\n,b,y\n,c,x\n,d,y\n":     nil,
	} {
		d, err := loadFile(t, "a.csv", content, data.Options{})
		testenv.Must(t, err)
		wantWarning(t, d, parts...)
		if d.RowID(3) != "3" {
			t.Errorf("the last id is %q", d.RowID(3))
		}
	}
}

func TestEncodings(t *testing.T) {
	latin := strings.Replace(reviews, "süß", "s\xfc\xdf", 1)
	wide, err := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(reviews)
	testenv.Must(t, err)
	for name, content := range map[string]string{
		"latin-1": latin, "Latin-1": latin, "ISO-8859-1": latin, "cp1252": latin, "iso8859-15": latin, "utf-16be": wide,
		"cp850":     strings.Replace(reviews, "süß", "s\x81\xe1", 1),
		"macintosh": strings.Replace(reviews, "süß", "s\x9f\xa7", 1),
	} {
		wantWarning(t, wantReviews(t, "a.csv", content, data.Options{Encoding: name}))
		_, err := loadFile(t, "a.csv", content, data.Options{})
		testenv.WantError(t, err, "not UTF-8", "--encoding")
	}
	wantReviews(t, "mark.csv", "\ufeff"+reviews, data.Options{Encoding: "latin-1"})

	lines := "{\"text\":\"\x93\xfa\x96\x7b\",\"label\":0}\n{\"text\":\"a\",\"label\":1}"
	d, err := loadFile(t, "a.jsonl", lines, data.Options{Encoding: "shift-jis"})
	testenv.Must(t, err)
	if got := d.Examples.(*text.Set).First[0]; got != "日本" {
		t.Errorf("read %q", got)
	}

	_, err = loadFile(t, "a.jsonl", lines, data.Options{})
	testenv.WantError(t, err, "line 1", "--encoding")
	_, err = loadFile(t, "a.csv", "text,cat\xe9gorie\na,x\n", data.Options{LabelColumn: "catégorie"})
	testenv.WantError(t, err, "header", "--encoding")
	_, err = loadFile(t, "a.csv", latin, data.Options{Encoding: "utf-8"})
	testenv.WantError(t, err, "line 5", "not UTF-8")
	_, err = loadFile(t, "a.csv", "text,label\ncaf\xe9 au lait,good\n", data.Options{Encoding: "shift_jis"})
	testenv.WantError(t, err, "line 2", "not shift_jis")
	for _, name := range []string{"klingon", "iso-2022-kr"} {
		if _, err := (data.Options{Encoding: name}).Check(); !errors.Is(err, usage.Err) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestANulInATextIsNoEncoding(t *testing.T) {
	d, err := loadFile(t, "a.csv", reviews+"padded\x00,good\n", data.Options{})
	testenv.Must(t, err)
	if len(d.Labels) != 5 {
		t.Error(d.Summary())
	}
}

func TestJSONInAnyLayout(t *testing.T) {
	objects := []string{
		`{"text":"fine; really, \"fine\"","label":"good"}`,
		`{"text":"two\nlines","label":"bad","more":[{"a":NaN}]}`,
		`{"text":"süß","label":"good"}`,
		`{"text":"dull","label":"bad"}`,
	}
	indent := strings.NewReplacer(`{"text"`, "{\r\n  \"text\"", `,"label"`, ",\r\n  \"label\"")
	for _, content := range []string{
		"[" + strings.Join(objects, ",") + "]",
		"\ufeff\n[\n" + indent.Replace(strings.Join(objects, ",\n")) + "\n]\n",
		indent.Replace(strings.Join(objects, "\n")),
	} {
		wantWarning(t, wantReviews(t, "a.json", content, data.Options{}))
	}

	start := "[\n" + objects[0] + ",\n"
	for content, parts := range map[string][]string{
		"[]":                                   {"empty"},
		start + objects[1]:                     {"line 3", "cut short"},
		start + `{"text":"a"`:                  {"line 3", "cut short"},
		start + "\n{'text':1}]":                {"line 4", "not valid JSON"},
		start + `["a",1]]`:                     {"line 3", "not a JSON object"},
		start + objects[1] + "]\n[]":           {"more follows"},
		start + "\n\n{\"text\":\"caf\xe9\"}]":  {"line 5", "--encoding"},
		`{"text":{"0":"a"},"label":{"0":"x"}}`: {`orient="records"`},

		start + `{"text":"` + strings.Repeat("x", limit.RowBytes+1<<20): {"line 3", "16 MiB"},
	} {
		_, err := loadFile(t, "a.json", content, data.Options{})
		testenv.WantError(t, err, parts...)
	}
}

func TestJSONWithoutSomeLabels(t *testing.T) {
	const rows = `{"text":"NaN \"Infinity\" \\","label":0,"score":-Infinity}` + "\n" + `{"text":"b","label":1}`
	for _, first := range []string{`{"text":"a","label":NaN}`, `{"text":"a","label":null}`, `{"text":"a"}`} {
		others := strings.ReplaceAll(rows, `"text":"`, `"text":"other `)
		d, err := loadFile(t, "a.jsonl", first+"\n"+rows+"\n"+others, data.Options{})
		testenv.Must(t, err)
		wantWarning(t, d, "1 row without a label", "line 1")
		if got := d.Examples.(*text.Set).First[0]; got != `NaN "Infinity" \` {
			t.Errorf("read %q", got)
		}
	}
}
