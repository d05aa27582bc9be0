package graph

import (
	"archive/zip"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/archive"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestTUByPathAndName(t *testing.T) {
	files := map[string]string{}
	for name, content := range smallTU("", same) {
		files[strings.Replace(name, "MUTAG", "IMDB-BINARY", 1)] = content
	}
	delete(files, "IMDB-BINARY_node_labels.txt")
	dir, packed := testenv.Folder(t, files), testenv.Folder(t, map[string]string{"mine.zip": testenv.Zip(t, files)})
	named, err := testenv.Load(t, "IMDB-BINARY-noise-0.2", dir)
	testenv.Must(t, err)
	if set := named.Examples.(*Set); !slices.Equal(set.nodes, []int32{1, 1, 1, 1, 0}) || set.NodeKinds[0] != 2 || named.Status != data.Own {
		t.Errorf("the degrees are %v", set.nodes)
	}
	for _, path := range []string{dir, filepath.Join(packed, "mine.zip")} {
		d, err := testenv.LoadPath(t, path, data.Options{})
		if testenv.Must(t, err); d.Hash() != named.Hash() {
			t.Errorf("%s holds other data", path)
		}
	}
}

func TestNewGraphsKeepTheTrainedLabels(t *testing.T) {
	d, err := testenv.LoadPath(t, testenv.Folder(t, smallTU("", same)), data.Options{})
	testenv.Must(t, err)
	set := d.Examples.(*Set)
	conformed, err := set.Conform([]byte(`{"node_kinds": [7], "first_label": -1}`))
	if testenv.Must(t, err); !slices.Equal(conformed.(*Set).nodes, []int32{2, 3, 4, 2, 2}) {
		t.Errorf("the nodes are %v", conformed.(*Set).nodes)
	}
	_, err = set.Conform([]byte(`{"node_kinds": [3]}`))
	testenv.WantError(t, err, "label 3", "0 to 2")
}

func TestArchivesThatUnpackTooFar(t *testing.T) {
	var content strings.Builder
	w := zip.NewWriter(&content)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "BIG_A.txt", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	testenv.Must(t, errors.Join(err, w.Close()))
	dir := testenv.Folder(t, map[string]string{"big.zip": content.String(), "big.gz": strings.Repeat(testenv.Gzip(string(make([]byte, 1<<20))), 300)})
	_, err = testenv.LoadPath(t, filepath.Join(dir, "big.zip"), data.Options{})
	testenv.WantError(t, err, "big.zip unpacks to more than 268.4 MB")
	testenv.WantError(t, archive.Folder(dir).Stream("big.gz", func(io.Reader) error { return nil }), "big.gz unpacks to more than")
}
