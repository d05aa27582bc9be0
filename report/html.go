package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/message/chart"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/metric"
)

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Parse(pageSource))

// A page holds so many panels, which take about a millisecond and 4 kB each.
const maxPanels = 1000

// mostOpen is how many tables a page shows at once. With more, the reader opens them.
const mostOpen = 6

// pagePart is a section, or a heading over those that are Folded.
type pagePart struct {
	section
	ID      string
	Figures []pageFigure
	Folded  []*pagePart
}

type pageFigure struct {
	Title, Caption string
	Panels         []template.HTML
}

// writeHTML puts what a reader needs first at the top: the answer, the gains and the warnings.
func (r *Report) writeHTML(w io.Writer) error {
	folds := r.boards != nil && len(r.tables) > mostOpen
	sections := r.sections()
	if folds {
		for _, label := range methodLabels(r.final) {
			if s := r.methodSection(label); s.Columns != nil {
				sections = append(sections, s)
			}
		}
	}
	figures, shortened := r.pageFigures()
	if figures[nil] != nil {
		sections = append(sections, section{Title: "Across settings", kind: acrossKind, subject: (*Table)(nil)})
	}
	slices.SortStableFunc(sections, func(a, b section) int { return cmp.Compare(a.kind, b.kind) })

	parts := linked(sections)
	for _, part := range parts {
		if t, ok := part.subject.(*Table); ok {
			part.Figures = figures[t]
		}
	}
	// A single comparison has no board, and its figure of gains follows the answer.
	if i := slices.IndexFunc(parts, (*pagePart).hasGains); r.boards == nil && i >= 0 {
		parts[0].Figures, parts[i].Figures = parts[i].Figures[:1], parts[i].Figures[1:]
	}
	if folds {
		parts = fold(parts)
	}
	return page.Execute(w, map[string]any{
		"Answer":    parts[0],
		"Parts":     parts[1:],
		"Runs":      quantity.Count(r.runs, "run"),
		"Tables":    quantity.Count(len(r.tables), "table"),
		"Version":   curbench.Version,
		"Shortened": shortened,
	})
}

func (p *pagePart) hasGains() bool {
	t, _ := p.subject.(*Table)
	return t != nil && anyRow((*Row).hasGain)(t) && p.Figures != nil
}

// pageFigures draws those that fit, by their table. Figures of one panel have the first claim.
func (r *Report) pageFigures() (byTable map[*Table][]pageFigure, shortened bool) {
	all := r.figures(forViewer)
	slices.SortStableFunc(all, func(a, b figure) int { return min(a.panels, 2) - min(b.panels, 2) })
	byTable = map[*Table][]pageFigure{}
	panels := 0
	for _, f := range all {
		panels += f.panels
		if panels > maxPanels {
			return byTable, true
		}
		byTable[f.table] = append(byTable[f.table], f.inline())
	}
	return byTable, false
}

// linked gives each section an anchor, and each cell that opens one its link.
func linked(sections []section) (parts []*pagePart) {
	anchors := map[any]string{}
	for i, s := range sections {
		parts = append(parts, &pagePart{section: s, ID: fmt.Sprint("part", i)})
		anchors[s.subject] = parts[i].ID
	}
	for _, s := range sections {
		for i, c := range s.Columns {
			s.Columns[i].Links = mapped(c.opens, func(subject any) string { return anchors[subject] })
		}
	}
	return parts
}

// fold puts the parts of some kinds under a heading each.
func fold(parts []*pagePart) (folded []*pagePart) {
	headings := map[kind]string{methodKind: "Methods", tableKind: "Tasks", acrossKind: "Across tasks"}
	for _, alike := range groups(parts, func(p *pagePart) kind { return p.kind }) {
		if title := headings[alike[0].kind]; title != "" {
			alike = []*pagePart{{section: section{Title: title}, ID: "all" + alike[0].ID, Folded: alike}}
		}
		folded = append(folded, alike...)
	}
	return folded
}

// bar draws a gain and its interval in a cell. Its places are in percent of the cell's width.
type bar struct{ Low, Gain, High float64 }

// bars has 0 in the middle. Its ends hold every gain, and a far greater loss is drawn at the end.
func bars(lines []standing) []*bar {
	reach := 0.01
	for _, l := range lines {
		reach = max(reach, 1.5*float64(l.Gain))
	}
	at := func(gain metric.Value) float64 { return math.Round(50 + 50*max(-1, min(float64(gain)/reach, 1))) }
	return mapped(lines, func(l standing) *bar {
		if !l.Low.Defined() {
			return &bar{at(l.Gain), at(l.Gain), at(l.Gain)}
		}
		return &bar{at(l.Low), at(l.Gain), at(l.High)}
	})
}

// svgFont is what each text of a figure says again, and the page's style says once.
var svgFont = regexp.MustCompile(`style="(font-(family|variant|weight|style):[^;"]*;)+`)

// inline gives each panel as an svg element, in which the canvas has escaped all text.
func (f figure) inline() pageFigure {
	drawn := pageFigure{Title: f.title, Caption: f.caption}
	for _, p := range f.draw() {
		canvas := vgsvg.New(f.width, f.height)
		p.Draw(padded(canvas))
		svg := svgFont.ReplaceAllString(chart.SVG(canvas), `style="`)
		drawn.Panels = append(drawn.Panels, template.HTML(svg[strings.Index(svg, "<svg"):]))
	}
	return drawn
}
