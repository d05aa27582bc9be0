package recommend_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/curbench-go/curbench/internal/testkit/browser"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestThePageInABrowser(t *testing.T) {
	testenv.Needs(t, "Chromium")
	const name = "<img src=x onerror=alert(1)> & a name that is long enough to need breaking on a phone.csv"
	q := question(t, "logit_adjust", "peeking")
	q.Config.Data = blobs(t, name)
	answer := ask(t, q, t.TempDir())
	var content bytes.Buffer
	testenv.Must(t, answer.WriteHTML(&content))
	path := filepath.Join(t.TempDir(), "answer.html")
	testenv.Must(t, os.WriteFile(path, content.Bytes(), 0o666))

	page := browser.Open(t, path, browser.Phone)
	text := browser.Eval[string](page, "document.body.innerText")
	for _, want := range []string{name, "Better: logit_adjust", answer.Command, "privileged"} {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %q", want)
		}
	}

	// The mean's dot lies to the right of 0 by the gain, on the scale that the margin's band has.
	drawn := browser.Eval[float64](page, `(() => {
		const [band, zero] = document.querySelector("svg").children;
		const mean = document.querySelector("circle");
		return 0.02 * (mean.cx.baseVal.value - zero.x1.baseVal.value) / band.width.baseVal.value;
	})()`)
	if gain := float64(answer.Gain); drawn < 0.98*gain || drawn > 1.02*gain {
		t.Errorf("a gain of %v is drawn at %v", gain, drawn)
	}

	for range 2 + len(answer.Next) { // past the commands
		page.Press(kb.Tab)
	}
	page.Press(kb.Enter)
	if text := browser.Eval[string](page, "document.body.innerText"); !strings.Contains(text, fmt.Sprint(answer.Seeds[0], "\t")) {
		t.Error("the keyboard does not open the seeds' table")
	}
	if page.Overflows() {
		t.Error("the page is wider than a phone")
	}
}
