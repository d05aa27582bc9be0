package tabular_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// oneColumn returns a table of 200 rows.
func oneColumn(cell func(i int) string) string {
	return table("v,label", 200, func(i int) string { return fmt.Sprintf("%q,%d", cell(i), coin(i)) })
}

func wantSameInputs(t *testing.T, what string, got, want data.Examples) {
	t.Helper()
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }
	if a, b := vectors(got), vectors(want); !slices.EqualFunc(a, b, near) {
		t.Errorf("%s gives %d inputs from %v, want %d from %v", what, len(a), a[:4], len(b), b[:4])
	}
}

func parquetOf[T any](t *testing.T, row func(i int) T, options ...parquet.WriterOption) string {
	var rows []T
	for i := range 200 {
		rows = append(rows, row(i))
	}
	var file bytes.Buffer
	testenv.Must(t, parquet.Write(&file, rows, options...))
	return file.String()
}

func TestCodesAreCategories(t *testing.T) {
	type row struct {
		V     int64 `parquet:"v"`
		Label int64 `parquet:"label"`
	}
	codes := func(format string) string {
		return oneColumn(func(i int) string { return fmt.Sprintf(format, 10+i%30) })
	}
	objects := func(format string) string {
		return table("", 200, func(i int) string { return fmt.Sprintf(format, 10+i%30, coin(i)) })
	}
	numbered := func(i int) row { return row{int64(10 + i%30), int64(coin(i))} }
	pandas := parquet.KeyValueMetadata("pandas", `{"columns":[{"field_name":"v","pandas_type":"categorical"}]}`)
	for _, c := range []struct {
		name, content string
		options       data.Options
		width         int
	}{
		{"zeros.csv", codes("%05d"), data.Options{}, 30},
		{"plain.csv", codes("%d"), data.Options{}, 1},
		{"flag.csv", codes("%d"), data.Options{CategoryColumns: []string{"V"}}, 30},
		{"quoted.jsonl", objects(`{"v":"%d","label":%d}`), data.Options{}, 30},
		{"fractions.jsonl", objects(`{"v":"%d.5","label":%d}`), data.Options{}, 1},
		{"typed.parquet", parquetOf(t, numbered, pandas), data.Options{}, 30},
		{"plain.parquet", parquetOf(t, numbered), data.Options{}, 1},
	} {
		if d := load(t, c.name, c.content, c.options); widthOf(d) != c.width {
			t.Errorf("%s: %s", c.name, d.Summary())
		}
	}
}

func TestDatesAndTimesAreNumbers(t *testing.T) {
	at := func(i int) time.Time { return time.Date(2019, 1, 1+i*37%900, i%24, i*7%60, 0, 0, time.UTC) }
	for _, c := range []struct {
		number  func(time.Time) int64
		layouts []string
	}{
		{func(at time.Time) int64 { return at.Unix() / 86400 }, []string{
			time.DateOnly, "2006/1/2", "02.01.2006", "2/1/06", "01/02/2006", "2-Jan-06", "January 2, 2006",
			"Mon, 2 Jan 2006", "2006年1月2日",
		}},
		{time.Time.Unix, []string{
			time.RFC3339, time.DateTime, time.RFC1123, time.RFC1123Z, time.ANSIC, "1/2/2006 3:04 PM", "2006-01-02 15:04:05.000-07",
		}},
		{func(at time.Time) int64 { return at.Unix() % 86400 }, []string{"15:04", time.TimeOnly, time.Kitchen}},
	} {
		want := load(t, "a.csv", oneColumn(func(i int) string { return fmt.Sprint(c.number(at(i))) }), data.Options{})
		for _, layout := range c.layouts {
			d := load(t, "a.csv", oneColumn(func(i int) string { return at(i).Format(layout) }), data.Options{})
			wantSameInputs(t, layout, d.Examples, want.Examples)
			wantWarnings(t, d)
		}
	}

	type row struct {
		V     time.Time `parquet:"v,timestamp(microsecond)"`
		Label int64     `parquet:"label"`
	}
	stored := load(t, "a.parquet", parquetOf(t, func(i int) row { return row{at(i), int64(coin(i))} }), data.Options{})
	zoned := oneColumn(func(i int) string { return at(i).In(time.FixedZone("", i%3*5400)).Format(time.RFC3339) })
	d, err := toPredict(t, stored, write(t, "new.csv", zoned), data.Options{})
	testenv.Must(t, err)
	wantSameInputs(t, "CSV after Parquet", d.Examples, stored.Examples)
}

func TestDayAndMonthThatCouldBeSwapped(t *testing.T) {
	d := load(t, "a.csv", oneColumn(func(i int) string { return fmt.Sprintf("%d/%d/2021", 3+i%9, 4+i%7) }), data.Options{})
	wantWarnings(t, d, `"3/4/2021" is read as 4 March 2021`)

	trained := load(t, "a.csv", "v,label\n1/2/2021,x\n21/2/2021,y\n", data.Options{})
	d, err := toPredict(t, trained, write(t, "new.csv", "v\n11/2/2021\n"), data.Options{})
	testenv.Must(t, err)
	wantVectors(t, d.Examples, 0)
	wantWarnings(t, d)
}

func TestLimitsAndUnits(t *testing.T) {
	value := func(i int) int { return 1 + i*7%40 }
	want := load(t, "a.csv", oneColumn(func(i int) string { return fmt.Sprint(value(i)) }), data.Options{})
	spellings := map[string]func(i int) string{
		"limits": func(i int) string {
			return strings.NewReplacer("[1]", "<2", "[40]", "> 40", "[", "", "]", "").Replace(fmt.Sprint([]int{value(i)}))
		},
		"mixed units": func(i int) string {
			return []string{fmt.Sprint(value(i), " kg"), fmt.Sprint(1000*value(i), "g")}[i%2]
		},
		"thousands": func(i int) string {
			return []string{fmt.Sprint(value(i), "k"), fmt.Sprint(1000 * value(i)), fmt.Sprint(float64(value(i))/1000, "M")}[i%3]
		},
	}
	for _, format := range []string{"%d mg/dL", "%d°C", "%d years", "USD %d", "₹%d", "%d,0 EUR", "%d %%", "%d m²"} {
		spellings[format] = func(i int) string { return fmt.Sprintf(format, value(i)) }
	}
	for name, cell := range spellings {
		d := load(t, "a.csv", oneColumn(cell), data.Options{})
		wantSameInputs(t, name, d.Examples, want.Examples)
		wantWarnings(t, d)
	}
	seats := load(t, "a.csv", oneColumn(func(i int) string { return fmt.Sprintf("%d%c", 1+i%12, 'A'+i/50) }), data.Options{})
	if widthOf(seats) != 48 {
		t.Error(seats.Summary())
	}
}

func TestAnOlderNetTakesNoAmounts(t *testing.T) {
	form := json.RawMessage(`{"columns":[{"name":"v","mean":[5],"std":[1],"gaps":true}]}`)
	d, err := data.Read(t.Context(), data.Tabular, data.Request{Path: write(t, "new.csv", "v\n<2\n7\n"), Form: form})
	testenv.Must(t, err)
	conformed, err := d.Examples.(data.Portable).Conform(form)
	testenv.Must(t, err)
	wantVectors(t, conformed, 0, 1, 2, 0)
}

func TestOutliersDoNotFlattenAColumn(t *testing.T) {
	for every, outlier := range map[int]string{100: "999999", 4: "-999", 10: "1e30"} {
		d := load(t, "a.csv", oneColumn(func(i int) string {
			if i%every == 3 {
				return outlier
			}
			return fmt.Sprint(float64(i%5) / 2)
		}), data.Options{})
		// Each row has the number, and whether it is an outlier.
		if v := vectors(d.Examples); len(v) != 400 || v[4]-v[0] < 1 || v[1] != 0 || v[7] != 1 || math.Abs(float64(v[6])) > 5 {
			t.Errorf("with %s the inputs start %v", outlier, v[:8])
		}
	}
	tail := load(t, "a.csv", oneColumn(func(i int) string { return fmt.Sprint(math.Exp(2 * noise(i, 0))) }), data.Options{})
	if widthOf(tail) != 1 {
		t.Error(tail.Summary())
	}
}

func TestNumbersCloseTogetherFarFromZero(t *testing.T) {
	from := func(start float64) string {
		return oneColumn(func(i int) string { return fmt.Sprintf("%.3f", start+float64(i*37%200)/4) })
	}
	want, d := load(t, "a.csv", from(0), data.Options{}), load(t, "a.csv", from(1.7e9), data.Options{})
	wantSameInputs(t, "training", d.Examples, want.Examples)
	d, err := toPredict(t, d, write(t, "new.csv", from(1.7e9)), data.Options{})
	testenv.Must(t, err)
	wantSameInputs(t, "predicting", d.Examples, want.Examples)
}

func TestListsAsProgramsPrintThem(t *testing.T) {
	lists := func(format string) string {
		return oneColumn(func(i int) string { return fmt.Sprintf(format, i, i%7, -i) })
	}
	want := load(t, "a.csv", lists("[%d,%d,%d]"), data.Options{})
	for _, format := range []string{
		"[ %d.  %d. %d.]", "array([%d., %d., %d.], dtype=float32)", "tensor([[%d., %d., %d.]], device='cuda:0')",
		"tensor([%d, %d, %d], grad_fn=<SelectBackward0>)", "{%d,%d,%d}", "(%d, %d, %d)",
		"[np.float32(%d), np.float32(%d), np.float32(%d)]",
	} {
		wantSameInputs(t, format, load(t, "a.csv", lists(format), data.Options{}).Examples, want.Examples)
	}
	for _, format := range []string{"[%d %d ... %d]", "tensor([%d, %d,  ..., %d])", "[%d, %d, %d..."} {
		_, err := loadAs(t, data.Tabular, write(t, "a.csv", lists(format)), data.Options{})
		testenv.WantError(t, err, "line 2", `"..." has cut its lists short`)
	}
}

func TestNewRowsSpellAValueOtherwise(t *testing.T) {
	pair := func(values string) string {
		no, yes, _ := strings.Cut(values, " ")
		return "v,label\n" + no + ",x\n" + yes + ",y\n"
	}
	for before, after := range map[string]string{
		"False True": "0 1", "0 1": "FALSE TRUE", "f t": "0.0 1.0", "no yes": "false true", "00501 04812": "501 4812",
	} {
		trained := load(t, "a.csv", pair(before), data.Options{})
		d, err := toPredict(t, trained, write(t, "new.csv", pair(after)), data.Options{})
		testenv.Must(t, err)
		wantVectors(t, d.Examples, vectors(trained.Examples)...)
		wantWarnings(t, d)
	}
	if d := load(t, "a.csv", pair("False True")+"0,x\n1,y\n", data.Options{}); widthOf(d) != 2 {
		t.Error(d.Summary())
	}
}
