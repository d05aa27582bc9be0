package hub_test

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// answering starts a hub that refuses everything, with some headers.
func answering(t *testing.T, status int, headers ...string) {
	newMock(t).Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
	})
}

func TestASpentRateLimitGivesTheWait(t *testing.T) {
	answering(t, http.StatusTooManyRequests, `RateLimit: "resolvers";r=0;t=599`, "Retry-After: 0")
	testenv.WantError(t, read(t, "good"), "a wait of 10m0s")
	answering(t, http.StatusTooManyRequests, `RateLimit: "resolvers";r=10;t=599`, "Retry-After: 0")
	testenv.WantError(t, read(t, "good"), "the last of 6 tries")
	answering(t, http.StatusServiceUnavailable, `RateLimit: "resolvers";r=0;t=599`, "Retry-After: 0")
	testenv.WantError(t, read(t, "good"), "the last of 6 tries")
}

func TestADenialIsGivenItsReason(t *testing.T) {
	for _, c := range []struct {
		status              int
		header, token, want string
	}{
		{401, "X-Error-Message: Invalid credentials in Authorization header", "old", "HF_TOKEN is wrong or has expired"},
		{401, "X-Error-Code: GatedRepo", "", "/team/net, and set HF_TOKEN"},
		{403, "X-Error-Code: GatedRepo", "mine", "gated: ask for access"},
		{403, "X-Error-Message: Access to this resource is disabled.", "mine", "is disabled"},
		{401, "X-Error-Code: RepoNotFound", "", "private or does not exist: check the name"},
	} {
		answering(t, c.status, c.header)
		t.Setenv("HF_TOKEN", c.token)
		err := read(t, "good")
		testenv.WantError(t, err, c.want)
		wantMissing(t, err, false)
		if strings.Contains(err.Error(), "check the name") != strings.Contains(c.want, "check the name") {
			t.Errorf("the name is blamed: %v", err)
		}
	}
}

func TestATokenCanBeHeldBack(t *testing.T) {
	newMock(t)
	t.Setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "true")
	testenv.WantError(t, read(t, "good"), "401", "unset HF_HUB_DISABLE_IMPLICIT_TOKEN")
	t.Setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "0")
	testenv.Must(t, read(t, "good"))
}

func TestShardsComeWithTheirIndex(t *testing.T) {
	files := map[string]string{
		"model.safetensors.index.json": `{"weight_map": {"a": "1.safetensors", "b": "2.safetensors"}}`,
		"1.safetensors":                "one",
		"2.safetensors":                "two",
		"bad.safetensors.index.json":   `{"weight_map": {"a": "../1.safetensors"}}`,
	}
	newMock(t).Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Repo-Commit", commit)
		content, found := files[path.Base(r.URL.Path)]
		if !found {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha1.Sum([]byte(content))))
		_, _ = fmt.Fprint(w, content)
	})
	index, err := open(t).Path("model.safetensors")
	testenv.Must(t, err)
	if dir := filepath.Dir(index); testenv.Read(t, dir, "1.safetensors")+testenv.Read(t, dir, "2.safetensors") != "onetwo" {
		t.Error("the shards have other contents")
	}
	testenv.WantError(t, read(t, "bad.safetensors"), "does not lie beside it")

	t.Setenv("HF_HUB_OFFLINE", "1")
	testenv.Must(t, read(t, "model.safetensors"))
	testenv.Must(t, os.Remove(filepath.Join(filepath.Dir(index), "2.safetensors")))
	testenv.WantError(t, read(t, "model.safetensors"), "2.safetensors is not in")
}
