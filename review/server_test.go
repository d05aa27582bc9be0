package review_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/review"
)

// serve returns the address. The server must end without an error.
func (d *desk) serve(s *review.Session) *url.URL {
	ctx, stop := context.WithCancel(d.Context())
	ready, ended := make(chan string, 1), make(chan error)
	go func() {
		defer close(ended)
		err := s.Serve(ctx, 0, func(address string) { ready <- address })
		close(ready)
		ended <- err
	}()
	d.Cleanup(func() {
		stop()
		testenv.Must(d, <-ended)
	})
	address, err := url.Parse(<-ready)
	testenv.Must(d, err)
	return address
}

// send posts a body if there is one. A header is a name and a value.
func (d *desk) send(address, body string, header ...string) (response *http.Response, content string) {
	d.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(d.Context(), method, address, strings.NewReader(body))
	testenv.Must(d, err)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err = (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	testenv.Must(d, err)
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	testenv.Must(d, err)
	return response, string(read)
}

const dropFirst = `{"revision": 0, "decisions": [{"id": "r0", "decision": "drop"}]}`

func TestTheServerAnswersOnlyItsOwnPage(t *testing.T) {
	d := blobDesk(t, 30)
	s := d.open()
	address := d.serve(s)
	page, root := address.String(), "http://"+address.Host+"/"
	if address.Hostname() != "127.0.0.1" || len(address.Path) < 26 || d.serve(s).Path == address.Path {
		t.Errorf("the address is %s", page)
	}

	for name, c := range map[string]struct {
		base   string
		header []string
	}{
		"no token":         {base: root},
		"a shorter token":  {base: page[:len(page)-2] + "/"},
		"a longer token":   {base: page[:len(page)-1] + "A/"},
		"another origin":   {page, []string{"Origin", "http://example.com"}},
		"another port's":   {page, []string{"Origin", "http://127.0.0.1:1"}},
		"a hidden origin":  {page, []string{"Origin", "null"}},
		"another site's":   {page, []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "image"}},
		"another host":     {page, []string{"Host", "example.com:" + address.Port()}},
		"a lookalike host": {page, []string{"Host", "localhost.example.com", "Origin", "http://localhost.example.com"}},
	} {
		for path, body := range map[string]string{"": "", "state": "", "main.js": "", "decide": dropFirst, "finish": "{}"} {
			response, content := d.send(c.base+path, body, c.header...)
			if response.StatusCode != http.StatusForbidden || content != "Open the address that curbench review printed.\n" {
				t.Errorf("with %s, %q gives %s: %.80q", name, path, response.Status, content)
			}
		}
	}
	data := url.QueryEscape(d.config.Data)
	for _, path := range []string{
		"rows.csv", "answers.csv", "server.go", "preview.go", "page/", "../rows.csv", "..%2fserver.go", "%2e%2e/", data,
		"picture?id=r0", "picture?id=" + data, "picture?id=../rows.csv",
	} {
		if response, content := d.send(page+path, ""); response.StatusCode != http.StatusNotFound {
			t.Errorf("%s gives %s: %.80q", path, response.Status, content)
		}
	}
	for _, body := range []string{"{", strings.Repeat(" ", 1<<20) + dropFirst, strings.Replace(dropFirst, "drop", "burn", 1)} {
		if response, _ := d.send(page+"decide", body); response.StatusCode != http.StatusUnprocessableEntity {
			t.Errorf("%.80q gives %s", body, response.Status)
		}
	}
	if _, err := os.Stat(d.file); err == nil || s.Progress().Reviewed > 0 {
		t.Error("a refused request has decided")
	}

	tunnel := []string{"Host", "localhost:9", "Origin", "http://localhost:9", "Sec-Fetch-Site", "same-origin"}
	for _, want := range []int{http.StatusOK, http.StatusConflict} { // the second names an old revision
		if response, content := d.send(page+"decide", dropFirst, tunnel...); response.StatusCode != want {
			t.Errorf("through a tunnel it gives %s: %.80q", response.Status, content)
		}
	}
	response, _ := d.send(page, "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document") // by a link
	headers := fmt.Sprint(response.Header)
	for _, want := range []string{"text/html", "default-src 'none'", "no-referrer", "nosniff", "no-store"} {
		if !strings.Contains(headers, want) || strings.Contains(headers, "unsafe") {
			t.Errorf("for %q, the headers are %s", want, headers)
		}
	}
}

func TestAPortThatIsTaken(t *testing.T) {
	d := blobDesk(t, 30)
	s := d.open()
	port, err := strconv.Atoi(d.serve(s).Port())
	testenv.Must(t, err)
	testenv.WantError(t, s.Serve(t.Context(), port, nil), "another --port")
}
