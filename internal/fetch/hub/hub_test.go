package hub_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/fetch/hub"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

const folder = "models--team--net"

var commit = strings.Repeat("a", 40)

// mock is a hub with the one model team/net, for those who have the token "secret".
type mock struct {
	*httptest.Server
	home     string // the user's
	requests atomic.Int32
	// flaky refuses every other request.
	flaky atomic.Bool
}

func newMock(t *testing.T) *mock {
	m := &mock{home: t.TempDir()}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	for name := range strings.FieldsSeq(`HF_HOME HF_HUB_CACHE HUGGINGFACE_HUB_CACHE XDG_CACHE_HOME
		HF_TOKEN_PATH HUGGING_FACE_HUB_TOKEN HF_HUB_DISABLE_IMPLICIT_TOKEN HF_HUB_OFFLINE TRANSFORMERS_OFFLINE`) {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", m.home)
	t.Setenv("USERPROFILE", m.home)
	t.Setenv("HF_ENDPOINT", m.URL)
	t.Setenv("HF_TOKEN", "secret")
	t.Chdir(t.TempDir()) // where a ~ that was not expanded would lead
	return m
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if m.requests.Add(1)%2 == 1 && m.flaky.Load() {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	dir, name := path.Split(strings.Replace(r.URL.Path, commit, "main", 1))
	if r.Header.Get("Authorization") != "Bearer secret" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	if dir != "/team/net/resolve/main/" || name == "blocked" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("X-Repo-Commit", commit)
	if name == "absent" {
		w.Header().Set("X-Error-Code", "EntryNotFound")
		http.NotFound(w, r)
		return
	}
	w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(name))))
	_, _ = fmt.Fprint(w, "good")
}

func (m *mock) cache() string { return filepath.Join(m.home, ".cache", "huggingface", "hub", folder) }

func open(t *testing.T) *hub.Model {
	model, err := hub.Open(t.Context(), "team/net", data.Store{})
	testenv.Must(t, err)
	return model
}

func read(t *testing.T, name string) error {
	_, err := open(t).Read(name)
	return err
}

func wantMissing(t *testing.T, err error, want bool) {
	t.Helper()
	if err == nil || errors.Is(err, fs.ErrNotExist) != want {
		t.Errorf("whether the file counts as missing should be %v, but the error is: %v", want, err)
	}
}

func TestFetchingFillsTheUsualCache(t *testing.T) {
	server := newMock(t)
	testenv.Must(t, read(t, "good"))
	if testenv.Read(t, server.cache(), "refs/main") != commit ||
		testenv.Read(t, server.cache(), "snapshots", commit, "good") != "good" {
		t.Error("the cache has another layout than Hugging Face's")
	}
	testenv.WantError(t, read(t, "changed"), "SHA-256")
	testenv.WantError(t, read(t, "absent"), server.URL, "404")
	t.Setenv("HF_HUB_OFFLINE", "1")
	testenv.Must(t, read(t, "good"))
	testenv.WantError(t, read(t, "changed"), "downloads are off")
}

func TestABusyHubIsAskedAgain(t *testing.T) {
	server := newMock(t)
	server.flaky.Store(true)
	testenv.Must(t, read(t, "good"))
	if got := server.requests.Load(); got != 4 {
		t.Errorf("%d requests were made, not two for the description and two for the content", got)
	}
}

func TestAnAbsenceIsRemembered(t *testing.T) {
	server := newMock(t)
	wantMissing(t, read(t, "absent"), true)
	if testenv.Read(t, server.cache(), "refs/main") != commit ||
		testenv.Read(t, server.cache(), ".no_exist", commit, "absent") != "" {
		t.Error("the cache has another layout than Hugging Face's")
	}
	wantMissing(t, read(t, "absent"), true)
	if got := server.requests.Load(); got != 1 {
		t.Errorf("the hub was asked %d times", got)
	}

	wantMissing(t, read(t, "blocked"), true)
	if _, err := os.Stat(filepath.Join(server.cache(), ".no_exist", commit, "blocked")); err == nil {
		t.Error("a 404 that names no commit was remembered")
	}
}

func TestAnAbsenceThatPythonRecordedNeedsNoRequest(t *testing.T) {
	server := newMock(t)
	t.Setenv("HF_HUB_CACHE", testenv.Folder(t, map[string]string{
		folder + "/refs/main":                               commit,
		folder + "/.no_exist/" + commit + "/tokenizer.json": "",
	}))
	wantMissing(t, read(t, "tokenizer.json"), true)
	if got := server.requests.Load(); got != 0 {
		t.Errorf("the hub was asked %d times", got)
	}
}

func TestWithoutANetworkTheCacheServes(t *testing.T) {
	server := newMock(t)
	downloading := open(t)
	_, err := downloading.Read("good")
	testenv.Must(t, err)
	server.Close()

	testenv.Must(t, read(t, "good"))
	wantMissing(t, read(t, "other"), true)

	// A connection that breaks during the first download must not leave a model without a part.
	_, err = downloading.Read("other")
	wantMissing(t, err, false)

	t.Setenv("HF_HUB_CACHE", t.TempDir())
	wantMissing(t, read(t, "other"), false)
}

func TestPathsInTheEnvironmentAreExpanded(t *testing.T) {
	for _, c := range []struct{ variables, cache, token string }{
		{"", ".cache/huggingface/hub", ".cache/huggingface/token"},
		{"XDG_CACHE_HOME=~/x", "x/huggingface/hub", "x/huggingface/token"},
		{"HF_HOME=~/hf XDG_CACHE_HOME=~/x", "hf/hub", "hf/token"},
		{"HF_HOME=~", "hub", "token"},
		{"HF_HOME=$HOME/${PART}/$NOT_SET PART=a", "a/$NOT_SET/hub", "a/$NOT_SET/token"},
		{"HF_HOME=~/hf HUGGINGFACE_HUB_CACHE=~/old HF_TOKEN_PATH=~/key", "old", "key"},
		{"HF_HOME=~/hf HUGGINGFACE_HUB_CACHE=~/old HF_HUB_CACHE=~/new~", "new~", "hf/token"},
	} {
		t.Run(c.cache, func(t *testing.T) {
			server := newMock(t)
			t.Setenv("HF_TOKEN", "")
			for assignment := range strings.FieldsSeq(c.variables) {
				name, value, _ := strings.Cut(assignment, "=")
				t.Setenv(name, value)
			}
			token := filepath.Join(server.home, c.token)
			testenv.Must(t, os.MkdirAll(filepath.Dir(token), 0o777))
			testenv.Must(t, os.WriteFile(token, []byte("secret\n"), 0o600))

			testenv.Must(t, read(t, "good"))
			if testenv.Read(t, server.home, c.cache, folder, "refs/main") != commit {
				t.Error("the cache is elsewhere")
			}
		})
	}
}
