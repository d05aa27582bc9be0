package tabular_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// rows has 60 lines. In the layout, x is a measurement, n a count, w a word and d a digit for a class.
func rows(layout string) string {
	return strings.TrimPrefix(table("", 60, func(i int) string {
		var cells []string
		for column, kind := range layout {
			cells = append(cells, map[rune]string{
				'x': fmt.Sprintf("%.4f", math.Sin(float64(i+2*column))),
				'n': fmt.Sprint((i*7 + column*31) % 41),
				'w': []string{"y", "n", "maybe"}[(i+column*(i/3))%3],
				'd': fmt.Sprint(i % 2),
			}[kind])
		}
		return strings.Join(cells, ",")
	}), "\n")
}

func TestPlainTablesNeedNoFlag(t *testing.T) {
	headless := data.Options{NoHeader: true}
	for content, flags := range map[string]data.Options{
		rows("nwnw"): headless,
		strings.ReplaceAll(rows("nwnw"), "\n", ",\n"): {NoHeader: true, LabelColumn: "4"},
		rows("xxxd"):                          headless,
		"?,y,3,n\n" + rows("nwnw"):            headless,
		rows("wnnn"):                          {NoHeader: true, LabelColumn: "1"},
		"lettr,a,b\n" + rows("wnn"):           {LabelColumn: "lettr"},
		"Ward, 2020\na,b,ill\n" + rows("xnd"): {LabelColumn: "ill"},
	} {
		d := load(t, "a.csv", content, data.Options{})
		plain := strings.TrimPrefix(content, "Ward, 2020\n")
		said := strings.Contains(d.Summary(), "taken for the labels") &&
			strings.Contains(d.Summary(), "first row is taken for data") == flags.NoHeader
		if d.Hash() != load(t, "a.csv", plain, flags).Hash() || !said {
			t.Errorf("%.30q is read as %s", content, d.Summary())
		}
	}
	if d := load(t, "a.csv", rows("wwnw"), data.Options{LabelColumn: "2"}); d.Examples.Len() != 60 {
		t.Error(d.Summary())
	}
}

func TestAHeaderStaysOne(t *testing.T) {
	for _, c := range []struct{ header, layout, label string }{
		{"0,1,2,3", "xxxd", "3"},
		{"2,0,1,3", "nnnd", "3"},
		{"400.5,402.5,404.5,class", "xxxw", ""},
		{"2021,2019,2020,y", "nnnd", ""},
		{"a,b,label", "www", ""},
	} {
		part := c.header + "\n" + rows(c.layout)
		d := load(t, "a.csv", part+part, data.Options{LabelColumn: c.label})
		if d.Examples.Len() != 120 || strings.Contains(d.Summary(), "taken for") {
			t.Errorf("%s is read as %s", c.header, d.Summary())
		}
	}
}

func TestDoubtNamesTheCandidates(t *testing.T) {
	for content, want := range map[string]string{
		"kind,island,mass,sex\n" + rows("wwxw"): `could be in "kind" "island" "sex";`,
		"sex,age,ill\n" + rows("wnd"):           `could be in "sex" "ill";`,
		"a,town,price\n" + rows("xwx"):          `could be in "town";`,
		"0,1,2\n" + rows("xxd"):                 `could be in "2";`,
		rows("wnw"):                             `called 1 to 3: the labels could be in "1" "3";`,
		rows("xxxx"):                            "no column plainly holds the labels",
	} {
		_, err := loadAs(t, data.Tabular, write(t, "a.csv", content), data.Options{})
		testenv.WantError(t, err, want, "--label-column")
	}
}

func TestNewRowsWithoutAHeaderNeedNoFlag(t *testing.T) {
	for header, warnings := range map[string][]string{"": nil, "size,town,label\n": {"seems to have no header"}} {
		trained := load(t, "a.csv", header+strings.Repeat("1.5,Ulm,a\n3.5,Rome,b\n3.5,Ulm,a\n1.5,Rome,b\n", 8), data.Options{})
		for _, content := range []string{"3.5,Ulm\n", "3.5,Ulm,b\n"} {
			d, err := toPredict(t, trained, write(t, "new.csv", content), data.Options{})
			testenv.Must(t, err)
			wantVectors(t, d.Examples, 1, 0, 1)
			wantWarnings(t, d, warnings...)
		}
		_, err := toPredict(t, trained, write(t, "new.csv", "Ulm,3.5\n"), data.Options{})
		testenv.WantError(t, err, "unknown column")
	}
}
