package browsertest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/curbench-go/curbench/internal/testkit/browser"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func (s *sitting) listed() []string {
	return browser.Eval[[]string](s.page, `[...document.querySelectorAll("#rows li")].map(row => row.dataset.id)`)
}

func (s *sitting) awaitRange(text string) {
	s.Helper()
	s.page.Await(fmt.Sprintf(`document.getElementById("range").textContent === %q`, text))
	s.settle()
}

func TestTheSearchAmongManyClasses(t *testing.T) {
	t.Parallel()
	s := sit(t, rowsOf(120, 12), rowFlags...)
	if chips := s.page.Texts(".chip"); len(chips) != 1 {
		t.Errorf("a random question offers %q", chips)
	}
	answers := map[string]string{}
	choose := func(class string, keys ...string) {
		answers[s.asked()] = "relabel " + class
		if s.text("#claim bdi") == class {
			answers[s.asked()] = "keep"
		}
		s.press(keys...)
		s.wantSaved(answers)
	}
	choose("kind_l", "r", "KIND L", kb.Enter) // its letters decide nothing
	choose("kind_b", "r", "kind", kb.ArrowDown, kb.Enter)
	s.press("r", kb.Enter, "none", kb.Enter)
	s.wantText("#classes", "No class has that name")
	s.press(kb.Escape)
	s.wantSaved(answers)
	choose(s.page.Texts(".chip bdi")[1], "2") // one that was chosen before
}

func TestTheList(t *testing.T) {
	t.Parallel()
	files := rowsOf(120, 3)
	files["rows.csv"] += "again,0.00,0.00,kind_a\n"
	s := sit(t, files, rowFlags...)
	s.press("l", kb.ArrowRight, kb.ArrowRight, kb.ArrowRight)
	s.wantText("#range", "101–121 of 121")
	s.press(kb.ArrowLeft, kb.ArrowLeft)

	// The most doubtful come first, and those are the wrong ones.
	ids := s.listed()
	suggestion := s.page.Texts("#rows li:first-child .suggestion bdi")[0]
	s.press(kb.Enter)
	if s.asked() != ids[0] || !strings.HasSuffix(ids[0], "9") || len(s.page.Texts(".neighbours li")) != 5 {
		t.Errorf("of %q it opens %q", ids, s.asked())
	}
	s.wantText("#why", "Unusual for")
	s.press("a")
	answers := map[string]string{ids[0]: "relabel " + suggestion}
	s.wantSaved(answers)
	s.press(kb.Enter, "s")
	answers[ids[0]] = "skip"
	s.wantSaved(answers)
	s.press("c")
	clear(answers)
	s.wantSaved(answers)

	s.press("r", "R11", kb.Enter)
	s.awaitRange("1–11 of 11")
	ids = s.listed()
	marked := slices.Index(ids, browser.Eval[string](s.page, "document.activeElement.dataset.id"))
	s.press(slices.Repeat([]string{kb.ArrowUp}, marked)...)
	s.press(" ", kb.ArrowDown, kb.ArrowDown, " ", "d")
	answers[ids[0]], answers[ids[2]] = "drop", "drop"
	s.wantSaved(answers)

	s.press("r", kb.Backspace, kb.Backspace, kb.Backspace, kb.Tab, kb.ArrowDown, kb.ArrowDown, kb.ArrowDown) // not answered
	s.awaitRange("1–50 of 119")
	s.click("#whole-page")
	s.click("#all-matches")
	s.click("#bulk [data-decision=keep]")
	if s.wantText("#range", "Nothing matches"); len(s.saved()) != 121 {
		t.Errorf("the file has %v", s.saved())
	}
	s.press("u")
	s.wantText("#notice", "Took back 119 answers")
	s.wantSaved(answers)

	s.click("[data-copies=keep-one]")
	if saved := s.saved(); len(saved) != 3 || saved["again"]+saved["r0"] != "drop" {
		t.Errorf("of the copies it leaves %v", saved)
	}
	s.page.Resize(browser.Phone)
	if s.page.Overflows() {
		t.Error("the list is too wide")
	}
}

func TestMeasuringARun(t *testing.T) {
	t.Parallel()
	s := prepare(t, rowsOf(300, 3), rowFlags...)
	testenv.Run(t, s.command("run", "--epochs", "5"))
	runs, err := filepath.Glob(filepath.Join(s.dir, "runs", "*", "result.json"))
	testenv.Must(t, err)
	s.flags = nil
	s.serve("--measure", filepath.Dir(runs[0]))
	s.wantText("#why", "What the run said is hidden")
	for s.asked() != "" {
		s.press("k")
	}
	s.wantText("#progress", "True accuracy")
	s.wantText("#progress", "95% interval")
	s.wantText("#finish", "never reach training")
}
