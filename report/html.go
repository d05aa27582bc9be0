package report

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/message/chart"
	"github.com/curbench-go/curbench/internal/message/quantity"
)

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Parse(pageSource))

// A page holds so many panels, which take about a millisecond and 6 kB each.
const maxPanels = 1000

type pagePart struct {
	section
	Figures []pageFigure
}

type pageFigure struct {
	Title, Caption string
	Panels         []template.HTML
}

// leadingFigures is how many figures of gains follow the answer. Further ones stand by their tables.
const leadingFigures = 4

// writeHTML puts what a reader needs first at the top: the answer, the gains, the summary and the warnings.
func (r *Report) writeHTML(w io.Writer) error {
	leading := comparing(r.final)
	leading = leading[:min(len(leading), leadingFigures)]
	leads := func(f figure) bool { return f.ofGains && slices.Contains(leading, f.table) }
	urgency := func(f figure) int {
		if leads(f) {
			return 0
		}
		return min(f.panels, 2)
	}
	all := r.figures()
	slices.SortStableFunc(all, func(a, b figure) int { return cmp.Compare(urgency(a), urgency(b)) })

	var gains []pageFigure
	byTable := map[*Table][]pageFigure{}
	panels := 0
	for _, f := range all {
		panels += f.panels
		if panels > maxPanels {
			break
		}
		if leads(f) {
			gains = append(gains, f.inline())
		} else {
			byTable[f.table] = append(byTable[f.table], f.inline())
		}
	}

	parts := arrange(r.sections(), byTable)
	parts[0].Figures = gains
	return page.Execute(w, map[string]any{
		"Answer":    parts[0],
		"Parts":     parts[1:],
		"Runs":      quantity.Count(r.runs, "run"),
		"Tables":    quantity.Count(len(r.tables), "table"),
		"Version":   curbench.Version,
		"Shortened": panels > maxPanels,
	})
}

// arrange gives each section its table's figures, and moves the answer and the brief ones to the top.
// The figures that span several tables come before the last, which says how to read them all.
func arrange(sections []section, figures map[*Table][]pageFigure) (parts []pagePart) {
	slices.SortStableFunc(sections, func(a, b section) int { return cmp.Compare(b.kind, a.kind) })
	for _, s := range sections {
		part := pagePart{section: s}
		if s.table != nil {
			part.Figures = figures[s.table]
		}
		parts = append(parts, part)
	}
	if figures[nil] != nil {
		across := pagePart{section: section{Title: "Across settings"}, Figures: figures[nil]}
		parts = slices.Insert(parts, len(parts)-1, across)
	}
	return parts
}

// inline gives each panel as an svg element, in which the canvas has escaped all text.
func (f figure) inline() pageFigure {
	drawn := pageFigure{Title: f.title, Caption: f.caption}
	for _, p := range f.draw() {
		canvas := vgsvg.New(f.width, f.height)
		p.Draw(padded(canvas))
		svg := chart.SVG(canvas)
		drawn.Panels = append(drawn.Panels, template.HTML(svg[strings.Index(svg, "<svg"):]))
	}
	return drawn
}
