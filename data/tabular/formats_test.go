package tabular_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// sparkParts returns the files of a folder with some rows of "x,n,w" in twelve parts, of which one is empty.
func sparkParts(t *testing.T, folder, ending, content string) map[string]string {
	type row struct {
		Size  float64 `parquet:"size"`
		Count int     `parquet:"count"`
		Label string  `parquet:"label"`
	}
	files := map[string]string{folder + "_SUCCESS": "", folder + "._SUCCESS.crc": "crc"}
	parts := slices.Collect(slices.Chunk(strings.Fields(content), 5))
	for i, lines := range slices.Insert(parts, 3, nil) {
		text := table("size,count,label", len(lines), func(i int) string { return lines[i] })
		if ending == ".parquet" {
			typed := make([]row, len(lines))
			for i, line := range lines {
				cells := strings.Split(line, ",")
				typed[i].Size, _ = strconv.ParseFloat(cells[0], 64)
				typed[i].Count, _ = strconv.Atoi(cells[1])
				typed[i].Label = cells[2]
			}
			var packed strings.Builder
			testenv.Must(t, parquet.Write(&packed, typed))
			text = packed.String()
		} else if lines == nil {
			text = ""
		}
		name := fmt.Sprintf("part-%d-5f3a-c000%s", i, ending)
		files[folder+name] = text
		files[folder+"."+name+".crc"] = "crc"
	}
	return files
}

func hashOf(t *testing.T, files map[string]string, name string) string {
	t.Helper()
	d, err := loadAs(t, data.Tabular, filepath.Join(testenv.Folder(t, files), name), data.Options{})
	testenv.Must(t, err)
	wantWarnings(t, d)
	return d.Hash()
}

func TestEveryFormatGivesTheTableOfCSV(t *testing.T) {
	body := rows("xnw")
	whole := "size,count,label\n" + body
	want := hashOf(t, map[string]string{"a.csv": whole}, "a.csv")
	for name, content := range map[string]string{
		"a.csv.gz": testenv.Gzip(whole),
		"A.TSV.GZ": testenv.Gzip("\ufeff" + strings.ReplaceAll(whole, ",", "\t")),
		"a.data":   whole,
		"a.dat":    " " + strings.ReplaceAll(whole, ",", "   "),
	} {
		if hashOf(t, map[string]string{name: content}, name) != want {
			t.Errorf("%s is read in another way", name)
		}
	}
	for _, ending := range []string{".csv", ".parquet"} {
		if hashOf(t, sparkParts(t, "", ending, body), "") != want {
			t.Errorf("the parts in %s are read in another way", ending)
		}
	}
	if hashOf(t, map[string]string{"a.csv": whole, "a.csv.gz": "", "codebook.xlsx": ""}, "") != want {
		t.Error("the files beside a table count")
	}
}

func TestSplitsInPartsAndAsTheUCINamesThem(t *testing.T) {
	lines := slices.Collect(strings.Lines(rows("xnw")))
	train, test := strings.Join(lines[:40], ""), strings.Join(lines[40:], "")
	const header = "size,count,label\n"
	want := hashOf(t, map[string]string{"train.csv": header + train, "test.csv": header + test}, "")
	files := sparkParts(t, "train/", ".parquet", train)
	maps.Copy(files, sparkParts(t, "test/", ".csv", test))
	if hashOf(t, files, "") != want {
		t.Error("the parts are read in another way")
	}
	dir := testenv.Folder(t, map[string]string{"a.data": train, "a.test": test, "a.names": "notes"})
	d, err := loadAs(t, data.Tabular, dir, data.Options{})
	testenv.Must(t, err)
	if len(d.Train) != 40 || len(d.Test) != 20 {
		t.Error(d.Summary())
	}
}

func TestBadFilesOfOtherFormatsNameTheCause(t *testing.T) {
	packed := testenv.Gzip("size,count,label\n" + rows("xnw"))
	for _, c := range []struct{ name, content, want string }{
		{"a.xls", "", "save it as .xlsx or as CSV"},
		{"a.ods", "", "save it as .xlsx or as CSV"},
		{"a.parquet.gz", packed, "unpack"},
		{"a.csv.gz", packed[:len(packed)-20], "cut short"},
		{"a.csv.gz", "size,label\n", "not gzip"},
		{"a.xlsx", "\xd0\xcf\x11\xe0", "password"},
		{"a.xlsx", "size,label\n", "not a workbook"},
	} {
		_, err := testenv.LoadPath(t, write(t, c.name, c.content), data.Options{})
		testenv.WantError(t, err, c.name, c.want)
	}
	files := sparkParts(t, "", ".csv", rows("xnw"))
	files["part-20.csv"] = "count,size,label\n1,2,y\n"
	_, err := loadAs(t, data.Tabular, testenv.Folder(t, files), data.Options{})
	testenv.WantError(t, err, "part-20.csv", "are not those of")
}

func TestNamesThatDifferOnlyInCaseAreTwoColumns(t *testing.T) {
	objects := strings.Repeat(`{"Skew":1,"skew":5,"Label":"a"}`+"\n"+`{"Skew":2,"skew":3,"label":"b"}`+"\n", 4)
	d := load(t, "a.csv", "Skew,skew,Label\n"+strings.Repeat("1,5,a\n2,3,b\n", 4), data.Options{})
	if !strings.Contains(d.Summary(), `"Skew" "skew"`) || d.Hash() != load(t, "a.jsonl", objects, data.Options{}).Hash() {
		t.Error(d.Summary())
	}
	given, err := toPredict(t, d, write(t, "new.csv", "Skew,skew\n1,3\n"), data.Options{})
	testenv.Must(t, err)
	swapped, err := toPredict(t, d, write(t, "new.csv", "skew,Skew\n3,1\n"), data.Options{})
	testenv.Must(t, err)
	wantVectors(t, swapped.Examples, vectors(given.Examples)...)
	_, err = toPredict(t, d, write(t, "new.csv", "skew,other\n3,1\n"), data.Options{})
	testenv.WantError(t, err, `"skew"`)

	d = load(t, "a.csv", "Skew,label\n"+strings.Repeat("1,a\n2,b\n", 4), data.Options{})
	_, err = toPredict(t, d, write(t, "new.csv", "Skew,skew\n1,3\n"), data.Options{})
	testenv.WantError(t, err, "but for letter case")
}
