package report

import (
	"image/color"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/curbench-go/curbench/internal/message/chart"
)

const panelWidth, panelHeight = 165, 125

func shareAxes(panels []*plot.Plot) []*plot.Plot {
	x, y := panels[0].X, panels[0].Y
	for _, p := range panels {
		x.Min = min(x.Min, p.X.Min)
		x.Max = max(x.Max, p.X.Max)
		y.Min = min(y.Min, p.Y.Min)
		y.Max = max(y.Max, p.Y.Max)
	}
	if margin := (y.Max - y.Min) / 25; margin > 0 {
		y.Min, y.Max = y.Min-margin, y.Max+margin
	}
	for _, p := range panels {
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = x.Min, x.Max, y.Min, y.Max
	}
	return panels
}

// namedPoints writes each point's name in the nearest free place, with a line to it.
type namedPoints struct {
	plotter.XYs
	names []string
}

// Plot implements plot.Plotter.
func (n namedPoints) Plot(c draw.Canvas, p *plot.Plot) {
	style := text.Style{
		Color:   color.Black,
		Font:    chart.Sans(8.5),
		XAlign:  text.XCenter,
		YAlign:  text.YCenter,
		Handler: p.TextHandler,
	}
	toX, toY := p.Transforms(&c)
	around := func(center, half vg.Point) vg.Rectangle {
		return vg.Rectangle{Min: center.Sub(half), Max: center.Add(half)}
	}
	var taken []vg.Rectangle
	for _, xy := range n.XYs {
		taken = append(taken, around(vg.Point{X: toX(xy.X), Y: toY(xy.Y)}, vg.Point{X: 3, Y: 3}))
	}
	for i, name := range n.names {
		point, half := vg.Point{X: toX(n.XYs[i].X), Y: toY(n.XYs[i].Y)}, vg.Point{X: style.Width(name)/2 + 2, Y: style.Height(name) / 2}
		for try := range 12 * 30 {
			sin, cos := math.Sincos(float64(try) * math.Pi / 6)
			toward := vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}
			end := point.Add(toward.Scale(vg.Length(4 + 7*(try/12))))
			center := end.Add(vg.Point{X: half.X * max(-1, min(2*toward.X, 1)), Y: half.Y * toward.Y})
			box := around(center, half)
			if c.Contains(box.Min) && c.Contains(box.Max) && !slices.ContainsFunc(taken, func(r vg.Rectangle) bool {
				return box.Min.X < r.Max.X && r.Min.X < box.Max.X && box.Min.Y < r.Max.Y && r.Min.Y < box.Max.Y
			}) {
				c.StrokeLine2(draw.LineStyle{Color: color.Gray{0x90}, Width: 0.4}, point.X, point.Y, end.X, end.Y)
				c.FillText(style, center, name)
				taken = append(taken, box)
				break
			}
		}
	}
}

// padded keeps the last tick's label inside the picture.
func padded(c vg.CanvasSizer) draw.Canvas { return draw.Crop(draw.New(c), 2, -4, 2, -4) }

// write sets the panels in lines of four.
func (f figure) write(w io.Writer, format string) error {
	tiles := draw.Tiles{Cols: min(f.panels, 4), Rows: (f.panels + 3) / 4, PadX: 6, PadY: 6}
	width, height := f.width*vg.Length(tiles.Cols), f.height*vg.Length(tiles.Rows)
	var canvas vg.CanvasWriterTo
	switch format {
	case "svg":
		canvas = vgsvg.New(width, height)
	case "pdf":
		canvas = pdfCanvas{vgpdf.New(width, height)}
	default:
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(200))}
	}
	whole := padded(canvas)
	for i, p := range f.draw() {
		p.Draw(tiles.At(whole, i%tiles.Cols, i/tiles.Cols))
	}
	if svg, ok := canvas.(*vgsvg.Canvas); ok {
		_, err := io.WriteString(w, chart.SVG(svg))
		return err
	}
	_, err := canvas.WriteTo(w)
	return err
}
