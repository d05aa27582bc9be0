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
