// Package chart gives all figures one look, in which nothing depends on colour.
package chart

import (
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

var ink = color.RGBA{0x0b, 0x5c, 0xad, 0xff}

// The lines of a method, and of what it is set against.
var (
	Solid  = draw.LineStyle{Color: ink, Width: 1.2}
	Dashed = draw.LineStyle{Color: color.Gray{0x60}, Width: 0.9, Dashes: []vg.Length{3, 2}}
)

// Sans is the font of all text.
func Sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// New returns an empty plot, with the names of its axes.
func New(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text = title
	p.X.Label.Text = x
	p.Y.Label.Text = y
	p.Title.TextStyle.Font = Sans(10)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font = Sans(9)
		axis.Tick.Label.Font = Sans(9)
		axis.Tick.Length = 3
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	return p
}

// roundTicks marks the multiples of 1, 2 or 5 times a power of ten.
func roundTicks(low, high float64) (ticks []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/5)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 5 {
			step *= factor
		}
	}
	for i := math.Ceil(low/step - 1e-9); i*step <= high+1e-9*step && len(ticks) < 10; i++ {
		ticks = append(ticks, plot.Tick{Value: max(low, min(i*step, high)), Label: strconv.FormatFloat(i*step+0, 'g', 6, 64)})
	}
	return ticks
}

func defined(points plotter.XYs) plotter.XYs {
	return slices.DeleteFunc(slices.Clone(points), func(p plotter.XY) bool { return math.IsNaN(p.X + p.Y) })
}

// Line joins the points that are defined. A single one of a solid line is a dot.
func Line(p *plot.Plot, points plotter.XYs, style draw.LineStyle) {
	points = defined(points)
	if len(points) == 1 && style.Dashes == nil {
		Dots(p, points)
	} else if len(points) > 1 {
		p.Add(&plotter.Line{XYs: points, LineStyle: style})
	}
}

// Dots marks the points that are defined.
func Dots(p *plot.Plot, points plotter.XYs) { discs(p, points, ink, 2.8) }

func discs(p *plot.Plot, points plotter.XYs, fill color.Color, radius vg.Length) {
	style := draw.GlyphStyle{Color: fill, Radius: radius, Shape: draw.CircleGlyph{}}
	p.Add(&plotter.Scatter{XYs: defined(points), GlyphStyle: style})
}

// Gain is a line of a forest plot, with fractions. Its dot is hollow unless it is Clear.
type Gain struct {
	Name            string
	Low, Mean, High float64
	Clear           bool
}

// Forest draws gains in points, from the bottom up. What lies beyond a limit is drawn at it.
func Forest(title, x string, gains []Gain, limit float64) *plot.Plot {
	p := New(title, x, "")
	Line(p, plotter.XYs{{Y: -0.6}, {Y: float64(len(gains)) - 0.4}}, Dashed)
	var names []string
	for y, g := range gains {
		at := func(gain float64) plotter.XY {
			return plotter.XY{X: max(-limit, min(100*gain, limit)), Y: float64(y)}
		}
		Line(p, plotter.XYs{at(g.Low), at(g.High)}, Solid)
		Dots(p, plotter.XYs{at(g.Mean)})
		if !g.Clear {
			discs(p, plotter.XYs{at(g.Mean)}, color.White, 1.8)
		}
		names = append(names, g.Name)
	}
	p.NominalY(names...)
	return p
}

// SVG names fonts of the same widths for viewers that lack ours.
func SVG(canvas *vgsvg.Canvas) string {
	const family = "font-family:Liberation Sans"
	var svg strings.Builder
	_, _ = canvas.WriteTo(&svg)
	return strings.ReplaceAll(svg.String(), family, family+",Arial,Helvetica,sans-serif")
}
