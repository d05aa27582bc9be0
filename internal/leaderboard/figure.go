package main

import (
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/curbench-go/curbench/internal/maths/stats"
)

// The ends of the axis of gains, in points. What lies beyond is drawn at the end.
const leastGain, mostGain = -15, 15

var ink = color.RGBA{R: 0x0b, G: 0x5c, B: 0xad, A: 0xff}

// figure draws each method's mean gain and its interval, in a panel for each setting.
func (s scores) figure() string {
	lines := s.board(allTasks, noise.name)
	slices.Reverse(lines) // the axis runs upward

	var panels []*plot.Plot
	for i, in := range []setting{given, noise, imbalance} {
		p := newPanel(in.title)
		names := make([]string, len(lines))
		board := s.board(allTasks, in.name)
		for y, line := range lines {
			names[y] = " " // an empty name would get no line of the grid
			if i == 0 {
				names[y] = line.label + dagger(line.isPrivileged())
			}
			if e := entryOf(board, line.label); e != nil {
				e.draw(p, float64(y))
			}
		}
		p.NominalY(names...)
		p.X.Min, p.X.Max = leastGain, mostGain
		p.Y.Min, p.Y.Max = -1, float64(len(lines))
		zero := plotter.XYs{{X: 0, Y: p.Y.Min}, {X: 0, Y: p.Y.Max}}
		p.Add(&plotter.Line{XYs: zero, LineStyle: draw.LineStyle{Color: color.Gray{Y: 0x60}, Width: 0.6}})
		panels = append(panels, p)
	}

	canvas := vgsvg.New(640, vg.Length(60+12*len(lines)))
	whole := draw.New(canvas)
	whole.FillPolygon(color.White, []vg.Point{whole.Min, {X: whole.Max.X}, whole.Max, {Y: whole.Max.Y}})
	tiles := draw.Tiles{Rows: 1, Cols: len(panels), PadX: 8, PadLeft: 4, PadRight: 8, PadTop: 4, PadBottom: 4}
	for i, tile := range plot.Align([][]*plot.Plot{panels}, tiles, whole)[0] {
		panels[i].Draw(tile)
	}
	var svg strings.Builder
	_, _ = canvas.WriteTo(&svg)
	return strings.ReplaceAll(svg.String(), "Liberation Sans", "Liberation Sans,Arial,sans-serif")
}

func newPanel(title string) *plot.Plot {
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 9}
	p := plot.New()
	p.Title.Text = title
	p.Title.TextStyle.Font = sans
	p.X.Label.Text = "gain over base, in points"
	p.X.Label.TextStyle.Font = sans
	p.X.Tick.Label.Font = sans
	p.X.Tick.Marker = plot.ConstantTicks{{Value: -10, Label: "−10"}, {Value: -5}, {Value: 0, Label: "0"}, {Value: 5}, {Value: 10, Label: "+10"}}
	p.Y.Tick.Label.Font = sans
	p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: color.Gray{Y: 0xe8}, Width: 0.4}})
	return p
}

// draw fills the dot of a gain that has a verdict.
func (e *entry) draw(p *plot.Plot, y float64) {
	at := func(gain float64) plotter.XY { return plotter.XY{X: max(leastGain, min(100*gain, mostGain)), Y: y} }
	low, high := e.gain.Interval()
	p.Add(&plotter.Line{XYs: plotter.XYs{at(low), at(high)}, LineStyle: draw.LineStyle{Color: ink, Width: 1.2}})

	dot := plotter.XYs{at(e.gain.Mean)}
	p.Add(&plotter.Scatter{XYs: dot, GlyphStyle: draw.GlyphStyle{Color: ink, Radius: 2.8, Shape: draw.CircleGlyph{}}})
	if e.verdict == stats.Unclear {
		p.Add(&plotter.Scatter{XYs: dot, GlyphStyle: draw.GlyphStyle{Color: color.White, Radius: 1.8, Shape: draw.CircleGlyph{}}})
	}
}
