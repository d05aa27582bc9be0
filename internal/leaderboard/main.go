// Command leaderboard remakes the manual's tables and figures of results from the files of scores in
// results/. Run it at the root of the repository.
//
// A page holds each table between two comments, of which the first names it:
//
//	<!-- leaderboard: board noise-0.4 -->
//	<!-- end -->
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var pages = []string{
	"README.md",
	"docs/leaderboard.md",
	"docs/reproduction.md",
	"docs/methods/crossfit.md",
	"results/paper.md",
}

func main() {
	if err := write(); err != nil {
		log.Fatal(err)
	}
}

func write() error {
	e, err := readEvidence(".")
	if err != nil {
		return err
	}
	files, err := e.pages(".")
	if err != nil {
		return err
	}
	figures, err := e.figures()
	if err != nil {
		return err
	}
	maps.Copy(files, figures)
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// pages returns what each page should hold, by its path below root.
func (e evidence) pages(root string) (map[string]string, error) {
	files := map[string]string{}
	for _, name := range pages {
		page, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return nil, err
		}
		if files[name], err = e.fill(string(page)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return files, nil
}

var region = regexp.MustCompile(`(?s)<!-- leaderboard: (.*?) -->\n.*?<!-- end -->`)

func (e evidence) fill(page string) (string, error) {
	for _, match := range region.FindAllStringSubmatch(page, -1) {
		whole, request := match[0], match[1]
		content, err := e.content(strings.Fields(request))
		if err != nil {
			return "", err
		}
		filled := fmt.Sprintf("<!-- leaderboard: %s -->\n\n%s\n<!-- end -->", request, content)
		page = strings.Replace(page, whole, filled, 1)
	}
	return page, nil
}

func (e evidence) content(request []string) (string, error) {
	name, args := request[0], request[1:]
	switch {
	case name == "headline":
		return e.headline(), nil
	case name == "real":
		return e.real.realBoard(), nil
	case name == "sets":
		return e.real.realSets(args), nil
	case name == "cifar10n":
		return e.real.cifar10N(), nil
	case name == "board" && len(args) == 1 && e.board(args[0]).Entries != nil:
		return top(e.board(args[0])), nil
	case name == "strict":
		return e.strict(), nil
	case name == "rivals" && len(args) == 1:
		return e.rivals(args[0]), nil
	case name == "agreement":
		return e.agreement(), nil
	case name == "differing":
		return e.differing(), nil
	case name == "findings":
		return e.findings(), nil
	case name == "winners":
		return e.winners(), nil
	case name == "costs":
		return e.costs(), nil
	case name == "paper" && len(args) == 1:
		return e.besidePaper(args[0]), nil
	case name == "variants" && len(args) == 4:
		return variants(e.studies.find(args[0], args[1], args[2]), args[3]), nil
	}
	return "", fmt.Errorf("there is no table %q", strings.Join(request, " "))
}
