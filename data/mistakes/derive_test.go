package mistakes

import (
	"cmp"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func setNamed(name string) set {
	return sets[slices.IndexFunc(sets, func(s set) bool { return s.name == name })]
}

func wantPrepared(t *testing.T, s set, got tables) {
	t.Helper()
	want, _, err := s.prepared(filepath.Dir(testenv.MistakesZip(t, s.name)))
	testenv.Must(t, err)
	for name, rows := range s.files(&got) {
		if wanted := *s.files(&want)[name]; len(wanted) < 100 || !reflect.DeepEqual(*rows, wanted) {
			t.Errorf("%s differs from the prepared one: %d rows and %d", name, len(*rows), len(wanted))
		}
	}
}

func TestOriginalsGiveThePreparedTables(t *testing.T) {
	store := data.Store{Dir: testenv.Data(t), Offline: true}
	for _, s := range sets {
		t.Run(s.name, func(t *testing.T) {
			if file := s.originals[len(s.originals)-1]; file.personal {
				if content, _ := s.local(store.Dir, file); content == nil {
					t.Skipf("needs %s, which holds account ids, at %s in the test data", file.name, s.folder)
				}
			}
			got, err := s.fromOriginals(t.Context(), store)
			testenv.Must(t, err)
			wantPrepared(t, s, got)
		})
	}
}

// serve has the originals at their addresses, as sources.csv lists them. Some files may be replaced, by name.
func serve(t *testing.T, replaced map[string]string) *httptest.Server {
	files := testenv.Unzip(t, testenv.Data(t), "real", "originals.zip")
	listed, err := csv.NewReader(strings.NewReader(files["sources.csv"])).ReadAll()
	testenv.Must(t, err)
	mux := http.NewServeMux()
	for _, row := range listed[1:] {
		content := cmp.Or(replaced[path.Base(row[2])], files[row[0]+"/"+row[2]])
		mux.HandleFunc("/"+path.Join(row[:3]...), func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprint(w, content)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Setenv("CURBENCH_MIRROR", server.URL)
	return server
}

func TestDownloadsAreKept(t *testing.T) {
	serve(t, nil)
	dir := t.TempDir()
	for _, offline := range []bool{false, true} {
		for _, s := range slices.DeleteFunc(slices.Clone(sets), func(s set) bool { return s.name == "music" }) {
			got, err := s.find(t.Context(), data.Store{Dir: dir, Offline: offline})
			testenv.Must(t, err)
			wantPrepared(t, s, got)
		}
	}
}

func TestFailedDownloadsSayWhereToPutTheFiles(t *testing.T) {
	server := serve(t, map[string]string{"train.json": "{}"})
	s, dir := setNamed("youtube"), t.TempDir()
	place := filepath.Join(dir, "real", "JerrryNie", "DyGen", "datasets", "youtube", "train.json")
	_, err := s.find(t.Context(), data.Store{Dir: dir})
	testenv.WantError(t, err, "SHA-256", server.URL, "put it at "+place+"; do the same with test.json")
	_, err = s.find(t.Context(), data.Store{Dir: dir, Offline: true})
	testenv.WantError(t, err, "downloads are off", "put it at "+place)

	testenv.Must(t, os.WriteFile(place, nil, 0o666))
	_, err = s.find(t.Context(), data.Store{Dir: dir})
	testenv.WantError(t, err, place+" has the SHA-256", "replace it with https://raw.githubusercontent.com/")
}

// The votes are simulated: each song gets its prepared label twice, and another class once.
func TestMusicKeepsNoAccountIDs(t *testing.T) {
	s, dir := setNamed("music"), t.TempDir()
	want, _, err := s.prepared(testenv.Data(t))
	testenv.Must(t, err)
	gold, err := s.local(testenv.Data(t), s.originals[0])
	testenv.Must(t, err)
	files, err := separated([][]byte{gold}, ',')
	testenv.Must(t, err)
	newDraws().shuffle(files[0])
	votes := "id,annotator,class\n"
	for i, song := range files[0] {
		row := want.train[i+1]
		votes += fmt.Sprintf("%s,account1,other\n%[1]s,account2,%s\n%[1]s,account3,%[2]s\n", song[0], row[len(row)-1])
	}
	s.originals = slices.Clone(s.originals)
	s.originals[2].sha256 = fmt.Sprintf("%x", sha256.Sum256([]byte(votes)))
	serve(t, map[string]string{s.originals[2].name: votes})

	for _, offline := range []bool{false, true} {
		got, err := s.find(t.Context(), data.Store{Dir: dir, Offline: offline})
		testenv.Must(t, err)
		wantPrepared(t, s, got)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, group, s.folder, "*")); len(left) != 2 {
		t.Errorf("the downloads that are kept are %q", left)
	}
}
