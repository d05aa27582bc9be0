// Package browser shows a test a file, or a page that is served on the loopback address, in Chromium. The test
// fails if the page asks for anything else, opens a dialog, or has an error in a script.
package browser

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// Widths of a window, in CSS pixels.
const (
	Phone   = 375
	Desktop = 1300
)

const height = 800

// patience is how long one step may take on a busy machine.
const patience = 2 * time.Minute

// Page is an open tab. It is closed when its test ends.
type Page struct {
	t   testing.TB
	tab context.Context

	mutex     sync.Mutex
	addresses []string // of the file, or above all that a server gives
	faults    []string
}

// Open loads an HTML file, or skips the test if .ci/tools has not installed Chromium.
func Open(t testing.TB, path string, width int) *Page {
	t.Helper()
	path, err := filepath.Abs(path)
	testenv.Must(t, err)
	return Visit(t, (&url.URL{Scheme: "file", Path: path}).String(), width)
}

// Visit is Open for an address at 127.0.0.1.
func Visit(t testing.TB, address string, width int) *Page {
	t.Helper()
	testenv.Needs(t, "Chromium")
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath("chromium"),
		chromedp.NoSandbox, // which cannot start as root
		chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	})
	// The test's own context ends before its cleanups, which still need the page.
	program, quit := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(quit)
	tab, closeTab := chromedp.NewContext(program)
	t.Cleanup(closeTab)

	p := &Page{t: t, tab: tab}
	testenv.Must(t, chromedp.Listen(tab, p.watch))
	t.Cleanup(p.tellFaults)
	p.Resize(width)
	p.Go(address)
	return p
}

// Go loads an address, even if it is the present one.
func (p *Page) Go(address string) {
	p.t.Helper()
	p.mutex.Lock()
	p.addresses = append(p.addresses, address)
	p.mutex.Unlock()
	run(p, chromedp.Navigate(address))
}

func (p *Page) isOwn(asked string) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.ContainsFunc(p.addresses, func(address string) bool { return strings.HasPrefix(asked, address) })
}

func (p *Page) watch(event any) {
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		inline := strings.HasPrefix(e.Request.URL, "data:") || strings.HasPrefix(e.Request.URL, "blob:")
		if !inline && !p.isOwn(e.Request.URL) {
			p.fault("asked for " + e.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		p.fault(fmt.Sprint("threw ", &chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}))
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" {
			p.fault("called console.error")
		}
	case *log.EventEntryAdded:
		// The page's own server may refuse a call, or be gone. The test looks at what the page makes of that.
		isCall := e.Entry.Source == log.EntrySourceNetwork && p.isOwn(e.Entry.URL)
		if e.Entry.Level == log.EntryLevelError && !isCall {
			p.fault("logged " + e.Entry.Text)
		}
	case *page.EventJavascriptDialogOpening:
		p.fault("opened the dialog " + e.Message)
		// The page stands still until it is answered, and a listener must not wait for a command.
		go func() {
			_, _ = chromedp.Call(p.tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
		}()
	}
}

func (p *Page) fault(text string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.faults = append(p.faults, text)
}

func (p *Page) tellFaults() {
	Eval[bool](p, "true") // earlier events arrive before its answer
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, fault := range p.faults {
		p.t.Errorf("the page %s", fault)
	}
}

func run[T any](p *Page, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.tab, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	testenv.Must(p.t, err)
	return value
}
