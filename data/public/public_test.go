package public

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/archive"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestAFolderAZipAndADownloadReadAlike(t *testing.T) {
	content := "x,y,label\n" + strings.Repeat("1,2,a\n3,4,b\n5,7,a\n", 5)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(content))
	}))
	defer server.Close()
	t.Setenv("CURBENCH_MIRROR", "")
	s := set{
		name: "few", domain: data.Tabular, table: true, archives: []string{"all.zip"},
		files: []archive.Remote{{Name: "few.csv", URL: server.URL + "/Other.csv"}},
	}
	zipped := testenv.Zip(t, map[string]string{"all/few.csv": content, "all/more.csv": "z\n1\n"})
	empty, hashes := t.TempDir(), map[string]bool{}
	_, err := s.read(t.Context(), data.Request{Store: data.Store{Dir: empty, Offline: true}})
	testenv.WantError(t, err, "Other.csv is missing", filepath.Join(empty, "own", "few", "few.csv"))
	for _, store := range []data.Store{
		{Dir: testenv.Folder(t, map[string]string{"few/few.csv": content}), Offline: true},
		{Dir: testenv.Folder(t, map[string]string{"own/all.zip": zipped}), Offline: true, UnpackDir: t.TempDir()},
		{Dir: empty},
		{Dir: empty, Offline: true},
	} {
		d, err := s.read(t.Context(), data.Request{Store: store})
		testenv.Must(t, err)
		if hashes[d.Hash()] = true; len(d.Labels) != 15 || len(hashes) > 1 {
			t.Errorf("%+v gives %d examples, and %d hashes so far", store, len(d.Labels), len(hashes))
		}
	}
}

func TestTheListedSizesAreTheRealOnes(t *testing.T) {
	store := data.Store{Dir: testenv.Data(t), Offline: true, UnpackDir: t.TempDir()}
	for _, s := range sets {
		t.Run(s.name, func(t *testing.T) {
			if dir, err := s.unpacked(store); dir == "" && err == nil {
				t.Skip("it is not there")
			}
			name, err := data.ParseName(s.name)
			testenv.Must(t, err)
			d, err := name.Source.Streamed().Load(t.Context(), store, data.Options{})
			testenv.Must(t, err)
			if d.Sizes() != s.sizes || len(d.Classes) != s.classes {
				t.Errorf("it has %v and %d classes", d.Sizes(), len(d.Classes))
			}
		})
	}
}
