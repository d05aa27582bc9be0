// Package browsertest reviews in Chromium, with the command in a process of its own.
package browsertest

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/curbench-go/curbench/cli"
	"github.com/curbench-go/curbench/internal/testkit/browser"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// TestMain puts this program on the path as curbench.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"curbench": cli.Main}) }

// sitting is a person at the page.
type sitting struct {
	*testing.T
	page   *browser.Page
	dir    string
	flags  []string // of the data
	server *exec.Cmd
	// address is that of the server, and file has its decisions.
	address, file string
}

// prepare takes files as testenv.Folder does.
func prepare(t *testing.T, files map[string]string, flags ...string) *sitting {
	testenv.Needs(t, "Chromium")
	dir := testenv.Folder(t, files)
	return &sitting{T: t, dir: dir, flags: flags, file: filepath.Join(dir, "answers.csv")}
}

func sit(t *testing.T, files map[string]string, flags ...string) *sitting {
	s := prepare(t, files, flags...)
	s.serve()
	return s
}

func (s *sitting) command(verb string, more ...string) *exec.Cmd {
	words := slices.Concat([]string{verb, "--offline", "--quiet", "--threads", "1"}, s.flags, more)
	command := exec.Command("curbench", words...)
	command.Dir = s.dir
	command.Env = append(os.Environ(), "XDG_CACHE_HOME="+filepath.Join(s.dir, "cache"))
	return command
}

// serve starts the command, and opens the address that it prints.
func (s *sitting) serve(more ...string) {
	s.Helper()
	server := s.command("review", append(more, "--no-browser", "--decisions", "answers.csv")...)
	var log strings.Builder
	server.Stderr = &log
	output, err := server.StdoutPipe()
	testenv.Must(s, err)
	testenv.Must(s, server.Start())
	s.server = server
	s.Cleanup(func() {
		_ = server.Process.Kill() // it may have ended
		_ = server.Wait()
	})
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		s.Fatalf("%v: %s", server.Wait(), &log)
	}
	s.address = strings.TrimSpace(line)
	if s.page == nil {
		s.page = browser.Visit(s, s.address, browser.Desktop)
	} else {
		s.page.Go(s.address)
	}
	s.settle()
}

func (s *sitting) settle() {
	s.Helper()
	s.page.Await(`document.body.ariaBusy === "false"`)
}

// press waits after each key until the page has taken it.
func (s *sitting) press(keys ...string) {
	s.Helper()
	for _, key := range keys {
		switch key {
		case "r": // Press would type these two even though the page has used them
			s.page.Hold(key, "KeyR", 0)
		case " ":
			s.page.Hold(key, "Space", 0)
		default:
			s.page.Press(key)
		}
		s.settle()
	}
}

func (s *sitting) click(selector string) {
	s.Helper()
	s.page.Click(selector)
	s.settle()
}

// asked returns the id of the example that is shown, or "" in another view.
func (s *sitting) asked() string {
	return browser.Eval[string](s.page, `document.querySelector("#question:not([hidden])")?.dataset.id ?? ""`)
}

func (s *sitting) text(selector string) string { return strings.Join(s.page.Texts(selector), "|") }

func (s *sitting) wantText(selector, part string) {
	s.Helper()
	if text := s.text(selector); !strings.Contains(text, part) {
		s.Errorf("%s says %q, without %q", selector, text, part)
	}
}

func (s *sitting) table(name string) [][]string {
	s.Helper()
	rows, err := csv.NewReader(strings.NewReader(testenv.Read(s, s.dir, name))).ReadAll()
	testenv.Must(s, err)
	return rows
}

// saved returns each id's decision, followed by its new label if it has one.
func (s *sitting) saved() map[string]string {
	s.Helper()
	answers := map[string]string{}
	rows := s.table("answers.csv")
	for _, row := range rows[1:] {
		cell := func(name string) string { return row[slices.Index(rows[0], name)] }
		if _, twice := answers[cell("id")]; twice {
			s.Errorf("the file has %s twice", cell("id"))
		}
		answers[cell("id")] = strings.TrimSpace(cell("decision") + " " + cell("new_label"))
	}
	return answers
}

func (s *sitting) wantSaved(want map[string]string) {
	s.Helper()
	if got := s.saved(); !maps.Equal(got, want) {
		s.Errorf("the file has\n%v, not\n%v", got, want)
	}
}

// rowsOf makes a table whose row i has the id ri and lies near the class i%classes. Every fortieth has the next class
// for its label.
func rowsOf(count, classes int) map[string]string {
	content := "id,x,y,label\n"
	for i := range count {
		label := i % classes
		if i%40 == 39 {
			label = (label + 1) % classes
		}
		x, y := float64(i%classes*10)+float64(i*37%101)/50, float64(i*53%103)/10
		content += fmt.Sprintf("r%d,%.2f,%.2f,kind_%c\n", i, x, y, 'a'+label)
	}
	return map[string]string{"rows.csv": content}
}

var rowFlags = []string{"--data", "rows.csv", "--net", "mlp"}
