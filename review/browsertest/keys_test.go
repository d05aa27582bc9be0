//go:build unix

package browsertest

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/browser"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestKeys(t *testing.T) {
	t.Parallel()
	s := sit(t, rowsOf(60, 3), rowFlags...)
	answers := map[string]string{}
	for _, c := range []struct{ what, character, code, want string }{
		{"a held key", "k", "KeyK", "keep"},
		{"Caps Lock", "D", "KeyD", "drop"},
		{"Russian", "ы", "KeyS", "skip"},
		{"Dvorak's D, in the place of H", "d", "KeyH", "drop"},
		{"Dvorak's T, in the place of K", "t", "KeyK", ""},
		{"AZERTY's 2", "é", "Digit2", "kind_b"},
		{"the number pad", "3", "Numpad3", "kind_c"},
		{"a digit without a class", "4", "Digit4", ""},
		{"a random question's suggestion", "a", "KeyA", ""},
	} {
		id, label := s.asked(), s.text("#claim bdi")
		s.page.Hold(c.character, c.code, 5)
		s.settle()
		switch c.want {
		case "":
		case label:
			answers[id] = "keep"
		case "kind_b", "kind_c":
			answers[id] = "relabel " + c.want
		default:
			answers[id] = c.want
		}
		if s.wantSaved(answers); t.Failed() {
			t.Fatal("after", c.what)
		}
	}
	answers[s.asked()] = "drop"
	s.click("#dock [data-decision=drop]")
	s.press(" ", "\r") // which do not click it again
	s.wantSaved(answers)
	if s.wantText("#why", "drawn at random"); s.text(".suggestion, .suggested, .neighbours") != "" {
		t.Error("a random question leads")
	}
}

// burst gives keys faster than a person can, and notes each example that a frame shows.
const burst = `{
	window.painted = new Set();
	(function note() {
		painted.add(document.getElementById("question").dataset.id);
		requestAnimationFrame(note);
	})();
	for (const key of %q) document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}`

func TestFastTypingAndASlowServer(t *testing.T) {
	s := sit(t, rowsOf(60, 3), rowFlags...)
	browser.Eval[struct{}](s.page, fmt.Sprintf(burst, "kdskdskdsk")+"; undefined")
	s.settle()
	unused := 0 // a busy machine may stall, which the page must then say
	_, _ = fmt.Sscanf(s.text("#notice.warning"), "%d key", &unused)
	painted, answers := browser.Eval[[]string](s.page, "[...painted]"), map[string]string{}
	for i, id := range painted[:min(10-unused, len(painted))] {
		answers[id] = []string{"keep", "drop", "skip"}[i%3]
	}
	if s.wantSaved(answers); len(answers)+unused != 10 {
		t.Errorf("the frames showed %q", painted)
	}

	// Who presses again while nothing happens does not mean the next example.
	id := s.asked()
	testenv.Must(t, s.server.Process.Signal(syscall.SIGSTOP))
	s.page.Press("dd")
	s.page.Await(`document.body.matches(".slow")`)
	if s.page.Press("d"); s.asked() != id {
		t.Error("the page has moved on before the answer is written")
	}
	testenv.Must(t, s.server.Process.Signal(syscall.SIGCONT))
	s.settle()
	answers[id] = "drop"
	s.wantSaved(answers)
	s.wantText("#notice", "2 keys came too early")
}

func TestAFailedWriteStopsThePage(t *testing.T) {
	t.Parallel()
	s := sit(t, rowsOf(60, 3), rowFlags...)
	answers := map[string]string{s.asked(): "keep"}
	s.press("k")
	id := s.asked()
	testenv.Must(t, os.Rename(s.file, s.file+".moved"))
	s.press("d")
	s.wantText("dialog[open]", "answers.csv has been moved")
	testenv.Must(t, os.Rename(s.file+".moved", s.file))
	s.press("s", "\r", "k")
	s.wantSaved(answers)

	s.press("\t", "\r")
	s.page.Await(`!document.querySelector("dialog[open]")`)
	s.page.Await(`document.activeElement.id === "question"`)
	s.settle()
	s.press("d")
	answers[id] = "drop"
	s.wantSaved(answers)
}

func TestASecondTabAndAReload(t *testing.T) {
	t.Parallel()
	first := sit(t, rowsOf(60, 3), rowFlags...)
	second := *first
	second.page = browser.Visit(t, first.address, browser.Phone)
	second.settle()
	// A hidden tab does not look for news, so this one stays behind.
	browser.Eval[bool](second.page, `Boolean(Object.defineProperty(document, "hidden", { value: true }))`)
	answers := map[string]string{first.asked(): "keep"}
	first.press("k")
	second.press("d")
	second.wantText("#notice", "Not saved: another tab")
	first.wantSaved(answers)

	answers[first.asked()] = "skip"
	second.press("s")
	first.wantSaved(answers)
	browser.Eval[bool](first.page, `dispatchEvent(new Event("focus"))`)
	first.page.Await(fmt.Sprintf(`document.getElementById("question").dataset.id === %q`, second.asked()))

	first.page.Go(first.address)
	first.settle()
	if first.wantText("#progress .figure", "2 of 60"); first.asked() != second.asked() {
		t.Errorf("after a reload it asks about %s, not %s", first.asked(), second.asked())
	}
}
