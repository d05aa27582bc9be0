package tabular_test

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/tabular"
	_ "github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/declare/limit"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

const shops = "size,town,label\n1.5,Ulm,good\nNA,Rome,bad\n1200.25,,good\n-3,Ulm,bad\n"

func write(t *testing.T, name, content string) string {
	return filepath.Join(testenv.Folder(t, map[string]string{name: content}), name)
}

func loadAs(t *testing.T, domain data.Domain, path string, options data.Options) (*data.Dataset, error) {
	name, err := data.ParseName(path)
	testenv.Must(t, err)
	return name.Source.As(domain).Load(t.Context(), data.Store{}, options)
}

func load(t *testing.T, name, content string, options data.Options) *data.Dataset {
	t.Helper()
	d, err := loadAs(t, data.Tabular, write(t, name, content), options)
	testenv.Must(t, err)
	return d
}

// table returns CSV with a row for each number below n.
func table(header string, n int, row func(i int) string) string {
	lines := []string{header}
	for i := range n {
		lines = append(lines, row(i))
	}
	return strings.Join(lines, "\n") + "\n"
}

func vectors(examples data.Examples) []float32 {
	inputs, _ := examples.(*tabular.Set).Inputs()
	batch := inputs.NewBatch().(*tabular.Batch)
	batch.Load(data.Span(0, examples.Len()), data.View{})
	return batch.Values
}

func wantVectors(t *testing.T, examples data.Examples, want ...float32) {
	t.Helper()
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }
	if got := vectors(examples); !slices.EqualFunc(got, want, near) {
		t.Errorf("the vectors are %v, want %v", got, want)
	}
}

// wantWarnings takes a part of each.
func wantWarnings(t *testing.T, d *data.Dataset, parts ...string) {
	t.Helper()
	if !slices.EqualFunc(d.Warnings, parts, strings.Contains) {
		t.Errorf("the warnings are %q, want %q", d.Warnings, parts)
	}
}

func TestTablesAsUsersSaveThem(t *testing.T) {
	clean := load(t, "a.csv", shops, data.Options{})
	const note = `numbers from "size" (1 missing), categories from "town" (2, 1 missing), labels from "label"`
	if !slices.Equal(clean.Notes, []string{note}) || !slices.Equal(clean.Labels, []int{1, 0, 1, 0}) {
		t.Errorf("read %v as %s", clean.Labels, clean.Summary())
	}
	replaced := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(shops) }
	for name, content := range map[string]string{
		"tabs.tsv":       replaced(",", "\t"),
		"semicolons.csv": replaced(",", ";"),
		"german.csv":     replaced(",", ";", "1200.25", "1.200,25", ".", ","),
		"french.csv":     replaced(",", ";", "1200.25", "1\u202f200,25 €", ".", ","),
		"quoted.csv":     replaced("1.5", `"1,5"`, "1200.25", `"1200,25"`),
		"accounts.csv":   replaced("1200.25", `"$1,200.25"`, "-3", "($3.00)", "1.5", "150%"),
		"spellings.csv":  replaced("NA", "?", ",,", ",NA,", "-3,Ulm", "−3, ULM ", "1.5", "15e-1"),
		"title.csv":      "Shops, spring\n\n" + shops + ",,\n",
		"pandas.csv":     ",label,town,size\n0,good,Ulm,1.5\n1,bad,Rome,\n2,good,,1200.25\n3,bad,Ulm,-3.0\n",
		"rows.jsonl": `{"size":1.5,"town":"Ulm","label":"good"}` + "\n" + `{"size":NaN,"town":"Rome","label":"bad"}` +
			"\n" + `{"size":1200.25,"label":"good"}` + "\n" + `{"label":"bad","town":"Ulm","size":-3}`,
	} {
		if d := load(t, name, content, data.Options{}); d.Hash() != clean.Hash() || d.Warnings != nil {
			t.Errorf("%s gives %v: %s", name, vectors(d.Examples), d.Summary())
		}
	}
}

func TestAKeyThatTheFirstObjectLacks(t *testing.T) {
	d := load(t, "a.jsonl", `{"a":1,"y":0}`+"\n"+`{"a":3,"b":"x","y":1}`, data.Options{})
	wantVectors(t, d.Examples, -1, 1, 0, 1, 0, 1)
}

func TestAmbiguousNumbers(t *testing.T) {
	for _, c := range []struct {
		rows, plain string
		warnings    []string
	}{
		{"1,250;1;x\n0,5;2;y\n", "1.25,1,x\n0.5,2,y\n", nil},
		{"1.250;1,5;x\n900;2;y\n", "1250,1.5,x\n900,2,y\n", nil},
		{"1,250;1.5;x\n900;2;y\n", "1250,1.5,x\n900,2,y\n", nil},
		{"1,250;1;x\n900;2;y\n", "1.25,1,x\n900,2,y\n", []string{`"1,250" in the column "a" is read as 1.25;`}},
		{"1.250;1;x\n900;2;y\n", "1.25,1,x\n900,2,y\n", []string{`"1.250" in the column "a" is read as 1.25;`}},
	} {
		d := load(t, "a.csv", "a;b;label\n"+c.rows, data.Options{})
		if d.Hash() != load(t, "a.csv", "a,b,label\n"+c.plain, data.Options{}).Hash() {
			t.Errorf("%q is not read as %q", c.rows, c.plain)
		}
		wantWarnings(t, d, append([]string{"each has one example"}, c.warnings...)...)
	}
}

func TestScalesComeFromTheTrainingRowsAlone(t *testing.T) {
	d := load(t, "a.csv", "a,b,c,label\n1,x,7,0\n3,y,7,1\n,x,7,0\n8,z,9,1\n1e30,,,0\n", data.Options{})
	wantVectors(t, d.Examples.(data.Fitter).Fit([]int{0, 1, 2}),
		-1, 0, 1, 0, 0,
		1, 0, 0, 1, 0,
		0, 1, 1, 0, 0,
		6, 0, 0, 0, 0,
		100, 0, 0, 0, 0,
	)
}

func TestColumnsThatGetAWarning(t *testing.T) {
	for _, c := range []struct {
		name string
		cell func(i int) any
		want []string
	}{
		{"weight", func(i int) any { return i * i % 47 }, nil},
		{"doors", func(i int) any { return []string{"2", "4", "more"}[i%3] }, nil},
		{"id", func(i int) any { return i }, nil},
		{"line", func(i int) any { return i + 1 }, []string{`left out the column "line"`}},
		{"userid", func(i int) any { return i * 7919 % 10007 }, []string{`left out the column "userid"`}},
		{"name", func(i int) any { return fmt.Sprint("n", i) }, []string{`left out the column "name"`}},
		{"blank", func(int) any { return "" }, []string{`"blank", which is empty`}},
		{"verdict", func(i int) any { return []string{"a", "b", "c", "d"}[i%4] }, []string{`single column: "verdict"`}},
		{"score", func(i int) any { return float64(i%2) + float64(i)/200 }, []string{`single column: "score"`}},
		{"mol", func(i int) any { return "CC(=O)" + strings.Repeat("N", i) }, []string{"converting to graphs"}},
		{"kg", func(i int) any { return strings.Replace(fmt.Sprint(i/2), "49", "4o", 1) }, []string{`in 2 rows (first: "4o" at`}},
	} {
		content := table("x,"+c.name+",label", 100, func(i int) string {
			return fmt.Sprintf("%v,%v,%d", math.Sin(float64(i)), c.cell(i), i%2)
		})
		wantWarnings(t, load(t, "a.csv", content, data.Options{}), c.want...)

		ignored := load(t, "a.csv", content, data.Options{IgnoreColumns: []string{strings.ToUpper(c.name)}})
		if wantWarnings(t, ignored); len(vectors(ignored.Examples)) != 100 {
			t.Errorf("%s is not ignored: %s", c.name, ignored.Summary())
		}
	}
}

func TestMoleculesAreNoText(t *testing.T) {
	for content, want := range map[string][]string{
		"smiles,label\nCC(=O)O,0\nc1ccccc1,1\nCCO,0\n[Na+].[Cl-],1\n": {`"smiles" holds molecules`},
		"text,label\nNO,0\nCOOP,1\nso,0\nC3,1\n":                      nil,
	} {
		d, err := loadAs(t, data.Text, write(t, "a.csv", content), data.Options{})
		testenv.Must(t, err)
		wantWarnings(t, d, want...)
	}
}

func TestEqualRowsAreCopiesUnlessByChance(t *testing.T) {
	for values, copies := range map[int]bool{100: true, 3: false} {
		content := table("a,b,label", 200, func(i int) string {
			return fmt.Sprintf("%d.5,%d.25,%d", i%values, i%values*7, i%7)
		})
		if d := load(t, "a.csv", content, data.Options{}); strings.Contains(d.Summary(), "copies are kept") != copies {
			t.Error(d.Summary())
		}
	}
}

func TestSplitsLabelsAndIDs(t *testing.T) {
	dir := testenv.Folder(t, map[string]string{
		"train.csv": "id,a,b,kind\nk,1,\xe9,x\nl,3,u,X\nm,5,u,-1\nn,,,x\n",
		"val.csv":   "kind;b;a\nx;u;2\n",
		"test.csv":  "a,b,kind\n9,new,\n",
	})
	options := data.Options{LabelColumn: "kind", Encoding: "latin-1", Unlabelled: []string{"-1"}, ExactLabels: true}
	d, err := loadAs(t, data.Tabular, dir, options)
	testenv.Must(t, err)
	wantWarnings(t, d, "one example", "has no labels", "1 row without values", "1 row without a label")
	wantVectors(t, d.Examples.(data.Fitter).Fit(d.Train), -1, 0, 1, 1, 1, 0, 0, 1, 0)
	if d.Sizes() != (data.Sizes{Train: 1, Valid: 1, Test: 1}) || d.RowID(1) != "l" || d.RowID(2) != "val:0" {
		t.Error(d.Summary())
	}
}

func TestBadTablesNameTheCause(t *testing.T) {
	wide := strings.Join(strings.Fields(strings.Trim(fmt.Sprint(data.Span(0, limit.Columns)), "[]")), ",")
	codes := func(columns, categories int) string {
		return table(strings.Join(strings.Split("abcdef"[:columns], ""), ",")+",y", 2*categories, func(i int) string {
			return strings.Repeat(fmt.Sprintf("c%d,", i/2), columns) + fmt.Sprint(i%2)
		})
	}
	texts := table("review,label", 30, func(i int) string { return fmt.Sprintf("item %d is fine,%d", i, i%2) })
	for _, c := range []struct {
		content string
		options data.Options
		want    []string
	}{
		{"a,b\n1,2\n", data.Options{}, []string{"--label-column", "--no-header"}},
		{"3,x,a\n1,3,b\n", data.Options{LabelColumn: "4"}, []string{`unknown column "4"`, "--no-header"}},
		{"a,x,b\n1,3,b\n2,2,c\n", data.Options{LabelColumn: "3"}, []string{`unknown column "3"`, "--no-header"}},
		{shops, data.Options{IgnoreColumns: []string{"towm"}}, []string{`"towm" (did you mean "town"?)`}},
		{shops, data.Options{IgnoreColumns: []string{"town", "size"}}, []string{"no column is left"}},
		{shops, data.Options{LabelColumn: "town", IgnoreColumns: []string{"town"}}, []string{"cannot be ignored"}},
		{shops, data.Options{TextColumns: []string{"town"}}, []string{"--text-column is for the text nets"}},
		{shops + "1,5,Ulm,bad\n", data.Options{}, []string{"line 6", "4 fields"}},
		{"a,a,label\n1,2,3\n", data.Options{}, []string{`two columns are called "a"`}},
		{texts, data.Options{}, []string{"no column holds numbers or categories", "lstm"}},
		{wide + ",label\n", data.Options{}, []string{"more than 5000 columns"}},
		{codes(1, limit.Categories+1), data.Options{}, []string{"10001 categories", "--ignore-column"}},
		{codes(6, 9000), data.Options{}, []string{"54000 numbers and categories"}},
	} {
		_, err := loadAs(t, data.Tabular, write(t, "a.csv", c.content), c.options)
		testenv.WantError(t, err, c.want...)
	}
	_, err := loadAs(t, data.Text, write(t, "a.csv", shops), data.Options{})
	testenv.WantError(t, err, "--net tabmlp")
}

// toPredict reads a file as a run on a dataset would.
func toPredict(t *testing.T, trained *data.Dataset, path string, options data.Options) (*data.Dataset, error) {
	form, err := json.Marshal(trained.Examples.(data.Portable).Form())
	testenv.Must(t, err)
	d, err := data.Read(t.Context(), data.Tabular, data.Request{Path: path, Options: options, Form: form})
	if err == nil {
		d.Examples, err = d.Examples.(data.Portable).Conform(form)
	}
	return d, err
}

func TestARowMayEqualAHeaderOfNumbers(t *testing.T) {
	trained := load(t, "a.csv", "0,1,label\n0,1,x\n2,3,y\n", data.Options{})
	d, err := toPredict(t, trained, write(t, "new.csv", "0,1\n0,1\n2,3\n"), data.Options{})
	testenv.Must(t, err)
	wantVectors(t, d.Examples, -1, -1, 1, 1)
}

func TestNewRowsTakeTheTrainedForm(t *testing.T) {
	trained := load(t, "a.csv", "doors,label,size\n2,x,1\nmore,y,3\n2,y,1\nmore,x,3\n", data.Options{})
	for content, noHeader := range map[string]bool{
		"size;note;DOORS\n4,0;a;2.0\n2;b;5\n": false,
		"2,4\n5,2\n":                          true,
		"2,x,4\n5,,2\n":                       true,
	} {
		d, err := toPredict(t, trained, write(t, "new.csv", content), data.Options{NoHeader: noHeader})
		testenv.Must(t, err)
		wantVectors(t, d.Examples, 1, 0, 2, 0, 0, 0)
		wantWarnings(t, d, `did not have, and that counts as none, in 1 row (first: "5" at`)
	}
	_, err := toPredict(t, trained, write(t, "new.csv", "sise,doors\n1,2\n"), data.Options{})
	testenv.WantError(t, err, `unknown column "size"`)
	_, err = toPredict(t, trained, write(t, "new.csv", "1,2,3,4\n"), data.Options{NoHeader: true})
	testenv.WantError(t, err, "4 columns", "had 2")
}
