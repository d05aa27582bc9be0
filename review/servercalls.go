package review

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
)

// calls answers the page's scripts.
type calls struct {
	session *Session
	finish  func()

	// revision counts the changes. A tab names the one that it shows, so it cannot overwrite an answer that
	// it has not seen, nor undo one.
	mutex    sync.Mutex
	revision int
}

// state is what the page draws its questions from.
type state struct {
	Revision  int        `json:"revision"`
	Progress  Progress   `json:"progress"`
	Questions []Question `json:"questions"`
	// Changed counts the examples that the call decided on.
	Changed int `json:"changed"`
}

// order is the body of a call that changes answers. Each reads its own fields.
type order struct {
	Revision  int        `json:"revision"`
	Decisions []Decision `json:"decisions"`
	Filter    Filter     `json:"filter"`
	Decision  string     `json:"decision"`
	Class     int        `json:"class"`
	Action    string     `json:"action"`
}

var errStale = errors.New("another tab has answered since")

func (c *calls) routes() http.Handler {
	s, mux := c.session, http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { serveAsset(w, r, "index.html") })
	mux.HandleFunc("GET /{name}", func(w http.ResponseWriter, r *http.Request) { serveAsset(w, r, r.PathValue("name")) })
	mux.HandleFunc("GET /picture", c.picture)

	mux.Handle("GET /about", reply(func(*http.Request) (any, error) { return s.About(), nil }))
	mux.Handle("GET /state", reply(c.state))
	mux.Handle("GET /progress", reply(c.progress))
	mux.Handle("GET /example", reply(func(r *http.Request) (any, error) { return s.Example(r.FormValue("id")) }))
	mux.Handle("GET /list", reply(c.list))

	mux.Handle("POST /decide", c.change(func(o order) (int, error) { return len(o.Decisions), s.Decide(o.Decisions...) }))
	mux.Handle("POST /decide-all", c.change(func(o order) (int, error) { return s.DecideAll(o.Filter, o.Decision, o.Class) }))
	mux.Handle("POST /copies", c.change(func(o order) (int, error) { return s.DecideCopies(o.Action) }))
	mux.Handle("POST /undo", c.change(func(order) (int, error) {
		ids, err := s.Undo()
		return len(ids), err
	}))
	mux.Handle("POST /finish", reply(func(*http.Request) (any, error) {
		c.finish()
		return struct{}{}, nil
	}))
	return mux
}

// reply sends a value as JSON, or an error as plain text.
type reply func(r *http.Request) (any, error)

func (get reply) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	value, err := get(r)
	var content []byte
	if err == nil {
		content, err = json.Marshal(value)
	}
	switch {
	case errors.Is(err, errStale):
		http.Error(w, err.Error(), http.StatusConflict)
	case err != nil:
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(content) // it fails only if the browser has left
	}
}

func (c *calls) change(apply func(order) (changed int, err error)) reply {
	return func(r *http.Request) (any, error) {
		var o order
		if err := json.NewDecoder(r.Body).Decode(&o); err != nil {
			return nil, err
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if o.Revision != c.revision {
			return nil, errStale
		}
		changed, err := apply(o)
		if err != nil {
			return nil, err
		}
		c.revision++
		return c.stateAfter(changed)
	}
}

func (c *calls) state(*http.Request) (any, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.stateAfter(0)
}

// stateAfter has a second question, whose picture the page loads ahead.
func (c *calls) stateAfter(changed int) (state, error) {
	questions, err := c.session.Next(2)
	return state{c.revision, c.session.Progress(), append([]Question{}, questions...), changed}, err
}

func (c *calls) progress(*http.Request) (any, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return state{Revision: c.revision, Progress: c.session.Progress()}, nil
}

func (c *calls) list(r *http.Request) (any, error) {
	var filter Filter
	if err := json.NewDecoder(strings.NewReader(r.FormValue("filter"))).Decode(&filter); err != nil {
		return nil, err
	}
	return c.session.List(filter)
}

func (c *calls) picture(w http.ResponseWriter, r *http.Request) {
	content, mediaType, err := c.session.Picture(r.FormValue("id"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", mediaType)
	_, _ = w.Write(content) // as above
}
