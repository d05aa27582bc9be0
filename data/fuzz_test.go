package data_test

import (
	"image"
	"image/jpeg"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/graph"
	_ "github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// fuzzFiles changes one of some good files at a time. The reader must refuse them, or give data that can be
// split and batched. The dataset is a registered name or, starting with "./", a path among the files.
func fuzzFiles(f *testing.F, dataset string, good map[string]string) {
	names := slices.Sorted(maps.Keys(good))
	for i, name := range names {
		f.Add(uint8(i), []byte(good[name]))
	}
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		files := maps.Clone(good)
		files[names[int(which)%len(names)]] = string(content)
		unchanged := maps.Equal(files, good)
		for name, content := range files {
			if strings.HasSuffix(name, ".gz") {
				files[name] = testenv.Gzip(content)
			}
		}
		dir := testenv.Folder(t, files)
		d, err := testenv.LoadPath(t, filepath.Join(dir, dataset), data.Options{})
		if !strings.HasPrefix(dataset, "./") {
			d, err = testenv.Load(t, dataset, dir)
		}
		if unchanged {
			testenv.Must(t, err)
		} else if err != nil {
			return
		}
		rows := data.Span(0, d.Examples.Len())
		if d.Hash() == "" || d.Summary() == "" || len(rows) > 0 && d.RowID(len(rows)-1) == "" {
			t.Error("the data does not describe itself")
		}
		_, _ = d.Split(data.Setting{Imbalance: 2}, 1)
		switch set := d.Examples.(type) {
		case *graph.Set:
			set.Inputs(true, nil).NewBatch().Load(rows, data.View{})
		case *vision.Set:
			set.NewBatch().Load(rows, data.View{Augment: true})
		}
	})
}

func FuzzSeparated(f *testing.F) {
	fuzzFiles(f, "./", map[string]string{"train.csv": "Title\nid;text;label\n1;\"a\nb\";x\n2;c;y\n3;d;y\n", "dev.tsv": "text\tlabel\n\"e\ty\n"})
}

func FuzzJSONLines(f *testing.F) {
	fuzzFiles(f, "./a.jsonl", map[string]string{"a.jsonl": `{"text":"a","label":1,"split":"train"}` + "\n" + `{"text":"b","label":false,"split":"train"}` + "\n" +
		`{"text":"c","label":true,"split":"dev"}`})
}

func FuzzParquet(f *testing.F) {
	type row struct {
		Text  string `parquet:"text,dict,optional"`
		Label int64  `parquet:"label,snappy"`
	}
	var content strings.Builder
	testenv.Must(f, parquet.Write(&content, []row{{"a", 0}, {"b", 1}, {"a", 1}}))
	fuzzFiles(f, "./a.parquet", map[string]string{"a.parquet": content.String()})
}

func FuzzGLUE(f *testing.F) {
	const rows = "index\tsentence1\tsentence2\tscore\n0\ta\t\"b\t2.5\n"
	fuzzFiles(f, "stsb", map[string]string{"STS-B/train.tsv": rows, "STS-B/dev.tsv": rows})
}

func FuzzIDX(f *testing.F) {
	fuzzFiles(f, "./", map[string]string{
		"train-images-idx3-ubyte": "\x00\x00\x08\x03\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x02abcd", "train-labels-idx1-ubyte": "\x00\x00\x08\x01\x00\x00\x00\x02\x00\x01",
	})
}

func FuzzImages(f *testing.F) {
	picture := image.NewGray(image.Rect(0, 0, 3, 2))
	var photo strings.Builder
	testenv.Must(f, jpeg.Encode(&photo, picture, nil))
	const exif = "\xff\xd8\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	fuzzFiles(f, "./", map[string]string{"a/1.png": testenv.PNG(picture), "b/1.jpg": exif + photo.String()[2:]})
}

func FuzzTU(f *testing.F) {
	fuzzFiles(f, "./", map[string]string{
		"X_A.txt": "1, 2\n2, 1\n", "X_graph_indicator.txt": "1\n1\n2\n", "X_graph_labels.txt": "1\n-1\n", "X_node_labels.txt": "0\n3\n1\n",
	})
}

func FuzzOGB(f *testing.F) {
	files := map[string]string{}
	for name, content := range map[string]string{
		"raw/graph-label": "0\n1\n0\n", "raw/num-node-list": "2\n1\n1\n", "raw/num-edge-list": "1\n0\n0\n", "raw/edge": "0,1\n", "raw/edge-feat": "1,0,1\n",
		"raw/node-feat": strings.Repeat("5,0,4,5,3,0,2,0,0\n", 4), "split/scaffold/train": "0\n", "split/scaffold/valid": "1\n", "split/scaffold/test": "2\n",
	} {
		files["hiv/"+name+".csv.gz"] = content
	}
	fuzzFiles(f, "molhiv", files)
}

func FuzzJSONArray(f *testing.F) {
	fuzzFiles(f, "./a.json", map[string]string{"a.json": "[\n" + `{"text":"a","label":1,"x":NaN}, {"text":"b","label":0}]`})
}
