package review

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/curbench-go/curbench/internal/describe/preview"
)

//go:embed page
var pageFiles embed.FS

// Serve shows the review as a page on the loopback address, until the context ends or the user finishes there.
// Neither is an error. The port 0 takes a free one. It calls ready with the address, which holds a secret.
func (s *Session) Serve(ctx context.Context, port int, ready func(address string)) error {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return fmt.Errorf("cannot serve the page: %w; choose another --port, or leave it out", err)
	}
	ctx, finish := context.WithCancel(ctx)
	defer finish()
	token := rand.Text()
	calls := &calls{session: s, finish: finish}
	server := &http.Server{Handler: guard(token, calls.routes()), ReadHeaderTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	ready(fmt.Sprintf("http://%s/%s/", listener.Addr(), token))
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	// An answer that is being written gets its reply. A connection that a browser opened in advance would
	// hold the server up for longer.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

var safeHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
		"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
}

// guard lets only the page's own requests pass, and takes the token off their paths.
func guard(token string, next http.Handler) http.Handler {
	const mostBytes = 1 << 20
	next = http.MaxBytesHandler(http.StripPrefix("/"+token, next), mostBytes)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range safeHeaders {
			w.Header().Set(name, value)
		}
		given, rest, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 || !isOwn(r):
			http.Error(w, "Open the address that curbench review printed.", http.StatusForbidden)
		case !hasSlash:
			http.Redirect(w, r, "/"+token+"/", http.StatusFound)
		case rest != "" && !fs.ValidPath(rest):
			http.NotFound(w, r)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isOwn refuses other sites, also one whose name has been pointed at this machine. The port may be any, as
// at the far end of a tunnel.
func isOwn(r *http.Request) bool {
	host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	if !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host) {
		return false
	}
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return false
	}
	// A browser names no origin for a picture or a script. The address may be a link on another page, as in
	// a notebook's terminal, and that page cannot read the one that opens.
	site := r.Header.Get("Sec-Fetch-Site")
	opens := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
	return site == "" || site == "none" || site == "same-origin" || opens
}

// serveAsset knows its few types itself, since a machine's table of them may call a script plain text.
func serveAsset(w http.ResponseWriter, r *http.Request, name string) {
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
	content, err := pageFiles.ReadFile("page/" + name)
	if err != nil {
		content, err = preview.Files.ReadFile(name)
	}
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	_, _ = w.Write(content) // it fails only if the browser has left
}
