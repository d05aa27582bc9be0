package curbench_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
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

var (
	link       = regexp.MustCompile(`\]\(([^)#:]*)(#[^)]*)?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInNames = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		name := notInNames.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, "#"+strings.ReplaceAll(name, " ", "-"))
	}
	return names
}

func TestLinksLeadToFilesAndHeadings(t *testing.T) {
	pages, _ := filepath.Glob("*/*.md")
	deeper, _ := filepath.Glob("docs/*/*.md")
	top, _ := filepath.Glob("*.md")
	for _, page := range slices.Concat(top, pages, deeper) {
		for _, match := range link.FindAllStringSubmatch(testenv.Read(t, page), -1) {
			target, anchor := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page))), match[2]
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(testenv.Read(t, target)), anchor) {
				t.Errorf("%s: %s has no heading %s", page, target, anchor)
			}
		}
	}
}

// The ratios to PyTorch are in bold in the manual.
func TestTheReadmeHasTheManualsSpeeds(t *testing.T) {
	var ratios []float64
	bold := regexp.MustCompile(`\*\*([\d.]+)\*\*`)
	for _, match := range bold.FindAllStringSubmatch(testenv.Read(t, "docs", "performance.md"), -1) {
		ratio, err := strconv.ParseFloat(match[1], 64)
		testenv.Must(t, err)
		ratios = append(ratios, ratio)
	}
	want := fmt.Sprintf("%.2g to %.2g times as fast", slices.Min(ratios), slices.Max(ratios))
	if !strings.Contains(testenv.Read(t, "README.md"), want) {
		t.Errorf("the README does not say %q", want)
	}
}
