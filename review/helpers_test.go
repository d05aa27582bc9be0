package review_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/review"
)

// desk is a table with a folder for all that a review of it writes.
type desk struct {
	*testing.T
	config  curbench.Config
	options curbench.Options
	file    string
}

// In these tables the row i has the id ri, and lies around the axis of its true class. Every seventh has the next
// class for its label.
func trueClass(id string) int {
	row, _ := strconv.Atoi(id[1:])
	return row % 3
}

func blobLines(from, to int) string {
	stream := rand.New(rand.NewPCG(1, uint64(from)))
	var lines strings.Builder
	lines.WriteString("id,a,b,c,d,label\n")
	for row := from; row < to; row++ {
		point := [4]float64{}
		point[row%3] = 5
		fmt.Fprintf(&lines, "r%d,", row)
		for _, centre := range point {
			fmt.Fprintf(&lines, "%.4f,", centre+stream.NormFloat64())
		}
		label := row % 3
		if row%7 == 0 {
			label = (label + 1) % 3
		}
		fmt.Fprintf(&lines, "k%d\n", label)
	}
	return lines.String()
}

// deskWith takes files as testenv.Folder does, and which of them is the data.
func deskWith(t *testing.T, data, net string, files map[string]string) *desk {
	dir := testenv.Folder(t, files)
	return &desk{
		T:       t,
		config:  curbench.Config{Data: filepath.Join(dir, data), Net: net, Seed: 42},
		options: curbench.Options{Offline: true, Threads: 1, DataDir: t.TempDir(), FeatureDir: t.TempDir(), Out: t.TempDir()},
		file:    filepath.Join(dir, "answers.csv"),
	}
}

func blobDesk(t *testing.T, rows int) *desk {
	return deskWith(t, "rows.csv", "mlp", map[string]string{"rows.csv": blobLines(0, rows)})
}

func (d *desk) try(request review.Request) (*review.Session, error) {
	s, err := review.Open(d.Context(), d.config, request, d.options)
	if err == nil {
		d.Cleanup(func() { _ = s.Close() })
	}
	return s, err
}

func (d *desk) open(measure ...string) *review.Session {
	d.Helper()
	s, err := d.try(review.Request{Decisions: d.file, Measure: measure})
	testenv.Must(d, err)
	return s
}

func (d *desk) write(content string) { testenv.Must(d, os.WriteFile(d.file, []byte(content), 0o666)) }

func (d *desk) wantFile(want string) {
	d.Helper()
	if got := testenv.Read(d, d.file); got != want {
		d.Errorf("the file is\n%q, not\n%q", got, want)
	}
}

func (d *desk) next(s *review.Session, n int) []review.Question {
	d.Helper()
	questions, err := s.Next(n)
	testenv.Must(d, err)
	return questions
}

func (d *desk) decide(s *review.Session, id, decision string, class int) {
	d.Helper()
	testenv.Must(d, s.Decide(review.Decision{ID: id, Decision: decision, Class: class}))
}

// answer gives the truth to at most n questions, and returns them.
func (d *desk) answer(s *review.Session, n int) (asked []review.Question) {
	d.Helper()
	for range n {
		testenv.Must(d, s.Settle(d.Context()))
		for _, q := range d.next(s, 1) {
			d.decide(s, q.ID, review.Relabel, trueClass(q.ID))
			asked = append(asked, q)
		}
	}
	return asked
}

func (d *desk) undo(s *review.Session) []string {
	d.Helper()
	ids, err := s.Undo()
	testenv.Must(d, err)
	return ids
}

func (d *desk) list(s *review.Session, filter review.Filter) review.Listing {
	d.Helper()
	listing, err := s.List(filter)
	testenv.Must(d, err)
	return listing
}

func idsOf(questions []review.Question) (ids []string) {
	for _, q := range questions {
		ids = append(ids, q.ID)
	}
	return ids
}
