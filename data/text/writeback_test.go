package text_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/reader/usertable"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// numbered adds a column with the number of each row's example.
var numbered = table.Added{
	Prefix: "new_",
	Names:  []string{"n"},
	Cells:  func(example int) []string { return []string{fmt.Sprint(example)} },
	Keys:   []string{"n"},
	Values: func(example int) []any { return []any{example} },
}

// toPredict returns a request for a file, by a net that was trained on one column.
func toPredict(t *testing.T, name, content, column string, options data.Options) data.Request {
	return data.Request{
		Path:    filepath.Join(testenv.Folder(t, map[string]string{name: content}), name),
		Options: options,
		Form:    fmt.Appendf(nil, `{"text_columns":[%q]}`, column),
	}
}

func originOf(t *testing.T, request data.Request) (*table.Origin, error) {
	request.WriteBack = true
	d, err := data.Read(t.Context(), data.Text, request)
	if err != nil {
		return nil, err
	}
	return d.Origin.(*usertable.Tables).Only(), nil
}

func TestTablesAreWrittenBackRowForRow(t *testing.T) {
	for _, c := range []struct {
		name, content, want string
		options             data.Options
	}{
		{name: "empty-row.csv", content: "Text,shop\na,x\n,\n\n,y\nb\n,\n",
			want: "Text,shop,n\na,x,0\n,,\n,y,\nb,,1\n,,\n"},
		{name: "one-column.csv", content: "text\n\n\"a\nb\"\n\n\"\"\nc, d\n\n",
			want: "text,n\n,\n\"a\nb\",0\n,\n,\n\"c, d\",1\n"},
		{name: "excel.csv", content: "\ufefftext;N;;\r\n@a, b;007;;x\r\n;;;\r\n=c;1,5;;\r\n",
			want: "\ufefftext;N;;;new_n\n@a, b;007;;x;0\n;;;;\n=c;1,5;;;1\n"},
		{name: "glue.tsv", content: "id\ttext\n7\t\"a\n7\t\n7\tb \"c\"\n",
			want: "id\ttext\tn\n7\t\"a\t0\n7\t\t\n7\tb \"c\"\t1\n"},
		{name: "no-header.csv", content: "a,x\n,\nb,y\n", want: "1,2,n\na,x,0\n,,\nb,y,1\n",
			options: data.Options{NoHeader: true, TextColumns: []string{"1"}}},
		{name: "lines.txt", content: "a, b\n\nc\nd\n", want: "1,n\n\"a, b\",0\n,\nc,1\nd,2\n",
			options: data.Options{NoHeader: true}},
		{name: "latin.csv", content: "text,caf\xe9\ns\xfc\xdf,\x80\n", want: "text,café,n\nsüß,€,0\n",
			options: data.Options{Encoding: "latin-1"}},
		{name: "rows.jsonl", content: `{"z": [1, {}], "text": "<a>", "id": 12345678901234567890}` + "\n{}\n" + `{"text":"b","n":NaN}`,
			want: `{"z":[1,{}],"text":"<a>","id":12345678901234567890,"new_n":0}` + "\n" + `{"new_n":null}` + "\n" +
				`{"text":"b","n":null,"new_n":1}` + "\n"},
		{name: "array.json", content: `[{"text":null}, {"text":"a"}]`,
			want: "[\n" + `{"text":null,"n":null},` + "\n" + `{"text":"a","n":0}` + "\n]\n"},
		{name: "wide.parquet", content: arrowFile(t, "wide"), want: `Text,when,day,tags,shop.floor,raw,open,visits,price,n
fine,2024-01-02T03:04:05.6,2024-02-29,"[""a"",null]",1,/wA=,true,4294967295,10,0
,,,,,a,false,0,-1.5,
'=dull,1960-01-01T00:00:00,,[],,,,1,0,1
`},
	} {
		origin, err := originOf(t, toPredict(t, c.name, c.content, "text", c.options))
		testenv.Must(t, err)
		var got strings.Builder
		testenv.Must(t, origin.Write(&got, numbered))
		if got.String() != c.want {
			t.Errorf("%s comes back as\n%s\nand not as\n%s", c.name, &got, c.want)
		}
	}
}

func TestTablesAreWrittenInTheOtherFormat(t *testing.T) {
	var got strings.Builder
	origin, err := originOf(t, toPredict(t, "a.csv", ";text;x;x\n1;a;2;3\n", "text", data.Options{}))
	testenv.Must(t, err)
	testenv.Must(t, origin.WriteJSONLines(&got, numbered))

	content := `{"text":"=a"}` + "\n" + `{"late":[1],"text":"b"}`
	origin, err = originOf(t, toPredict(t, "a.jsonl", content, "text", data.Options{}))
	testenv.Must(t, err)
	testenv.Must(t, origin.WriteCSV(&got, numbered))

	want := `{"1":"1","text":"a","x":"2","x_4":"3","n":0}` + "\ntext,late,n\n'=a,,0\nb,[1],1\n"
	if got.String() != want {
		t.Errorf("wrote\n%s", &got)
	}
}

func TestATableIsNotWrittenBackWrongly(t *testing.T) {
	_, err := originOf(t, toPredict(t, "a.csv", "text,shop\na,x\nb,caf\xe9\n", "text", data.Options{}))
	testenv.WantError(t, err, "line 3", "--encoding")

	request := toPredict(t, "a.csv", "text\na\n", "text", data.Options{})
	origin, err := originOf(t, request)
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(request.Path, []byte("text\nnew\na\n"), 0o666))
	var got strings.Builder
	testenv.WantError(t, origin.Write(&got, numbered), "has changed")
	if got.Len() > 0 {
		t.Errorf("wrote %q", &got)
	}
}

func TestPredictionsCountEmptyRows(t *testing.T) {
	request := toPredict(t, "a.csv", "text,shop\na,x\n,\nb,y\n", "text", data.Options{})
	d, err := data.Read(t.Context(), data.Text, request)
	testenv.Must(t, err)
	wantWarning(t, d, "1 row without text", "line 3")
	if d.RowID(1) != "2" {
		t.Errorf("the third row is number %s", d.RowID(1))
	}
}

func TestPredictingTakesNoRowForAHeader(t *testing.T) {
	const content = "so dull,0\nso fine,1\nvery dull,0\n"
	_, err := data.Read(t.Context(), data.Text, toPredict(t, "a.csv", content, "1", data.Options{}))
	testenv.WantError(t, err, "--no-header")

	d, err := data.Read(t.Context(), data.Text, toPredict(t, "a.csv", "a\nreview\nb\n", "text", data.Options{}))
	testenv.Must(t, err)
	wantWarning(t, d, "1 line above its header", "--no-header")
}

// Whatever encoding/csv writes beside the text is written back.
func FuzzWriteBack(f *testing.F) {
	f.Add("a \"b\"\nc;d", "=1")
	f.Add("", " x")
	f.Fuzz(func(t *testing.T, text, other string) {
		if !utf8.ValidString(text) || !utf8.ValidString(other) || strings.Contains(text+other, "\r") {
			t.Skip()
		}
		rows := [][]string{{"text", "other"}, {text, other}, {"last", ""}}
		var content, got strings.Builder
		testenv.Must(t, csv.NewWriter(&content).WriteAll(rows))
		origin, err := originOf(t, toPredict(t, "a.csv", content.String(), "text", data.Options{}))
		testenv.Must(t, err)
		testenv.Must(t, origin.Write(&got, numbered))
		back, err := csv.NewReader(strings.NewReader(got.String())).ReadAll()
		testenv.Must(t, err)
		same := func(a, b []string) bool { return slices.Equal(a, b[:2]) }
		if !slices.EqualFunc(rows, back, same) || (back[1][2] == "") != (strings.TrimSpace(text) == "") {
			t.Errorf("%q comes back as %q", rows, back)
		}
	})
}
