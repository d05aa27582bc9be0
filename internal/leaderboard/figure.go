package main

import (
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/message/chart"
	"github.com/curbench-go/curbench/report"
)

// mostGain is the end of the axis of gains on each side, in points.
const mostGain = 15

// paperFigures maps the names of a report's figures to those of the manual's.
var paperFigures = map[string]string{
	"nci1_gcn_noise.svg":          "figure4.svg",
	"cifar10_lenet_imbalance.svg": "figure5.svg",
	"cifar10_lenet_cost.svg":      "figure6.svg",
}

// figures returns each figure's content, by its path.
func (e evidence) figures() (map[string]string, error) {
	dir, err := os.MkdirTemp("", "figures")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := e.curves.SaveFigures(dir, "svg"); err != nil {
		return nil, err
	}
	files := map[string]string{"docs/figures/leaderboard.svg": e.gainsFigure()}
	for from, to := range paperFigures {
		content, err := os.ReadFile(filepath.Join(dir, from))
		if err != nil {
			return nil, err
		}
		files["docs/figures/"+to] = string(content)
	}
	return files, nil
}

// gainsFigure draws the mean gain and interval of each method with several tasks, in a panel for each setting.
func (s scores) gainsFigure() string {
	lines := slices.DeleteFunc(slices.Clone(s.board(noise.name).Entries), func(e *report.Entry) bool { return len(e.Gains) == 1 })
	slices.Reverse(lines) // the axis runs upward

	var panels []*plot.Plot
	for i, in := range []setting{given, noise, imbalance} {
		board := s.board(in.name)
		gains := make([]chart.Gain, len(lines))
		for y, line := range lines {
			gains[y] = drawn(board.Entry(line.Label))
			if i == 0 {
				gains[y].Name = line.Name()
			}
		}
		p := chart.Forest(in.title, "gain over base, in points", gains, mostGain)
		p.X.Min, p.X.Max = -mostGain, mostGain
		p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: color.NRGBA{A: 0x18}, Width: 0.4}})
		panels = append(panels, p)
	}

	canvas := vgsvg.New(640, vg.Length(60+12*len(lines)))
	whole := draw.New(canvas)
	whole.FillPolygon(color.White, []vg.Point{whole.Min, {X: whole.Max.X}, whole.Max, {Y: whole.Max.Y}})
	tiles := draw.Tiles{Rows: 1, Cols: len(panels), PadX: 8, PadLeft: 4, PadRight: 8, PadTop: 4, PadBottom: 4}
	for i, tile := range plot.Align([][]*plot.Plot{panels}, tiles, whole)[0] {
		panels[i].Draw(tile)
	}
	return chart.SVG(canvas)
}

// drawn has a space for a name, since an empty one would get no line of the grid.
func drawn(e *report.Entry) chart.Gain {
	if e == nil {
		return chart.Gain{Name: " ", Low: math.NaN(), Mean: math.NaN(), High: math.NaN()}
	}
	return chart.Gain{
		Name: " ", Low: float64(e.Low), Mean: float64(e.Gain), High: float64(e.High),
		Clear: e.Verdict != compare.Unclear,
	}
}
