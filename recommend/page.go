package recommend

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"

	"gonum.org/v1/plot"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/metric"
)

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Funcs(template.FuncMap{
	"seconds": quantity.Seconds,
	"percent": percent,
}).Parse(pageSource))

// WriteHTML writes the answer as one page that needs no network and runs no script.
func (a *Answer) WriteHTML(w io.Writer) error {
	view := struct {
		*Answer
		Version string
		Pairs   []pairRow
		Figure  *figure
	}{Answer: a, Version: curbench.Version}
	for i, score := range a.scores.Method {
		base := a.scores.Rival[i].Value
		view.Pairs = append(view.Pairs, pairRow{score, base, 100 * float64(score.Value-base)})
	}
	if view.Pairs != nil {
		view.Figure = a.figure(view.Pairs)
	}
	return page.Execute(w, view)
}

func percent(score metric.Value) string {
	if !score.Defined() {
		return ""
	}
	return fmt.Sprintf("%.1f", 100*score)
}

type pairRow struct {
	compare.Score
	BaseScore metric.Value
	Points    float64
}

// figure has the gains on one axis. Its places are percentages of the width, so that the text keeps
// its size on any screen.
type figure struct {
	Seeds                   []string
	Zero, Mean              string
	MarginFrom, MarginWidth string
	// Low and High are empty without an interval.
	Low, High string
	Ticks     []tick
}

type tick struct{ Place, Label string }

func (a *Answer) figure(pairs []pairRow) *figure {
	least, most := -a.Margin, a.Margin
	if a.hasInterval() {
		least, most = min(least, a.Interval[0]), max(most, a.Interval[1])
	}
	for _, pair := range pairs {
		least, most = min(least, pair.Points/100), max(most, pair.Points/100)
	}
	const inset = 6 // at each side, for the labels
	scale := (100 - 2*inset) / (most - least)
	place := func(gain float64) string { return fmt.Sprintf("%.2f%%", inset+scale*(gain-least)) }

	f := &figure{
		Zero:        place(0),
		Mean:        place(float64(a.Gain)),
		MarginFrom:  place(-a.Margin),
		MarginWidth: fmt.Sprintf("%.2f%%", scale*2*a.Margin),
	}
	if a.hasInterval() {
		f.Low = place(a.Interval[0])
		f.High = place(a.Interval[1])
	}
	for _, pair := range pairs {
		f.Seeds = append(f.Seeds, place(pair.Points/100))
	}
	for _, t := range (plot.DefaultTicks{}).Ticks(100*least, 100*most) {
		if !t.IsMinor() {
			f.Ticks = append(f.Ticks, tick{Place: place(t.Value / 100), Label: t.Label})
		}
	}
	return f
}
