package text_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// arrowFile returns one of the files that bench/fixtures/tables.py makes.
func arrowFile(t *testing.T, name string) string {
	return string(testenv.Fixture[[]byte](t, "parquet")[name])
}

func TestHuggingFaceClassLabels(t *testing.T) {
	dir := testenv.Folder(t, map[string]string{
		"data/train-00000-of-00001.parquet":      arrowFile(t, "class_label"),
		"data/validation-00000-of-00001.parquet": arrowFile(t, "other_order"),
		"data/test-00000-of-00001.parquet":       arrowFile(t, "hidden"),
	})
	d, err := testenv.LoadPath(t, dir, data.Options{})
	testenv.Must(t, err)
	wantClasses(t, d, "poor", "great", "Great")
	if !slices.Equal(d.Labels, []int{0, 1, 2, 0, 1, 2, 2, 0, 1, 2, 2, 0, 1, 2}) || d.RowID(3) != "4" ||
		len(d.Warnings) != 3 || !strings.Contains(d.Warnings[0], "has no labels") ||
		!strings.Contains(d.Warnings[1], "2 rows without a label") ||
		!strings.Contains(d.Warnings[2], "left out 6 training examples") {
		t.Errorf("read %v as %s", d.Labels, d.Summary())
	}

	d, err = testenv.LoadPath(t, dir, data.Options{Unlabelled: []string{"poor"}})
	testenv.Must(t, err)
	wantClasses(t, d, "great", "Great")

	_, err = loadFile(t, "a.parquet", arrowFile(t, "too_few_names"), data.Options{})
	testenv.WantError(t, err, "row 3", "the label is 2", "0 to 1")

	// Outside a ClassLabel, −1 may be a class.
	d, err = loadFile(t, "a.parquet", arrowFile(t, "plain_numbers"), data.Options{})
	testenv.Must(t, err)
	wantClasses(t, d, "-1", "0", "1")
	wantWarning(t, d, "--unlabelled -1")
}

func TestClassLabelsServeFilesWithoutThem(t *testing.T) {
	dir := testenv.Folder(t, map[string]string{
		"train.parquet": arrowFile(t, "class_label"),
		"valid.csv":     "text,label\nx,1\ny,poor\n",
	})
	d, err := testenv.LoadPath(t, dir, data.Options{})
	testenv.Must(t, err)
	if got := d.LabelsOf(d.Test); !slices.Equal(got, []int{1, 0}) || len(d.Classes) != 3 {
		t.Errorf("read %v as %s", got, d.Summary())
	}
}

func TestParquetNumbersThatAreStoredAsOthers(t *testing.T) {
	for name, classes := range map[string][]string{
		"decimal":            {"-1.5", "0", "2.25", "10"},
		"decimal_as_integer": {"-1.5", "0", "2.25", "10"},
		"decimal_256":        {"-1.5", "0", "2.25", "10"},
		"float16":            {"-2.5", "0.1", "1"},
	} {
		d, err := loadFile(t, "a.parquet", arrowFile(t, name), data.Options{})
		testenv.Must(t, err)
		wantClasses(t, d, classes...)
		if d.Labels[0] != len(classes)-1 || len(d.Labels) != 2*len(classes) {
			t.Errorf("%s has the labels %v", name, d.Labels)
		}
	}

	_, err := loadFile(t, "a.parquet", arrowFile(t, "lists"), data.Options{})
	testenv.WantError(t, err, `"label" holds a list`, "several labels")
}
