package text_test

import (
	"encoding/csv"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	_ "github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
)

// labelled returns a table that has each label in two rows.
func labelled(separator rune, labels ...string) string {
	var content strings.Builder
	w := csv.NewWriter(&content)
	w.Comma = separator
	_ = w.Write([]string{"text", "label"})
	for row, label := range slices.Concat(labels, labels) {
		_ = w.Write([]string{fmt.Sprint("text ", row), label})
	}
	w.Flush()
	return content.String()
}

func loadLabels(t *testing.T, options data.Options, labels ...string) *data.Dataset {
	t.Helper()
	d, err := loadFile(t, "a.csv", labelled(',', labels...), options)
	testenv.Must(t, err)
	return d
}

func wantClasses(t *testing.T, d *data.Dataset, classes ...string) {
	t.Helper()
	if !slices.Equal(d.Classes, classes) {
		t.Errorf("the classes are %q, not %q", d.Classes, classes)
	}
}

// wantWarning with no parts wants none.
func wantWarning(t *testing.T, d *data.Dataset, parts ...string) {
	t.Helper()
	if len(d.Warnings) != min(len(parts), 1) {
		t.Errorf("the classes %q come with the warnings %q; want %q", d.Classes, d.Warnings, parts)
		return
	}
	for _, part := range parts {
		if !strings.Contains(d.Warnings[0], part) {
			t.Errorf("%q is not in %q", part, d.Warnings[0])
		}
	}
}

func TestMarkersOfNoLabelAreNamed(t *testing.T) {
	for _, labels := range [][]string{
		{"-1", "0", "1", "2"}, {"-1", "0", "1"}, {"-1.0", "0.0", "1.0"}, {"-1", "bad", "good"},
		{"-100", "0", "1"}, {"-999", "1", "2"}, {"-", "bad", "good"}, {"?", "0", "1"}, {".", "1", "2"},
		{"Unlabeled", "bad", "good"}, {"None", "0", "1"}, {"unknown", "False", "True"},
		{`\N`, "bad", "good"}, {"#VALUE!", "1", "2"},
	} {
		marker := labels[0]
		d := loadLabels(t, data.Options{}, labels...)
		wantWarning(t, d, fmt.Sprintf("%q, in 2 rows", marker), "--unlabelled")

		d = loadLabels(t, data.Options{Unlabelled: []string{marker}}, labels...)
		wantClasses(t, d, labels[1:]...)
		wantWarning(t, d, "skipped 2 rows without a label", "line 2")

		wantWarning(t, loadLabels(t, data.Options{ExactLabels: true}, labels...))
	}
}

func TestClassesThatLookLikeMarkersStay(t *testing.T) {
	for _, labels := range [][]string{
		{"-1", "1"}, {"-1", "+1"}, {"-1.0", "1.0"}, {"-2", "-1", "0", "1"}, {"EU", "NA"}, {"+", "-"},
		{"!", ".", "?"}, {"mild", "none", "unknown"},
	} {
		d := loadLabels(t, data.Options{}, labels...)
		wantClasses(t, d, labels...)
		wantWarning(t, d)
	}
}

func TestNAAmongNumbersIsNoLabel(t *testing.T) {
	for _, labels := range [][]string{{"NA", "0", "1"}, {"<NA>", "1.5", "2"}, {"NA", "FALSE", "TRUE"}, {"null", "-1", "1"}} {
		d := loadLabels(t, data.Options{}, labels...)
		wantClasses(t, d, labels[1:]...)
		wantWarning(t, d, "skipped 2 rows without a label")
		if blank := loadLabels(t, data.Options{}, "", labels[1], labels[2]); d.Hash() != blank.Hash() {
			t.Errorf("%q is not read as an empty cell is", labels[0])
		}
	}
}

func TestUnlabelledTakesAnySpellingAndSeveralValues(t *testing.T) {
	d := loadLabels(t, data.Options{Unlabelled: []string{"-1", "todo"}}, "-1.0", "TODO", "0", "1")
	wantClasses(t, d, "0", "1")
	d = loadLabels(t, data.Options{Unlabelled: []string{"a"}, ExactLabels: true}, "a", "A", "b")
	wantClasses(t, d, "A", "b")
	d = loadLabels(t, data.Options{Unlabelled: []string{"later"}}, "todo", "0", "1")
	wantWarning(t, d, `no row has the label "later"`)
}

func TestListsOfLabelsAreRefused(t *testing.T) {
	for _, labels := range [][]string{
		{"['bad']", "['good', 'gift']"}, {`["bad"]`, `["good","gift"]`}, {"[]", "[1, 2]"}, {"[1 0 0]", "[0 1 1]"},
		{"['bad']", "['good' 'gift']"}, {"('bad',)", "('good', 'gift')"}, {"{bad}", "{good,gift}"},
		{"bad", `c("good", "gift")`}, {"1", "c(1, 2)"}, {"good", "good|gift", "bad", "bad|gift"},
		{"good", "good; gift", "gift"}, {"3", "3,12", "12", "3,7,12"},
	} {
		_, err := loadFile(t, "a.csv", labelled(',', labels...), data.Options{})
		testenv.WantError(t, err, "a.csv, line ", "several labels", "--exact-labels")
		if d := loadLabels(t, data.Options{ExactLabels: true}, labels...); len(d.Classes) != len(labels) {
			t.Errorf("%q gives %q", labels, d.Classes)
		}
	}
	_, err := loadFile(t, "a.jsonl", `{"text":"a","label":["good","gift"]}`, data.Options{})
	testenv.WantError(t, err, "line 1", "several labels")

	for _, labels := range [][]string{
		{"(0, 10]", "(10, 20]"}, {"(10,20]", "[0,10]"}, {"[neg]", "[pos]"}, {"['bad']", "['good']"},
		{"arts", "arts, culture"}, {"no", "no, never", "yes", "yes, often"}, {"a|x", "a|y", "b|x", "b|y"},
		{"1", "1,5", "4,5", "5"},
	} {
		d := loadLabels(t, data.Options{}, labels...)
		wantClasses(t, d, labels...)
		wantWarning(t, d)
	}
}

// codes returns 1.1 to 5.5.
func codes(point string) (labels []string) {
	for i := range 25 {
		labels = append(labels, fmt.Sprint(1+i/5, point, 1+i%5))
	}
	return labels
}

func TestExactLabels(t *testing.T) {
	for _, c := range []struct {
		labels []string
		merged int
	}{
		{[]string{"no", "no.", "yes", "yes."}, 2},
		{[]string{"0", "1", "False", "True"}, 2},
		{[]string{"A", "B", "a", "b"}, 2},
		{[]string{"1", "1.0", "2"}, 2},
	} {
		d := loadLabels(t, data.Options{}, c.labels...)
		if len(d.Classes) != c.merged || !strings.Contains(d.Summary(), "--exact-labels") {
			t.Error(d.Summary())
		}
		d = loadLabels(t, data.Options{ExactLabels: true}, c.labels...)
		wantClasses(t, d, c.labels...)
		if d.Metric != metric.Accuracy || strings.Contains(d.Summary(), "--exact-labels") {
			t.Errorf("%s is scored by %s", d.Summary(), d.Metric)
		}
	}
}

func TestExactLabelsOfImageFolders(t *testing.T) {
	picture := testenv.PNG(image.NewGray(image.Rect(0, 0, 1, 1)))
	files := map[string]string{}
	for _, class := range []string{"1", "1.0", "2"} {
		files[class+"/a.png"] = picture
		files[class+"/b.png"] = picture
	}
	d, err := testenv.LoadPath(t, testenv.Folder(t, files), data.Options{ExactLabels: true})
	testenv.Must(t, err)
	wantClasses(t, d, "1", "1.0", "2")
}

func TestLabelsWithDecimalCommas(t *testing.T) {
	_, err := loadFile(t, "a.csv", labelled(';', append(codes(","), "1", "2")...), data.Options{})
	testenv.WantError(t, err, "holds a quantity")
	d := loadLabels(t, data.Options{}, "10", "2,5", "9")
	wantClasses(t, d, "2,5", "9", "10")
	if !slices.Equal(d.Labels[:3], []int{2, 0, 1}) {
		t.Errorf("the labels are %v", d.Labels)
	}
}
