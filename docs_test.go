package curbench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/method"
)

func TestEachMethodsPageHasItsDefaults(t *testing.T) {
	for _, spec := range method.Specs() {
		for _, field := range param.Fields(spec.New()) {
			if row := fmt.Sprintf("| `%s` | %s", field.Name, field); !strings.Contains(testenv.Read(t, "docs", "methods", spec.Name+".md"), row) {
				t.Errorf("the page of %s lacks %q", spec.Name, row)
			}
		}
	}
}

func TestLinksLeadToFiles(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md")
	deeper, _ := filepath.Glob("docs/*/*.md")
	top, _ := filepath.Glob("*.md")
	for _, page := range slices.Concat(top, pages, deeper) {
		for _, link := range regexp.MustCompile(`\]\(([^)#:]+)[)#]`).FindAllStringSubmatch(testenv.Read(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

// The README's ratios are in bold in the manual's tables, in the rows of the same names.
func TestTheReadmeHasTheManualsSpeeds(t *testing.T) {
	manual := testenv.Read(t, "docs", "performance.md")
	tables := regexp.MustCompile(`(?m)^\|(.*)\|\n\|[-:|]+\n\|((?: [\d.]+× \|)+)$`).
		FindAllStringSubmatch(testenv.Read(t, "README.md"), -1)
	if len(tables) != 2 {
		t.Fatalf("the README has %d tables of speeds, and should have one of nets and one of waits", len(tables))
	}
	for _, table := range tables {
		ratios := strings.Split(table[2], "|")
		for i, name := range strings.Split(table[1], "|") {
			name, ratio := strings.TrimSpace(name), strings.Trim(ratios[i], " ×")
			row := fmt.Sprintf(`(?m)^\| %s \|.*\*\*%s\*\*`, regexp.QuoteMeta(name), regexp.QuoteMeta(ratio))
			if !regexp.MustCompile(row).MatchString(manual) {
				t.Errorf("docs/performance.md does not give %s for %s", ratio, name)
			}
		}
	}
}
