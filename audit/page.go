package audit

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"path/filepath"
	"slices"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/describe/preview"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/subject"
)

//go:embed page.html
var pageSource string

// These are ours, and hold none of the user's text.
var (
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

var page = template.Must(template.New("page").Funcs(template.FuncMap{"percent": percent}).Parse(pageSource))

// What a page holds at most, which keeps it to about 20 MB.
const (
	mostDoubts     = 5000
	mostGroups     = 200
	mostInGroup    = 6
	mostConfusions = 12
	// unflagged is how many examples follow the flagged ones.
	unflagged = 200
)

// exhibit is an example on the page.
type exhibit struct {
	Example
	describe.Preview
}

// pageData is what the page's script reads. It refers to the Examples by their places.
type pageData struct {
	Classes  []string    `json:"classes"`
	Examples []exhibit   `json:"examples"`
	Doubts   int         `json:"doubts"` // so many of them are there for their doubt, and come first
	Groups   []pageGroup `json:"groups"`
}

type pageGroup struct {
	Copies
	Size    int   `json:"size"`
	Members []int `json:"members"`
}

// checkPage also keeps the page from replacing the user's data.
func checkPage(path string) error {
	if path == "" {
		return nil
	}
	if !slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(path))) {
		return usage.Errorf("--output is a page, so its name must end in .html; the CSV goes to standard output")
	}
	return subject.CheckFolderOf(path)
}

// writePage points to the review, whose command it is given.
func (s audited) writePage(ctx context.Context, path string, r *Result, review string) error {
	shown := s.choose(r)
	if err := s.show(ctx, shown.Examples); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	flagged := 0
	for _, e := range shown.Examples {
		if e.Flagged {
			flagged++
		}
	}
	var content bytes.Buffer
	err := page.Execute(&content, map[string]any{
		"Result":         r,
		"Confusions":     r.Confusions[:min(len(r.Confusions), mostConfusions)],
		"Shown":          shown,
		"FlaggedLeftOut": r.Flagged - flagged,
		"GroupsLeftOut":  len(r.Copies) - len(shown.Groups),
		"Review":         review,
		"Version":        curbench.Version,
		"Style":          preview.Style(pageStyle),
		"Script":         preview.Script(pageScript),
	})
	if err != nil {
		return err
	}
	return atomicfile.WriteOutput(path, content.Bytes())
}

// show adds the examples themselves to their verdicts.
func (s audited) show(ctx context.Context, exhibits []exhibit) error {
	var rows []int
	for _, e := range exhibits {
		rows = append(rows, e.row)
	}
	previews, err := s.Previews(ctx, rows)
	for i, whole := range previews {
		exhibits[i].Preview = whole.Shortened()
		exhibits[i].Text = "" // the preview has it
	}
	return err
}

// choose takes the most doubtful examples, and then those of the first groups of copies.
func (s audited) choose(r *Result) pageData {
	most := mostDoubts
	if source, ok := s.Dataset.Examples.(interface{ MostPreviews() int }); ok {
		most = source.MostPreviews()
	}
	shown := pageData{Classes: s.Dataset.Classes, Groups: []pageGroup{}}
	byID, places := map[string]*Example{}, map[string]int{}
	add := func(e *Example) int {
		if _, listed := places[e.ID]; !listed {
			places[e.ID] = len(shown.Examples)
			shown.Examples = append(shown.Examples, exhibit{Example: *e})
		}
		return places[e.ID]
	}
	others := 0
	for i := range r.Examples {
		e := &r.Examples[i]
		byID[e.ID] = e
		if !e.Flagged {
			others++
		}
		if len(shown.Examples) < most && (e.Flagged || others <= unflagged) {
			add(e)
		}
	}
	shown.Doubts = len(shown.Examples)

	for _, copies := range r.Copies[:min(len(r.Copies), mostGroups)] {
		group := pageGroup{Copies: copies, Size: len(copies.IDs)}
		group.IDs = nil
		for _, id := range oddFirst(copies.IDs, byID)[:min(group.Size, mostInGroup)] {
			group.Members = append(group.Members, add(byID[id]))
		}
		shown.Groups = append(shown.Groups, group)
	}
	return shown
}

// oddFirst puts one example of each label and split before the others, so that a group that is cut short
// still shows what is amiss.
func oddFirst(ids []string, byID map[string]*Example) []string {
	var odd, others []string
	met := map[[2]string]bool{}
	for _, id := range ids {
		kind := [2]string{byID[id].Label, byID[id].Split}
		if met[kind] {
			others = append(others, id)
		} else {
			odd = append(odd, id)
		}
		met[kind] = true
	}
	return append(odd, others...)
}
