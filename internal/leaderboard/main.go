// Command leaderboard remakes the manual's tables and figure of results from results/scores.csv.
// Run it at the root of the repository.
//
// A page holds each table between two comments, of which the first names it:
//
//	<!-- leaderboard: gains noise-0.4 -->
//	<!-- end -->
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	scoresFile = "results/scores.csv"
	figureFile = "docs/figures/leaderboard.svg"
)

var pages = []string{
	"README.md",
	"docs/results.md",
	"docs/leaderboard.md",
	"docs/reproduction.md",
	"docs/performance.md",
	"docs/methods.md",
	"docs/methods/crossfit.md",
}

func main() {
	files, err := remake(".")
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// remake returns what each file should hold, by its path below root.
func remake(root string) (map[string]string, error) {
	all, err := read(filepath.Join(root, scoresFile))
	if err != nil {
		return nil, err
	}
	files := map[string]string{figureFile: all.figure()}
	for _, name := range pages {
		page, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return nil, err
		}
		files[name], err = all.fill(string(page))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return files, nil
}

var region = regexp.MustCompile(`(?s)<!-- leaderboard: (.*?) -->\n.*?<!-- end -->`)

func (s scores) fill(page string) (string, error) {
	for _, match := range region.FindAllStringSubmatch(page, -1) {
		whole, request := match[0], match[1]
		content, err := s.content(strings.Fields(request))
		if err != nil {
			return "", err
		}
		filled := fmt.Sprintf("<!-- leaderboard: %s -->\n\n%s\n<!-- end -->", request, content)
		page = strings.Replace(page, whole, filled, 1)
	}
	return page, nil
}

func (s scores) content(request []string) (string, error) {
	name, args := request[0], request[1:]
	switch {
	case name == "advice":
		return s.bestFor(2, randomErrors, noCleanValid, humanErrors, rareClasses, tooSlow), nil
	case name == "headline":
		return s.bestFor(1, randomErrors, humanErrors, rareClasses), nil
	case name == "board" && len(args) == 1 && s.board(args[0]).Entries != nil:
		return s.board(args[0]).Markdown(), nil
	case name == "strict":
		return s.strict(), nil
	case name == "agreement":
		return s.agreement(), nil
	case name == "costs":
		return s.costs(), nil
	case name == "gains" && len(args) == 1:
		return s.gains(args[0]), nil
	case name == "rivals" && len(args) == 1:
		return s.rivals(args[0]), nil
	case name == "paper" && len(args) == 1:
		return s.besidePaper(args[0]), nil
	case name == "variants" && len(args) == 4:
		return variants(s.find(args[0], args[1], args[2]), args[3]), nil
	}
	return "", fmt.Errorf("there is no table %q", strings.Join(request, " "))
}
