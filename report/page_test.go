package report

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

// open fails the test if the page fetches anything or runs into a script.
func open(t *testing.T, r *Report, width int) *browser.Page {
	testenv.Needs(t, "Chromium")
	dir := testenv.Folder(t, map[string]string{"report.html": written(t, r, "html")})
	return browser.Open(t, filepath.Join(dir, "report.html"), width)
}

func TestThePageOpensWithTheAnswerAndTheGains(t *testing.T) {
	const name = hostile + "-noise-0.4"
	p := open(t, reportOf(slices.Concat(
		seeds(hostile, "base", 0.9, 0.9, 0.9), // a teacher, whose table sorts first
		seeds(name, "base", 0.5, 0.6, 0.7),
		seeds(name, hostile, 0.7, 0.81, 0.89),
	)), browser.Phone)

	if answer := p.Texts("h1 + p")[0]; !strings.HasPrefix(answer, "On "+name+" with gcn, "+hostile+" is better") {
		t.Errorf("the page opens with %q", answer)
	}
	if caption := p.Texts("h1 + p + .figures figcaption")[0]; !strings.HasPrefix(caption, "Gain over base: "+name) {
		t.Errorf("the first figure is %q", caption)
	}
	if !browser.Eval[bool](p, "document.querySelector('svg').getBoundingClientRect().bottom < innerHeight") {
		t.Error("the gains are not on a phone's first screen")
	}
	if titles := p.Texts("h2"); !slices.Equal(titles[:3], []string{"Warnings", name + ", gcn", hostile + ", gcn"}) {
		t.Errorf("the parts are %q", titles)
	}
}

func TestThePageFitsAndKeepsText(t *testing.T) {
	p := open(t, hostileReport(), browser.Phone)
	for _, width := range []int{browser.Phone, browser.Desktop} {
		p.Resize(width)
		if p.Overflows() {
			t.Errorf("the page is wider than %d pixels", width)
		}
		const tiny = "[...document.querySelectorAll('svg')].some(s => s.getBoundingClientRect().width < 140)"
		if browser.Eval[bool](p, tiny) {
			t.Errorf("at %d pixels a figure is too small to read", width)
		}
	}
	if scripts := p.Texts("script"); len(scripts) > 0 {
		t.Errorf("the page has the scripts %q", scripts)
	}
	// The name is in four tables, three leaderboards and four lines of the summary. The other parts add no mark.
	if cells := filter(p.Texts("td"), func(text string) bool { return text == hostile+" †" }); len(cells) != 11 {
		t.Errorf("%d cells hold the name", len(cells))
	}
	named := filter(p.Texts("h2 ~ .figures figure:nth-child(2) text"), func(text string) bool {
		return text == "base" || strings.HasPrefix(text, "method_") || strings.HasPrefix(text, "=1+1<script>")
	})
	if len(named) != 4*17 {
		t.Errorf("the four figures of cost name %d methods", len(named))
	}
}

// firstScreen lists the lines of tables that lie wholly in the window, as Markdown has them.
const firstScreen = `[...document.querySelectorAll('tr')].filter(line => {
	const box = line.getBoundingClientRect();
	return line.checkVisibility() && box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth;
}).map(line => '| ' + [...line.cells].map(cell => cell.textContent).join(' | ') + ' |')`

func TestTheLargeReportAnswersOnItsFirstScreenAsTheManualDoes(t *testing.T) {
	r, err := Read(filepath.Join(testenv.Root(), "results", "scores.csv"))
	testenv.Must(t, err)
	p := open(t, r, browser.Desktop)

	_, manual, _ := strings.Cut(testenv.Read(t, testenv.Root(), "docs", "leaderboard.md"), "board noise-0.4 -->")
	table := strings.Split(strings.TrimSpace(manual), "\n")
	header, first := table[0], table[2]
	if shown := browser.Eval[[]string](p, firstScreen); !slices.Contains(shown, header) || !slices.Contains(shown, first) {
		t.Errorf("the first screen lacks the manual's\n%s\n%s\nand has\n%s", header, first, strings.Join(shown, "\n"))
	}
	cell := func(name string) string {
		return strings.Split(first[2:], " | ")[slices.Index(strings.Split(header[2:], " | "), name)]
	}
	wantParts(t, p.Texts(".answer")[0], "noise-0.4, "+cell("method")+" is better than base", cell("95% interval"),
		"It loses on", cell("time")+" the time of base, and at most "+cell("at most"))
	if screens := browser.Eval[float64](p, "document.body.scrollHeight / innerHeight"); screens > 12 {
		t.Errorf("the page is %.0f screens long", screens)
	}

	// The method's name opens its tasks, and a task's name the whole table.
	const opened = "document.querySelector(':target')"
	p.Click("h2 + p + .scroll a")
	p.Await(fmt.Sprintf("%s?.checkVisibility() && %[1]s.previousSibling.textContent == %q", opened, cell("method")))
	_, worst, _ := strings.Cut(cell("worst task"), " ")
	if tasks := p.Texts(":target td:first-child"); tasks[0] != worst {
		t.Errorf("the method's tasks are %q, of which the manual has %s as the worst", tasks, worst)
	}
	p.Click(":target a")
	p.Await(fmt.Sprintf("%s.checkVisibility() && %[1]s.previousSibling.textContent.includes('-noise-0.4, ')", opened))
}

func TestNoNameIsCutAndPrintKeepsEveryColumn(t *testing.T) {
	long := strings.Repeat("long_", 30)
	runs := slices.Concat(seeds("d", "base", 0.5, 0.6), seeds("d", long, 0.6, 0.8))
	r := reportOf(each(runs, func(r *run) { r.TeacherSeconds, r.NoiseAUC, r.ForwardPasses = 1, 0.5, 1e6 }))
	const cut = "[...document.querySelectorAll(%q)].some(e => e.scrollWidth > e.clientWidth)"
	p := open(t, r, browser.Phone)
	if browser.Eval[bool](p, fmt.Sprintf(cut, "td")) {
		t.Error("a name is cut")
	}
	p.Resize(720) // an upright sheet, without its margins
	p.Print()
	if browser.Eval[bool](p, fmt.Sprintf(cut, ".scroll")) {
		t.Error("a table is wider than the sheet")
	}
}

func TestThePageByKeyboard(t *testing.T) {
	runs := slices.Concat(seeds("d", "base", 0.5, 0.6), seeds("d", "a", 0.6, 0.8), seeds("d", "b", 0.5, 0.7))
	p := open(t, reportOf(runs), browser.Phone)
	want := func(what, condition string) {
		t.Helper()
		// Scrolling takes a few frames.
		const awaited = `(async () => {
			for (let i = 0; i < 500; i++) {
				const focused = document.activeElement;
				if (%s) return true;
				await new Promise(done => setTimeout(done, 10));
			}
			return false;
		})()`
		if !browser.Eval[bool](p, fmt.Sprintf(awaited, condition)) {
			t.Fatalf("expected %s, with the focus on %s", what, browser.Eval[string](p, "document.activeElement.tagName"))
		}
	}
	p.Press(kb.Tab, kb.Tab)
	want("a visible focus on the table's link",
		"focused.textContent == 'd, gcn' && getComputedStyle(focused).outlineStyle != 'none'")
	p.Press(kb.Enter, kb.Tab)
	want("the table", "focused.ariaLabel == 'd, gcn'")
	p.Press(kb.ArrowRight)
	want("the table to scroll", "focused.scrollLeft > 0")
	p.Press(kb.Tab)
	want("open curves", "focused.tagName == 'SUMMARY' && focused.parentElement.open")
	p.Press(kb.Enter)
	want("closed curves", "!focused.parentElement.open")
}
