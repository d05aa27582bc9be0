package text_test

import (
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/declare/limit"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
)

const reviews = "text,label\n\"fine; really, \"\"fine\"\"\",good\n\"two\nlines\",bad\nsüß,good\ndull,bad\n"

func loadFile(t *testing.T, name, content string, options data.Options) (*data.Dataset, error) {
	return testenv.LoadPath(t, filepath.Join(testenv.Folder(t, map[string]string{name: content}), name), options)
}

func TestTablesAsUsersSaveThem(t *testing.T) {
	separated := func(by string) string {
		return strings.NewReplacer(",label", by+"label", ",good", by+"good", ",bad", by+"bad").Replace(reviews)
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(separated("\t"))
	testenv.Must(t, err)
	for name, content := range map[string]string{
		"clean.csv": reviews, "semicolons.CSV": separated(";"), "tabs.tsv": separated("\t"), "excel.txt": wide, "mark.csv": "\ufeff" + reviews,
		"crlf.csv": strings.ReplaceAll(reviews, "\n", "\r\n"), "cr.csv": strings.ReplaceAll(reviews, "\n", "\r"),
		"blank.csv": strings.ReplaceAll(reviews, "good\n", "good\n\n,\n"), "title.csv": "Reviews, spring\n\n" + reviews,
		"case.csv": strings.NewReplacer("text,label", " Text , LABEL", "dull,bad", "dull, bad ", "süß,good", "süß,gooD").Replace(reviews),
		"rows.jsonl": `{"text":"fine; really, \"fine\"","label":"good"}` + "\n\n" + `{"label":"bad","text":"two\nlines"}` + "\r\n" +
			`{"text":"s\u00fcß","label":"good","more":[1]}` + "\n" + `{"Text":"dull","label":"bad"}`,
	} {
		d, err := loadFile(t, name, content, data.Options{})
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if texts := d.Examples.(*text.Set).First; !slices.Equal(texts, []string{`fine; really, "fine"`, "two\nlines", "süß", "dull"}) ||
			!slices.Equal(d.Labels, []int{1, 0, 1, 0}) || d.RowID(3) != "3" || d.Warnings != nil {
			t.Errorf("%s gives %q, %v and the warnings %q", name, texts, d.Labels, d.Warnings)
		}
	}
}

func TestBadTablesNameTheCause(t *testing.T) {
	distinct := "text,label\n"
	for i := range 20 {
		distinct += fmt.Sprintf("t,%d\n", i)
	}
	var many strings.Builder
	for i := range 2*limit.Classes + 2 {
		fmt.Fprintf(&many, "t,%d\n", i/2)
	}
	for _, c := range [][]string{
		{"a.csv", reviews + "so, so,bad\n", "a.csv, line 7", "3 fields"},
		{"a.csv", reviews + "\"open,bad\nnext,good\n", "a.csv, line 7", "quote"},
		{"a.csv", reviews + "s\xfc\xdf,bad\n", "a.csv, line 7", "not UTF-8"},
		{"a.csv", reviews + strings.Repeat("x", 2*limit.RowBytes), "line 7", "16 MiB"},
		{"a.csv", "text,class,rating\na,1,2\n", "class", "rating", "--label-column"},
		{"a.csv", "text,label,label\na,1,2\n", `two columns are called "label"`},
		{"a.csv", "text,label\na,x\nb,x\nc,x\n", "every example has the label", "--label-column"},
		{"a.csv", distinct, "distinct", "--label-column"},
		{"a.csv", "text,label\n" + many.String(), "25001 classes"},
		{"a.csv", "text,label,split\na,1,train\nb,0,later\n", "line 3", `"later"`},
		{"a.csv", "", "empty"},
		{"a.jsonl", `{"text":"a","label":1}` + "\n{", "a.jsonl, line 2"},
		{"a.parquet", "PAR1", "not Parquet"},
	} {
		_, err := loadFile(t, c[0], c[1], data.Options{})
		testenv.WantError(t, err, c[2:]...)
	}
}

func TestNothingIsDroppedSilently(t *testing.T) {
	d, err := loadFile(t, "a.csv", reviews+",good\nunlabelled,NaN\ntext,label\nlast,goood\n", data.Options{})
	testenv.Must(t, err)
	for _, want := range []string{"5 examples in 3 classes", `"goood", may be slips`, "1 row without text", "line 7", "1 row without a label", "1 row repeating the header"} {
		if !strings.Contains(d.Summary(), want) || d.RowID(4) != "7" {
			t.Errorf("%q is not in %q, or the last row is not 7 but %s", want, d.Summary(), d.RowID(4))
		}
	}
}

func TestGivenSplitsAndNamedColumns(t *testing.T) {
	dir := testenv.Folder(t, map[string]string{
		"train.tsv": "A\tB\tVerdict\n\"open\tb\t10\nc\td\t9\ne\tf\t10.0\n", "dev.tsv": "B\tA\tVerdict\nh\tg\t9\n", "test.tsv": "A\tB\ni\tj\n", "README.txt": "",
	})
	d, err := testenv.LoadPath(t, dir, data.Options{TextColumns: []string{"a", "b"}, LabelColumn: "verdict", Metric: "F1"})
	testenv.Must(t, err)
	if set := d.Examples.(*text.Set); !slices.Equal(set.First, []string{`"open`, "c", "e", "g"}) || set.Second[3] != "h" || d.Metric != metric.F1 ||
		!slices.Equal(d.Labels, []int{1, 0, 1, 0}) || d.Sizes() != (data.Sizes{Train: 2, Valid: 1, Test: 1}) || len(d.Warnings) != 1 || d.RowID(3) != "dev:0" {
		t.Errorf("read %+v as %s", set, d.Summary())
	}
}

// Whatever encoding/csv writes comes back, under any separator.
func FuzzTextRoundTrip(f *testing.F) {
	f.Add("a \"b\"\nc;d", byte(0))
	f.Add("x\ty,\"", byte(2))
	f.Add("\t0\n", byte(2))
	f.Fuzz(func(t *testing.T, written string, by byte) {
		if !utf8.ValidString(written) || strings.ContainsAny(written, "\r\x00") || strings.TrimSpace(written) == "" {
			t.Skip()
		}
		var content strings.Builder
		w := csv.NewWriter(&content)
		w.Comma = rune(",;\t"[by%3])
		testenv.Must(t, w.WriteAll([][]string{{"text", "label"}, {"a", "0"}, {written, "1"}, {"b", "1"}}))
		d, err := loadFile(t, "a.csv", content.String(), data.Options{})
		if err != nil && strings.Contains(written, "\t") && w.Comma == '\t' {
			testenv.WantError(t, err, "line 3", "save the file as CSV")
			return
		}
		testenv.Must(t, err)
		if got := d.Examples.(*text.Set).First; !slices.Equal(got, []string{"a", strings.TrimSpace(written), "b"}) {
			t.Errorf("read %q", got)
		}
	})
}

func TestTablesOfTextsAreToldFromThoseOfColumns(t *testing.T) {
	for _, c := range []struct {
		name, content string
		options       data.Options
		texts         bool
	}{
		{"a.csv", "age,review,label\n3,fine,a\n", data.Options{}, true},
		{"a.csv", "remark,label\nfine,a\n7,b\n", data.Options{}, true},
		{"a.csv", "age,label\n3,a\n,b\n4,b\n", data.Options{}, false},
		{"a.csv", "age,town,label\n3,Ulm,a\n", data.Options{}, false},
		{"a.csv", "age,town,label\n3,Ulm,a\n", data.Options{TextColumns: []string{"town"}}, true},
		{"a.csv", "age,review,label\n3,fine,a\n", data.Options{IgnoreColumns: []string{"review"}}, false},
		{"a.csv", "3,Ulm,a\n4,Rom,b\n", data.Options{NoHeader: true}, false},
		{"a.csv", "text,category,outcome\nx,\"['a', 'b']\",1\ny,['a'],0\n", data.Options{}, false},
		{"a.jsonl", `{"x": [1, 2], "label": 0}`, data.Options{}, false},
		{"a.jsonl", `{"x": "[1, 2]", "label": 0}`, data.Options{}, true},
		// A fault is reported as one in a table of texts.
		{"a.csv", "text,age,label\n\"open,3,a\n", data.Options{}, true},
		{"a.csv", "r\xe9cit,age,label\nx,3,a\n", data.Options{}, true},
	} {
		name, err := data.ParseName(testenv.Folder(t, map[string]string{c.name: c.content}))
		testenv.Must(t, err)
		if got := name.Source.Suits(c.options); got != c.texts {
			t.Errorf("%q with %v holds texts: %v", c.content, c.options, got)
		}
	}
}

func TestMinusOneHidesLabelsOnlyIfATestFileHasNoOther(t *testing.T) {
	for test, want := range map[string][]string{
		"c,-1\nd,-1.0\n":    {"a", "b"},
		"c,-1\nd,1\ne,-1\n": {"a", "b", "c", "d", "e"},
	} {
		dir := testenv.Folder(t, map[string]string{"train.csv": "text,label\na,0\nb,1\n", "test.csv": "text,label\n" + test})
		d, err := testenv.LoadPath(t, dir, data.Options{})
		testenv.Must(t, err)
		if got := d.Examples.(*text.Set).First; !slices.Equal(got, want) || len(d.Test) > 0 && d.RowID(2) != "test:0" {
			t.Errorf("%q gives %q: %s", test, got, d.Summary())
		}
	}
}
