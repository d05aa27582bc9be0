package audit_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/audit"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// clean takes the lines of a file of decisions, with a "|" between them, and returns the copy's path.
func clean(t *testing.T, config curbench.Config, name, decisions string) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	saved := file(t, "decisions.csv", "id,decision,new_label\n"+strings.ReplaceAll(decisions, "|", "\n"))
	_, err := audit.Clean(t.Context(), config, saved, path, options(t))
	return path, err
}

// contents returns the files in a folder.
func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	testenv.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = testenv.Read(t, dir, path)
		}
		return err
	}))
	return files
}

func TestTablesKeepAllElse(t *testing.T) {
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	const more = "c,x\nd,y\ne,x\nf,y\ng,x\nh,y\ni,x\nj,y\n"
	objects := func(between string) (all string) {
		for i := range 8 {
			all += fmt.Sprintf(`%s{"text":"t%d","label":%d}`, between, i, i%2)
		}
		return all
	}
	for name, c := range map[string]struct {
		before, decisions, after string
		how                      data.Options
	}{
		"plain.csv": {
			before:    "text,label\na,x\nb,y\n" + more + "last,x",
			decisions: "0,relabel,y|1,drop,|2,keep,|10,Relabel,Y",
			after:     "text,label\na,y\n" + more + "last,y",
		},
		"excel.csv": {
			before: "\ufeffReviews\r\n\r\nText;Label;Note\r\n\"a;\r\n\"\"b\"\"\";x;=1\r\n;;\r\nno label;;\r\nb;\"y;z\";\r\n" +
				strings.ReplaceAll(more, ",", ";"),
			decisions: "0,relabel,y;z|2,relabel,x",
			after: "\ufeffReviews\r\n\r\nText;Label;Note\r\n\"a;\r\n\"\"b\"\"\";\"y;z\";=1\r\n;;\r\nno label;;\r\nb;\"x\";\r\n" +
				strings.ReplaceAll(more, ",", ";"),
		},
		"quotes.tsv": {
			before:    "label\ttext\nx\t\"a\n" + strings.Repeat("y\t5\" b\n", 9),
			decisions: "0,relabel,y|1,relabel,x",
			after:     "label\ttext\ny\t\"a\nx\t5\" b\n" + strings.Repeat("y\t5\" b\n", 8),
		},
		"wide.csv": {
			before:    utf16("text,label\nsüß,x\nb,y\n" + more),
			decisions: "0,relabel,y|1,drop,",
			after:     utf16("text,label\nsüß,y\n" + more),
		},
		"latin.csv": {
			before:    "s\xfc\xdf,x\nb,\xe9\n" + more,
			how:       data.Options{Encoding: "latin-1", NoHeader: true, TextColumns: []string{"1"}, LabelColumn: "2"},
			decisions: "0,relabel,é",
			after:     "s\xfc\xdf,\xe9\nb,\xe9\n" + more,
		},
		"a.jsonl": {
			before:    `{"label":0,"text":"<a>","more":{"b":[1.50]}}` + "\n" + `{"text":"b","label":1}` + objects("\n"),
			decisions: "0,relabel,1|1,drop,",
			after:     `{"label":1,"text":"<a>","more":{"b":[1.50]}}` + objects("\n") + "\n",
		},
		"a.json": {
			before:    `[{"text":"a","label":"0"}` + objects(",") + `,{"text":"z","label":1}]`,
			decisions: "0,relabel,1|9,drop,",
			after:     "[\n" + `{"text":"a","label":"1"}` + objects(",\n") + "\n]\n",
		},
	} {
		source := file(t, name, c.before)
		path, err := clean(t, curbench.Config{Data: source, Net: "lstm", DataOptions: c.how}, name, c.decisions)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := testenv.Read(t, path); got != c.after || testenv.Read(t, source) != c.before {
			t.Errorf("%s becomes\n%q, not\n%q", name, got, c.after)
		}
	}
}

// The libraries that wrote the binary files read their copies.
func TestArraysAndParquetAsPythonReadsThem(t *testing.T) {
	python, script := testenv.Python(t), filepath.Join("testdata", "binary.py")
	dir := t.TempDir()
	var decisions map[string]string
	testenv.Must(t, json.Unmarshal([]byte(testenv.Run(t, exec.Command(python, script, "write", dir))), &decisions))
	for name, lines := range decisions {
		config := curbench.Config{Data: filepath.Join(dir, name), Net: "mlp"}
		path, err := clean(t, config, name, lines)
		testenv.Must(t, err)
		testenv.Must(t, os.Rename(path, filepath.Join(dir, "cleaned-"+name)))
	}
	if said := testenv.Run(t, exec.Command(python, script, "check", dir)); said != fmt.Sprintln(len(decisions), "files are right") {
		t.Error(said)
	}
}

func TestFolderOfTables(t *testing.T) {
	files := map[string]string{
		"train.csv": "id,text,label\n=a,a,x\nb,b,y\nc,c,x\n",
		"val.csv":   "text,label\nd,x\ne,y\n",
		"test.csv":  "text\nunlabelled\n",
	}
	config := curbench.Config{Data: testenv.Folder(t, files), Net: "lstm"}
	path, err := clean(t, config, "copy", "'=a,drop,|val:1,relabel,x")
	testenv.Must(t, err)
	files["train.csv"], files["val.csv"] = "id,text,label\nb,b,y\nc,c,x\n", "text,label\nd,x\ne,x\n"
	if got := contents(t, path); !reflect.DeepEqual(got, files) {
		t.Errorf("%q", got)
	}
}

func TestImagesMoveToTheirClass(t *testing.T) {
	dir := photoFolder(t)
	testenv.Must(t, os.Rename(filepath.Join(dir, "train/green/wrong.png"), filepath.Join(dir, "train/green/2.png")))
	before, want := contents(t, dir), contents(t, dir)
	path, err := clean(t, curbench.Config{Data: dir, Net: "lenet"}, "copy",
		"train/green/2.png,relabel,red|train/red/4.png,drop,|test/red/small.jpg,relabel,green")
	testenv.Must(t, err)
	want["train/red/2-2.png"], want["test/green/small.jpg"] = want["train/green/2.png"], want["test/red/small.jpg"]
	for _, gone := range []string{"train/green/2.png", "train/red/4.png", "test/red/small.jpg"} {
		delete(want, gone)
	}
	if !reflect.DeepEqual(contents(t, path), want) || !reflect.DeepEqual(contents(t, dir), before) {
		t.Error("the copy is wrong, or the original has changed")
	}
}

func TestGraphsAreNumberedAnew(t *testing.T) {
	files := graphs()
	files["G_edge_labels.txt"] = "a\nb\nc\nd\ne\nf\ng\n" + strings.Repeat("h\n", 34)
	decisions := "1,drop,|3,relabel,1|5,drop,|6,drop,|7,drop,|8,drop,|9,drop,|10,drop,"
	for _, source := range []string{testenv.Folder(t, files), file(t, "G.zip", testenv.Zip(t, files))} {
		path, err := clean(t, curbench.Config{Data: source}, "copy", decisions)
		testenv.Must(t, err)
		want := map[string]string{
			"G_A.txt":               "1, 2\n2, 3\n3, 1\n4, 5\n4, 6\n7, 8\n",
			"G_edge_labels.txt":     "c\nd\ne\nf\ng\nh\n",
			"G_graph_indicator.txt": "1\n1\n1\n2\n2\n2\n3\n3\n",
			"G_node_labels.txt":     "0\n1\n2\n1\n2\n0\n0\n0\n",
			"G_graph_labels.txt":    "-1\n1\n1\n",
		}
		if got := contents(t, path); !reflect.DeepEqual(got, want) {
			t.Errorf("%q", got)
		}
	}
}

func TestAFailedCopyLeavesNothing(t *testing.T) {
	files := graphs()
	files["G_edge_labels.txt"] = "too few\n"
	path, err := clean(t, curbench.Config{Data: testenv.Folder(t, files)}, "copy", "1,drop,")
	testenv.WantError(t, err, "G_edge_labels.txt")
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
