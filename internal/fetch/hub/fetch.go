package hub

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/curbench-go/curbench/internal/fetch/download"
)

// A commit and a file's tag are hashes. They become parts of paths.
var hash = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// fetch puts a file into the cache, or else the fact that the model has no such file.
func (m *Model) fetch(url, name string) (string, error) {
	file := download.File{URL: url, Header: http.Header{}, Name: m.Where(name), Progress: m.store.Progress}
	if token, _ := token(); token != "" {
		file.Header.Set("Authorization", "Bearer "+token)
	}
	var answer http.Header
	err := download.Retry(m.ctx, m.store.Progress, func() (err error) {
		answer, err = m.describe(file)
		return err
	})
	commit := answer.Get("X-Repo-Commit")
	// Only the hub names a commit. A proxy's 404 says nothing that would stay true.
	if errors.As(err, new(missing)) && hash.MatchString(commit) {
		_ = m.keepAbsence(commit, name) // a cache that is read-only still serves
	}
	if err != nil {
		return "", err
	}

	tag := cmp.Or(answer.Get("X-Linked-Etag"), answer.Get("Etag"))
	tag = strings.Trim(strings.TrimPrefix(tag, "W/"), `"`)
	if !hash.MatchString(commit) || !hash.MatchString(tag) {
		return "", errors.New("the server does not answer as a model hub does")
	}
	file.Path = m.blob(tag)
	if len(tag) == 64 {
		file.SHA256 = tag // that of a large file; a small one has Git's hash
	}
	if err := file.Fetch(m.ctx); err != nil {
		return "", err
	}
	return m.snapshot(commit, name), m.keepFile(commit, name, tag)
}

// describe asks the hub which commit and content an address stands for. The hub says so in the answer
// that redirects to where the content is.
func (m *Model) describe(file download.File) (http.Header, error) {
	if m.silence != nil {
		return nil, m.silence // one wait for a network that is not there is enough
	}
	request, err := http.NewRequestWithContext(m.ctx, http.MethodHead, file.URL, nil)
	if err != nil {
		return nil, err
	}
	request.Header = file.Header.Clone()
	request.Header.Set("Accept-Encoding", "identity")
	client := http.Client{Timeout: 5 * time.Minute, CheckRedirect: stopAtCommit}
	response, err := client.Do(request)
	if err != nil {
		err = errors.Unwrap(err)
		if !m.answered {
			m.silence = err
		}
		return nil, err
	}
	defer response.Body.Close()
	m.answered = true
	switch {
	case response.StatusCode == http.StatusNotFound:
		err = missing{download.Refusal(response)}
	case response.StatusCode == http.StatusUnauthorized, response.StatusCode == http.StatusForbidden:
		err = denial{download.Refusal(response), m.remedy(response)}
	case response.StatusCode >= 400:
		err = download.Refusal(response)
	}
	return response.Header, err
}

// denial is the error for a file that the hub does not show to this user.
type denial struct {
	error
	remedy string
}

// remedy tells the reasons for a denial apart, as huggingface_hub's hf_raise_for_status does.
func (m *Model) remedy(response *http.Response) string {
	sent, place := token()
	access := "set HF_TOKEN to a token that may read it"
	if sent != "" {
		access = "see that the token in " + place + " may read it"
	} else if isTrue(os.Getenv(noToken)) {
		access = "unset " + noToken + ", which holds back your token"
	}
	switch message := response.Header.Get("X-Error-Message"); {
	case sent != "" && message == "Invalid credentials in Authorization header":
		return "the token in " + place + " is wrong or has expired: renew or remove it"
	case response.Header.Get("X-Error-Code") == "GatedRepo":
		return fmt.Sprintf("the model is gated: ask for access at %s/%s, and %s", endpoint(), m.name, access)
	case response.StatusCode == http.StatusForbidden:
		return fmt.Sprintf("%s: %s", cmp.Or(strings.TrimSuffix(message, "."), "access is denied"), access)
	}
	return "the model is private or does not exist: check the name, and " + access
}

func stopAtCommit(next *http.Request, earlier []*http.Request) error {
	if next.Response.Header.Get("X-Repo-Commit") != "" || len(earlier) >= 10 {
		return http.ErrUseLastResponse
	}
	return nil
}
