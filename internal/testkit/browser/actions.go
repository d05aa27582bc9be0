package browser

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// Eval returns the value of a JavaScript expression, or of the promise that it gives. For one without
// a value, T is struct{}.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	return run(p, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Resize sets the width of the window.
func (p *Page) Resize(width int) {
	p.t.Helper()
	run(p, chromedp.EmulateViewport(int64(width), height))
}

// Press types characters, and keys such as kb.Tab and kb.Enter of chromedp's package kb.
func (p *Page) Press(keys ...string) {
	p.t.Helper()
	run(p, chromedp.KeyEvent(strings.Join(keys, "")))
}

// Click clicks the first element that a CSS selector finds.
func (p *Page) Click(selector string) {
	p.t.Helper()
	run(p, chromedp.Click(chromedp.CSS(selector)))
}

// Overflows reports whether the page as a whole can be scrolled sideways.
func (p *Page) Overflows() bool {
	p.t.Helper()
	return Eval[bool](p, "document.documentElement.scrollWidth > document.documentElement.clientWidth")
}

// Download returns the name and the content of the file that the page saves when trigger is called.
func (p *Page) Download(trigger func()) (name, content string) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.tab, patience)
	defer cancel()
	dir := p.t.TempDir()
	_, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior:      browser.SetDownloadBehaviorBehaviorAllow,
		DownloadPath:  dir,
		EventsEnabled: new(true),
	})
	testenv.Must(p.t, err)
	progress := chromedp.BrowserEvents(ctx, browser.DownloadProgress)
	trigger()
	for event, err := range progress {
		testenv.Must(p.t, err)
		if event.State == browser.DownloadProgressStateCompleted {
			name = filepath.Base(event.FilePath)
			return name, testenv.Read(p.t, dir, name)
		}
	}
	p.t.Fatal("the page saved no file")
	return "", ""
}

// Screenshot saves what the window shows as a PNG file.
func (p *Page) Screenshot(path string) {
	p.t.Helper()
	testenv.Must(p.t, os.WriteFile(path, run(p, chromedp.CaptureScreenshot()), 0o666))
}

// Texts returns the text of each element that a CSS selector finds.
func (p *Page) Texts(selector string) []string {
	p.t.Helper()
	return Eval[[]string](p, fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent)", selector))
}

// Await returns once a JavaScript expression is true.
func (p *Page) Await(condition string) {
	p.t.Helper()
	const script = `(async () => {
		const end = Date.now() + %d;
		while (!(%s) && Date.now() < end) await new Promise(resolve => setTimeout(resolve, 5));
		return Boolean(%[2]s);
	})()`
	if !Eval[bool](p, fmt.Sprintf(script, patience.Milliseconds()/2, condition)) {
		p.t.Fatalf("it never holds that %s; the page says:\n%.2000s", condition, Eval[string](p, "document.body.innerText"))
	}
}

// Hold presses the key at a place, such as KeyK, on a layout where that types a character. The key repeats so many
// times before it is released.
func (p *Page) Hold(character, code string, repeats int) {
	p.t.Helper()
	run(p, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		for i := range repeats + 2 {
			event := input.DispatchKeyEventParams{Type: "keyDown", Key: character, Code: code, AutoRepeat: new(i > 0)}
			if i > repeats {
				event.Type, event.AutoRepeat = "keyUp", nil
			}
			if _, err := chromedp.Call(ctx, input.DispatchKeyEvent, event); err != nil {
				return err
			}
		}
		return nil
	}))
}

// Scheme says that the user prefers "light" or "dark" colours.
func (p *Page) Scheme(name string) {
	p.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}}
	_, err := chromedp.Call(p.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	testenv.Must(p.t, err)
}

// Print applies the page's styles for paper.
func (p *Page) Print() {
	p.t.Helper()
	_, err := chromedp.Call(p.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	testenv.Must(p.t, err)
}
