package audit_test

import (
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/audit"
	"github.com/curbench-go/curbench/internal/testkit/browser"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
)

func openPage(t *testing.T, config curbench.Config) (*browser.Page, *audit.Result) {
	t.Helper()
	testenv.Needs(t, "Chromium")
	path := filepath.Join(t.TempDir(), "audit.html")
	r := run(t, config, audit.Files{Page: path})
	return browser.Open(t, path, browser.Phone), r
}

const markup = `</script><img src=x onerror=alert(1)><!--`

// awkwardTexts has markup and formulas in its ids, texts and classes. Its first three labels are wrong, and
// its last row is a copy of the fourth.
func awkwardTexts(t *testing.T) (config curbench.Config, rows [][]string) {
	classes := []string{`=SUM(1,"2")`, markup + strings.Repeat("long", 30)}
	rows = [][]string{{"id", "text", "label"}}
	for i, text := range sentences(70) {
		class := i % 2
		if i < 3 {
			class = 1 - class
		}
		rows = append(rows, []string{fmt.Sprint("@<b>", i), markup + " " + text, classes[class]})
	}
	rows = append(rows, []string{"again", rows[4][1], rows[4][2]})
	var content strings.Builder
	testenv.Must(t, csv.NewWriter(&content).WriteAll(rows))
	return curbench.Config{Data: file(t, "a.csv", content.String()), Net: "lstm"}, rows
}

func TestThePageOnAPhone(t *testing.T) {
	config, rows := awkwardTexts(t)
	config.Noise, config.Seed = 0.01, 7
	page, r := openPage(t, config)
	first := slices.IndexFunc(rows, func(row []string) bool { return row[0] == r.Examples[0].ID })
	if shown := page.Texts(".example"); len(shown) != 48 || shown[0] != rows[first][1] {
		t.Fatalf("%d examples are shown, first %q", len(shown), shown[0])
	}
	page.Press(kb.Tab, kb.Enter)
	if page.Overflows() || len(page.Texts("details[open]")) != 1 || len(page.Texts("img")) > 0 {
		t.Error("the page is too wide, does not unfold, or took a text for markup")
	}
	want := "curbench review --data " + config.Data + " --noise 0.01 --net lstm --seed 7 --data-dir "
	if got := page.Texts(".command"); !strings.HasPrefix(got[0], want) {
		t.Errorf("it points to %q, not %q", got, want)
	}
}

func TestFilters(t *testing.T) {
	config, rows := awkwardTexts(t)
	page, _ := openPage(t, config)
	page.Click("#more")
	if count := len(page.Texts(".card")); count != 71 {
		t.Errorf("%d examples are shown", count)
	}

	browser.Eval[struct{}](page, `document.getElementById("label").focus()`)
	page.Press(kb.ArrowDown) // the class with the markup, which sorts first
	labels := page.Texts(".verdict bdi:first-child")
	if len(labels) != 37 || len(slices.Compact(labels)) != 1 || labels[0] != rows[1][2] {
		t.Errorf("the filter leaves %d: %q", len(labels), labels)
	}

	browser.Eval[struct{}](page, `document.getElementById("view").focus()`)
	page.Press(kb.ArrowDown)
	if shown := page.Texts("section .example"); !slices.Equal(shown, []string{rows[4][1], rows[4][1]}) || page.Overflows() {
		t.Errorf("the copies are %q", shown)
	}
}

func TestEachKindOfExampleIsShown(t *testing.T) {
	lines := blobs(60, everyTenth)
	for name, c := range map[string]struct {
		config     curbench.Config
		id, script string // the script describes the card of that example
		want       string
	}{
		"picture": {
			config: curbench.Config{Data: photoFolder(t), Net: testnet.ImageModel(t, "resnet18")},
			id:     "train/green/wrong.png",
			script: `const image = card.querySelector("img");
				await image.decode();
				const pen = new OffscreenCanvas(1, 1).getContext("2d");
				pen.imageSmoothingQuality = "high";
				pen.drawImage(image, 0, 0, 1, 1);
				const [red, green] = pen.getImageData(0, 0, 1, 1).data;
				return [(image.width / image.height).toFixed(1), red > green + 50].join()`,
			want: "2.0,true",
		},
		"row": {
			config: tableOf(t, lines),
			id:     "10",
			script: `return [...card.querySelectorAll("dd")].map(cell => cell.textContent).join()`,
			want:   strings.TrimSuffix(lines[11], ",k2"),
		},
		"graph": {
			config: curbench.Config{Data: testenv.Folder(t, graphs())},
			id:     "2", // the triangle
			script: `const sides = [...card.querySelectorAll("line")].map(line => line.getTotalLength().toFixed(1));
				return [card.querySelectorAll("circle").length, ...sides].join()`,
			want: "3,1.0,1.0,1.0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			page, _ := openPage(t, c.config)
			const frame = `(async card => {%s})(document.querySelector('[aria-label="Example %s"]'))`
			if got := browser.Eval[string](page, fmt.Sprintf(frame, c.script, c.id)); got != c.want || page.Overflows() {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
