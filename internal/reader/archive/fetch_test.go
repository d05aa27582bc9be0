package archive_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/archive"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestDownloads(t *testing.T) {
	content := testenv.Zip(t, map[string]string{"set/marker.txt": strings.Repeat("x", 5000)})
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	cut := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(content)))
		_, _ = fmt.Fprint(w, content[:1000])
	}
	send := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
		}
	}
	for name, c := range map[string]struct {
		serve        http.HandlerFunc
		sum, failure string
	}{
		"whole": {send(content), sum, ""},
		"resumed": {func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Range") == "bytes=1000-" {
				send(content)(w, r)
			} else {
				cut(w, r)
			}
		}, sum, ""},
		"always cut":            {cut, sum, "the transfer stopped after 1000 bytes"},
		"cut without checksum":  {send(content[:1000]), "", "cut short or damaged"},
		"other bytes":           {send(content + "!"), sum, "have the SHA-256"},
		"web page":              {send("<!DOCTYPE html><title>Sign in</title>"), "", "a web page, which begins \"<!DOCTYPE html><title>Sign in"},
		"no such file upstream": {http.NotFound, sum, "404 Not Found"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(c.serve)
			defer server.Close()
			t.Setenv("CURBENCH_MIRROR", server.URL)
			spec := archive.Spec{
				Remote: archive.Remote{URL: "https://data.invalid/files/set.zip", SHA256: c.sum},
				Group:  "group", Folders: []string{"set"}, Marker: "marker.txt",
			}
			dir := t.TempDir()
			place := filepath.Join(dir, "group", "set.zip")
			files, err := spec.Open(t.Context(), data.Store{Dir: dir})
			if c.failure == "" {
				testenv.Must(t, err)
				if files.Close(); testenv.Read(t, place) != content {
					t.Error("the file differs from what was served")
				}
				return
			}
			testenv.WantError(t, err, c.failure, server.URL+"/files/set.zip", place)
			if _, err := os.Stat(place); err == nil {
				t.Error("what came was kept as the dataset")
			}
		})
	}
}
