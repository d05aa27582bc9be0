package tabular_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// noise is a normal number that is fixed by two others.
func noise(a, b int) float64 { return rand.New(rand.NewPCG(uint64(a), uint64(b))).NormFloat64() }

func coin(i int) int {
	if noise(i, 99) > 0 {
		return 1
	}
	return 0
}

// visit is a row of one of 100 customers, who has numbers and a label of their own.
func visit(idFormat string) func(i int) string {
	return func(i int) string {
		who := i % 100
		number := func(column int) float64 { return noise(who, column) + 0.1*noise(i, 10+column) }
		return fmt.Sprintf(idFormat+",%.3f,%.3f,%.3f,%d", 5000+who, number(0), number(1), number(2), coin(who))
	}
}

func splitOf(t *testing.T, d *data.Dataset, seed int64) *data.Split {
	t.Helper()
	s, err := d.Split(data.Setting{}, seed)
	testenv.Must(t, err)
	return s
}

func wantWhole(t *testing.T, d *data.Dataset, groupOf func(row int) int) {
	t.Helper()
	for seed := range int64(3) {
		s, sides := splitOf(t, d, seed), map[int]int{}
		for side, rows := range [][]int{s.Train, s.Valid, s.Test} {
			for _, row := range rows {
				if first, met := sides[groupOf(row)]; met && first != side {
					t.Fatalf("the group of row %d is parted: %s", row, d.Summary())
				}
				sides[groupOf(row)] = side
			}
		}
	}
}

func widthOf(d *data.Dataset) int {
	_, width := d.Examples.(*tabular.Set).Inputs()
	return width
}

func TestAnIDThatRepeatsIsAGroupAndNoInput(t *testing.T) {
	for _, c := range []struct {
		name, format string
		options      data.Options
	}{
		{"customer_id", "%d", data.Options{}},
		{"PatientID", "P-%d", data.Options{}},
		{"id", "%d", data.Options{}},
		{"speaker", "s%x", data.Options{}},
		{"konto", "%d", data.Options{}},
		{"konto", "K%d", data.Options{}},
		{"customer_id", "%d", data.Options{IgnoreColumns: []string{"customer_id"}}},
		{"konto", "%d", data.Options{IgnoreColumns: []string{"konto"}}},
		{"town", "%d", data.Options{GroupColumn: "Town"}},
	} {
		d := load(t, "a.csv", table(c.name+",a,b,c,label", 600, visit(c.format)), c.options)
		wantWhole(t, d, func(row int) int { return row % 100 })
		if widthOf(d) != 3 {
			t.Errorf("%s is an input: %s", c.name, d.Summary())
		}
	}
}

func TestCategoriesAndMeasurementsAreNoGroups(t *testing.T) {
	independent := func(i int) string {
		return fmt.Sprintf("%d,%.3f,%.3f,%.3f,%d", 10+i%50, noise(i, 0), noise(i, 1), noise(i, 2), coin(i%50))
	}
	smooth := func(i int) string {
		age := float64(10 + i%50)
		return fmt.Sprintf("%v,%.3f,%.3f,%.3f,%d", age, age+noise(i, 0), age+noise(i, 1), age+noise(i, 2), coin(i))
	}
	restless := func(i int) string { // a sensor that mostly rests, and whose outliers are unlike in all
		size := 0.01
		if i%10 == 0 {
			size = 100
		}
		return fmt.Sprintf("%.0f,%.3f,%.3f,%.3f,%d", float64(i%7)+size*noise(i, 3), size*noise(i, 0), size*noise(i, 1), size*noise(i, 2), coin(i))
	}
	for name, row := range map[string]func(int) string{
		"tilt": restless, "town": visit("t%d"), "product_type_id": visit("%d"), "shade": independent, "paid": independent, "age": smooth,
	} {
		if d := load(t, "a.csv", table(name+",a,b,c,label", 600, row), data.Options{}); d.Groups != nil || widthOf(d) < 4 {
			t.Error(d.Summary())
		}
	}
	for _, options := range []data.Options{{GroupColumn: data.NoGroups}, {CategoryColumns: []string{"user_id"}}} {
		if d := load(t, "a.csv", table("user_id,a,b,c,label", 600, visit("%d")), options); d.Groups != nil {
			t.Error(d.Summary())
		}
	}
}

func TestGroupsOfTexts(t *testing.T) {
	content := table("text,user_id,label", 300, func(i int) string { return fmt.Sprintf("note %d,u%d,%d", i, i%50, coin(i%50)) })
	d, err := loadAs(t, data.Text, write(t, "a.csv", content), data.Options{})
	testenv.Must(t, err)
	wantWhole(t, d, func(row int) int { return row % 50 })
}

func TestRowsThatDifferOnlyInTheirRater(t *testing.T) {
	for name, rows := range map[string]int{"annotator": 600, "wer": 600, "who": 60_000} {
		examples := rows / 3
		d := load(t, "a.csv", table("a,b,"+name+",label", rows, func(i int) string {
			return fmt.Sprintf("%.4f,%.4f,r%d,%d", noise(i%examples, 0), noise(i%examples, 1), i/examples, coin(i))
		}), data.Options{})
		wantWhole(t, d, func(row int) int { return row % examples })
	}
}

func TestOversampledRowsAreCopies(t *testing.T) {
	d := load(t, "a.csv", table("RowNumber,a,b,label", 400, func(i int) string {
		return fmt.Sprintf("%d,%.3f,%.3f,%d", i+1, noise(i%40, 0), noise(i%40, 1), coin(i%40))
	}), data.Options{})
	wantWhole(t, d, func(row int) int { return row % 40 })
}

func TestRowsWithDifferentTextsAreNoCopies(t *testing.T) {
	d := load(t, "a.csv", table("remark,a,label", 200, func(i int) string {
		return fmt.Sprintf("remark no %d,%.3f,%d", i, noise(i%100, 0), coin(i))
	}), data.Options{})
	if d.Copies != nil {
		t.Error(d.Summary())
	}
}

func TestGivenSplitsLoseTheTrainingRowsOfHeldOutGroups(t *testing.T) {
	const header = "user_id,a,b,c,label"
	row := visit("%d")
	files := map[string]string{
		"train.csv": table(header, 600, row),
		"test.csv":  table(header, 30, func(i int) string { return row(600 + i) }),
	}
	d, err := loadAs(t, data.Tabular, testenv.Folder(t, files), data.Options{})
	testenv.Must(t, err)
	wantWhole(t, d, func(row int) int { return row % 100 })
	if s := splitOf(t, d, 1); len(s.Test) != 30 || len(s.Train)+len(s.Valid) != 420 {
		t.Error(d.Summary())
	}

	files["test.csv"] = table(header, 100, func(i int) string { return row(600 + i) })
	d, err = loadAs(t, data.Tabular, testenv.Folder(t, files), data.Options{})
	testenv.Must(t, err)
	_, err = d.Split(data.Setting{}, 1)
	testenv.WantError(t, err, "too little is left", "--group-column none")
}

func TestIDsThatEachFileCountsAnewAreNoGroups(t *testing.T) {
	rows := func(salt int) string {
		return table("id,a,b,label", 100, func(i int) string {
			return fmt.Sprintf("%d,%.3f,%.3f,%d", i, noise(i, salt), noise(i, salt+1), coin(i))
		})
	}
	d, err := loadAs(t, data.Tabular, testenv.Folder(t, map[string]string{"train.csv": rows(0), "test.csv": rows(2)}), data.Options{})
	testenv.Must(t, err)
	if d.Groups != nil {
		t.Error(d.Summary())
	}
}

func TestRowsToScoreKeepTheirGroups(t *testing.T) {
	content, options := table("town,a,b,c,label", 600, visit("%d")), data.Options{GroupColumn: "town"}
	form, err := json.Marshal(load(t, "a.csv", content, options).Examples.(data.Portable).Form())
	testenv.Must(t, err)
	for header, grouped := range map[string]bool{"town": true, "other": false} {
		path := write(t, "new.csv", strings.Replace(content, "town", header, 1))
		d, err := data.Read(t.Context(), data.Tabular, data.Request{Path: path, Form: form, Scoring: &options})
		testenv.Must(t, err)
		if got := d.Groups != nil && d.Groups[7] == d.Groups[107] && d.Groups[7] != d.Groups[8]; got != grouped {
			t.Errorf("under %q the groups are %v", header, d.Groups)
		}
	}
}

func TestTheScoredRowsComeAfterThoseTrainedOn(t *testing.T) {
	day := func(row int) int { return row * 7 % 27 }
	content := table("when,text,a,label", 300, func(i int) string {
		return fmt.Sprintf("%d/2/2021,note %d,%.3f,%d", 1+day(i), i, noise(i, 0), coin(i))
	})
	for _, domain := range []data.Domain{data.Tabular, data.Text} {
		d, err := loadAs(t, domain, write(t, "a.csv", content), data.Options{TimeColumn: "when"})
		testenv.Must(t, err)
		s := splitOf(t, d, 1)
		var spans [][2]int
		for _, rows := range [][]int{s.Train, s.Valid, s.Test} {
			byDay := func(a, b int) int { return day(a) - day(b) }
			spans = append(spans, [2]int{day(slices.MinFunc(rows, byDay)), day(slices.MaxFunc(rows, byDay))})
		}
		if !slices.Equal(spans, [][2]int{{0, 20}, {21, 23}, {24, 26}}) || len(s.Train)+len(s.Valid)+len(s.Test) != 300 {
			t.Errorf("the splits span the days %v: %s", spans, d.Summary())
		}
	}
}

func TestTimesWithGroupsAndGivenSplits(t *testing.T) {
	// A user has the rows of 4 days that follow each other, and the test file starts on day 150.
	row := func(i int) string { return fmt.Sprintf("%d,u%d,%.3f,%d", i, i/4, noise(i, 0), coin(i)) }
	d, err := loadAs(t, data.Tabular, testenv.Folder(t, map[string]string{
		"train.csv": table("day,user,a,label", 160, row),
		"test.csv":  table("day,user,a,label", 20, func(i int) string { return row(150 + 3*i) }),
	}), data.Options{TimeColumn: "day"})
	testenv.Must(t, err)
	s := splitOf(t, d, 1)
	if !slices.Equal(s.Train, data.Span(0, 132)) || !slices.Equal(s.Valid, data.Span(135, 148)) || len(s.Test) != 20 {
		t.Errorf("it trains on %v and validates on %v", s.Train, s.Valid)
	}
}

func TestBadGroupsAndTimes(t *testing.T) {
	const content = "when,a,label\n2020-01-01,1,x\n2020-01-01,2,y\n2020-01-02,3,x\n2020-01-02,4,y\n"
	for want, options := range map[string]data.Options{
		`"wen" (did you mean "when"?)`: {TimeColumn: "wen"},
		`unknown column "who"`:         {GroupColumn: "who"},
		`unknown column "b"`:           {CategoryColumns: []string{"b"}},
		"cannot hold the groups":       {GroupColumn: "label"},
		"only 2 different times":       {TimeColumn: "when"},
	} {
		_, err := loadAs(t, data.Tabular, write(t, "a.csv", content), options)
		testenv.WantError(t, err, want)
	}
	_, err := loadAs(t, data.Tabular, write(t, "a.csv", content+"soon,5,x\n"), data.Options{TimeColumn: "when"})
	testenv.WantError(t, err, "line 6", `"soon", which is no date`)
}

func TestCopiesAcrossGroups(t *testing.T) {
	// Each example is labelled by 3 of 40 people.
	content := table("reviewer_id,a,b,label", 900, func(i int) string {
		return fmt.Sprintf("%d,%.3f,%.3f,%d", i*7%40, noise(i/3, 0), noise(i/3, 1), coin(i/3))
	})
	example := func(row int) int { return row / 3 }
	wantWhole(t, load(t, "a.csv", content, data.Options{}), example)

	d := load(t, "a.csv", content, data.Options{GroupColumn: "reviewer_id"})
	wantWhole(t, d, example)
	wantWhole(t, d, func(row int) int { return row * 7 % 40 })
	if s := splitOf(t, d.Whole(), 1); len(s.Train)+len(s.Valid)+len(s.Test) != 900 {
		t.Errorf("the whole has %d rows to train on", len(s.Train))
	}
}

func TestIDsInTheLabelsOrderAreLeftOut(t *testing.T) {
	for name, id := range map[string]func(i int) int{
		"TicketId": func(i int) int { return i + 1 },
		"OrderNo":  func(i int) int { return 1e10 + i*i },
		"lfd":      func(i int) int { return 1000 + 5*i + i%3 },
	} {
		content := table(name+",a,label", 200, func(i int) string { return fmt.Sprintf("%d,%.3f,%d", id(i), noise(i, 0), i/100) })
		if d := load(t, "a.csv", content, data.Options{}); widthOf(d) != 1 {
			t.Error(d.Summary())
		}
	}
}

func TestAnExactNameWinsForGroupsAndCategories(t *testing.T) {
	content := table("k,K,c,C,label", 200, func(i int) string {
		return fmt.Sprintf("%.3f,%d,%.3f,%d,%d", noise(i, 0), i%25, noise(i, 1), i%3, coin(i))
	})
	d := load(t, "a.csv", content, data.Options{GroupColumn: "K", CategoryColumns: []string{"C"}})
	wantWhole(t, d, func(row int) int { return row % 25 })
	if widthOf(d) != 5 {
		t.Error(d.Summary())
	}
}
