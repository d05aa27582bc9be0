package tabular_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestAnExactNameWinsOverOneInAnotherCase(t *testing.T) {
	content := "X,x,Y,y\n" + rows("xxwd")
	for _, c := range []struct{ label, ignored, input string }{{"Y", "X", "x"}, {"y", "x", "X"}} {
		d := load(t, "a.csv", content, data.Options{LabelColumn: c.label, IgnoreColumns: []string{c.ignored}})
		if note := d.Notes[0]; !strings.Contains(note, `labels from "`+c.label) || !strings.Contains(note, `numbers from "`+c.input) {
			t.Error(note)
		}
	}
	d, err := loadAs(t, data.Text, write(t, "a.csv", content), data.Options{TextColumns: []string{"X"}, LabelColumn: "Y"})
	testenv.Must(t, err)
	if note := d.Notes[0]; !strings.Contains(note, `text from "X"`) || !strings.Contains(note, `labels from "Y"`) {
		t.Error(note)
	}
}

func TestGzippedSplitsKeepTheirIDs(t *testing.T) {
	train, test := "size,count,label\n"+rows("xnw"), "size,count,label\n0.5,3,y\n"
	packed := map[string]string{"train.csv.gz": testenv.Gzip(train), "test.csv.gz": testenv.Gzip(test)}
	if hashOf(t, packed, "") != hashOf(t, map[string]string{"train.csv": train, "test.csv": test}, "") {
		t.Error("they are read in another way")
	}
}

func TestPartsAreCopiedAsParts(t *testing.T) {
	splits := sparkParts(t, "train/", ".parquet", rows("xnw"))
	maps.Copy(splits, sparkParts(t, "test/", ".csv", rows("nnw")))
	for _, files := range []map[string]string{sparkParts(t, "", ".parquet", rows("xnw")), splits} {
		d, err := loadAs(t, data.Tabular, testenv.Folder(t, files), data.Options{})
		testenv.Must(t, err)
		target := filepath.Join(t.TempDir(), "copy")
		testenv.Must(t, d.Origin.Copy(t.Context(), target, map[int]string{0: "", 21: "maybe"}))
		copied, err := loadAs(t, data.Tabular, target, data.Options{})
		testenv.Must(t, err)
		if d.Origin.Ending() != "" || len(copied.Labels) != len(d.Labels)-1 || copied.Classes[copied.Labels[20]] != "maybe" {
			t.Error(copied.Summary())
		}
	}
}
