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
	"points":  func(gain float64) string { return fmt.Sprintf("%+.1f", 100*gain) },
}).Parse(pageSource))

// WriteHTML writes the answer as one page that needs no network and runs no script.
func (a *Answer) WriteHTML(w io.Writer) error {
	v := view{Answer: a, Version: curbench.Version, HasInterval: a.hasInterval()}
	v.ClassLines, v.ClassNote = a.ClassTable()
	v.least, v.most = -a.Margin, a.Margin
	if v.HasInterval {
		v.least, v.most = min(v.least, a.Interval[0]), max(v.most, a.Interval[1])
	}
	for i, score := range a.scores.Method {
		base := a.scores.Rival[i].Value
		gain := float64(score.Value - base)
		v.Pairs = append(v.Pairs, pairRow{Score: score, BaseScore: base, Gain: gain})
		v.least, v.most = min(v.least, gain), max(v.most, gain)
	}
	return page.Execute(w, v)
}

func percent(score metric.Value) string {
	if !score.Defined() {
		return ""
	}
	return fmt.Sprintf("%.1f", 100*score)
}

// view is an answer with its figure, which has the gains on one axis.
type view struct {
	*Answer
	Version     string
	Pairs       []pairRow
	ClassLines  [][]string
	ClassNote   string
	HasInterval bool
	least, most float64 // the ends of the axis
}

type pairRow struct {
	compare.Score
	BaseScore metric.Value
	Gain      float64
}

// inset is the percentage of the width that is left at each side, for the labels.
const inset = 6

// Place is a percentage of the width, so that the text keeps its size on any screen.
func (v view) Place(gain float64) string {
	return fmt.Sprintf("%.2f%%", inset+v.width(gain-v.least))
}

func (v view) width(gain float64) float64 { return (100 - 2*inset) * gain / (v.most - v.least) }

func (v view) MeanPlace() string   { return v.Place(float64(v.Gain)) }
func (v view) MarginFrom() string  { return v.Place(-v.Margin) }
func (v view) MarginWidth() string { return fmt.Sprintf("%.2f%%", v.width(2*v.Margin)) }

// Ticks maps a gain to its label.
func (v view) Ticks() map[float64]string {
	labels := map[float64]string{}
	for _, t := range (plot.DefaultTicks{}).Ticks(100*v.least, 100*v.most) {
		if !t.IsMinor() {
			labels[t.Value/100] = t.Label
		}
	}
	return labels
}
