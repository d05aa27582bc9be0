package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/message/chart"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// figure is one plot, or a panel for each method. Nothing in it depends on colour.
type figure struct {
	name           string // of its file
	title, caption string
	table          *Table // nil if it spans several
	panels         int
	width, height  vg.Length // of a panel
	draw           func() []*plot.Plot
}

func (r *Report) figures(letter lettering) (all []figure) {
	for _, tables := range groups(r.tables, func(t *Table) [3]string { return [3]string{t.Dataset, t.Net, t.Variant} }) {
		all = append(all, againstNoise(tables, letter)...)
		all = append(all, against(tables, "imbalance", letter, func(s data.Setting) (float64, bool) {
			return max(s.Imbalance, 1), !s.Noisy()
		}))
	}
	for _, t := range r.tuned() {
		all = append(all, t.gains(letter))
	}
	valid := func(_ *run, e epoch) float64 { return e.valid }
	share := func(r *run, e epoch) float64 { return e.examples / float64(r.TrainSize) }
	corrupted := func(_ *run, e epoch) float64 { return e.corrupted }
	for _, t := range r.tables {
		all = append(all, t.gains(letter), t.costs(letter),
			t.curves("learning", "Learning curves", "epoch", "validation (%)", letter, valid),
			t.curves("learning-by-examples", "Learning by examples seen", byExamples, "validation (%)", letter, valid),
			t.curves("share", "Share of the data used", "epoch", "examples (%)", letter, share))
		if t.setting.Noisy() {
			all = append(all, t.curves("corrupted", "Weight on corrupted labels", "epoch", "weight (%)", letter, corrupted))
		}
	}
	return slices.DeleteFunc(all, func(f figure) bool { return f.panels == 0 })
}

// SaveFigures writes each figure into a folder, as svg, pdf or png.
func (r *Report) SaveFigures(dir, format string) error {
	if formats := []string{"svg", "pdf", "png"}; !slices.Contains(formats, format) {
		return usage.Unknown("figure format", format, formats)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	letter := inOurFont
	if format == "svg" {
		letter = forViewer
	}
	taken := map[string]int{}
	for _, f := range r.figures(letter) {
		name := strings.Trim(notInFileName.ReplaceAllString(f.name, "_"), "_.-")
		taken[name]++
		if taken[name] > 1 {
			name += fmt.Sprint("_", taken[name])
		}
		if err := atomicfile.Write(filepath.Join(dir, name+"."+format), func(w io.Writer) error { return f.write(w, format) }); err != nil {
			return err
		}
	}
	return nil
}

var notInFileName = regexp.MustCompile(`[^\pL\pN.-]+`)

// gains is a forest plot.
func (t *Table) gains(letter lettering) figure {
	rows := slices.DeleteFunc(slices.Clone(t.Rows), func(r *Row) bool { return !r.Gain.Defined() })
	slices.SortStableFunc(rows, func(a, b *Row) int { return cmp.Compare(a.Gain, b.Gain) })
	over := "over base"
	if len(rows) > 0 && rows[0].rival.Method != "base" {
		over = "over " + rows[0].rival.name()
	}
	return figure{
		name:    t.title() + " gain",
		table:   t,
		panels:  min(len(rows), 1),
		width:   400,
		height:  50 + (15+lineHeight*letter.extraLines(rows))*vg.Length(len(rows)),
		title:   "Gain " + over + ": " + t.title(),
		caption: "With 95% intervals. A dot is filled where the verdict is clear.",
		draw: func() []*plot.Plot {
			var gains []chart.Gain
			for _, r := range rows {
				gains = append(gains, chart.Gain{
					Name: letter(r.name()), Low: float64(r.Low), Mean: float64(r.Gain), High: float64(r.High),
					Clear: r.Verdict != compare.Unclear,
				})
			}
			axis := strings.ReplaceAll(letter("gain "+over+" (points)"), "\n", " ")
			return []*plot.Plot{chart.Forest("", axis, gains, math.Inf(1))}
		},
	}
}

// costs is the paper's Figure 6.
func (t *Table) costs(letter lettering) figure {
	return figure{
		name:    t.title() + " cost",
		table:   t,
		panels:  min(len(t.Rows)-1, 1),
		width:   400,
		height:  min(140+(10+lineHeight*letter.extraLines(t.Rows))*vg.Length(len(t.Rows)), 500),
		title:   "Time against memory",
		caption: "The time includes that of a teacher.",
		draw: func() []*plot.Plot {
			p, points := chart.New("", "peak memory (MB)", "time (s)"), namedPoints{}
			for _, r := range t.Rows {
				points.XYs = append(points.XYs, plotter.XY{X: float64(r.Memory) / 1e6, Y: float64(r.Seconds + r.TeacherSeconds)})
				points.names = append(points.names, letter(r.name()))
			}
			p.Add(points)
			chart.Dots(p, points.XYs)
			p.X.Min, p.Y.Min, p.X.Max, p.Y.Max = 0, 0, 1.2*p.X.Max, 1.15*p.Y.Max
			return []*plot.Plot{p}
		},
	}
}

const byExamples = "examples (1000s)"

func (t *Table) curves(name, title, x, y string, letter lettering, value func(*run, epoch) float64) figure {
	rows := t.Rows
	if len(rows) > 1 && rows[1].base == rows[0] {
		rows = rows[1:]
	}
	rows = filter(rows, (*Row).hasEpochs)
	hasBase := func(r *Row) bool { return r.base != nil && r.base != r && r.base.hasEpochs() && t.shared.Epochs > 1 }
	return figure{
		name: t.title() + " " + name, table: t, panels: len(rows),
		width: panelWidth, height: panelHeight + lineHeight*letter.extraLines(rows),
		title: title, caption: captionOf("The mean over the seeds.", slices.ContainsFunc(rows, hasBase)),
		draw: func() (panels []*plot.Plot) {
			for _, r := range rows {
				p := chart.New(letter(r.name()), x, y)
				if hasBase(r) {
					chart.Line(p, r.base.curve(x == byExamples, value), chart.Dashed)
				}
				chart.Line(p, r.curve(x == byExamples, value), chart.Solid)
				panels = append(panels, p)
			}
			return shareAxes(panels)
		},
	}
}

func captionOf(text string, hasBase bool) string {
	if hasBase {
		return text + " The dashed line is base."
	}
	return text
}

// curve averages a value over the seeds, and over enough epochs to leave at most 50 points.
func (r *Row) curve(byExamples bool, value func(*run, epoch) float64) plotter.XYs {
	epochs := r.runs[0].Epochs
	span := (epochs + 49) / 50
	points := make(plotter.XYs, (epochs+span-1)/span)
	counts := make([]float64, len(points))
	for _, run := range r.runs {
		seen := 0.0
		for i, e := range run.epochs {
			x, y := float64(i+1), 100*value(run, e)
			seen += e.examples
			if byExamples {
				x = seen / 1000
			}
			if j := i / span; !math.IsNaN(y) && j < len(points) {
				points[j].X, points[j].Y, counts[j] = points[j].X+x, points[j].Y+y, counts[j]+1
			}
		}
	}
	for j, count := range counts {
		points[j].X, points[j].Y = points[j].X/count, points[j].Y/count
	}
	return points
}

// againstNoise has a figure for each kind of noise with a rate. The standard setting is in all.
func againstNoise(tables []*Table, letter lettering) (all []figure) {
	rated := slices.DeleteFunc(slices.Clone(tables), func(t *Table) bool { return t.setting.Noise == 0 })
	for _, alike := range groups(rated, func(t *Table) string { return noiseSeries(t.setting) }) {
		series := noiseSeries(alike[0].setting)
		all = append(all, against(tables, series, letter, func(s data.Setting) (float64, bool) {
			return s.Noise, s == data.Setting{} || s.Noise > 0 && s.Imbalance == 0 && noiseSeries(s) == series
		}))
	}
	return all
}

// against is the paper's Figure 4 or 5.
func against(tables []*Table, name string, letter lettering, level func(data.Setting) (float64, bool)) figure {
	var labels []string
	points, bars, rows := map[string]plotter.XYs{}, map[string][]plotter.XYs{}, map[string]*Row{}
	for _, t := range tables {
		x, on := level(t.setting)
		for _, r := range t.Rows {
			if mean, sd := 100*float64(r.Mean), 100*float64(r.Std); on {
				points[r.Label] = append(points[r.Label], plotter.XY{X: x, Y: mean})
				if len(points[r.Label]) == 2 {
					labels = append(labels, r.Label)
				}
				bars[r.Label] = append(bars[r.Label], plotter.XYs{{X: x, Y: mean - sd}, {X: x, Y: mean + sd}})
				rows[r.Label] = r
			}
		}
	}
	hasBase := len(labels) > 1 && slices.Contains(labels, "base")
	if hasBase {
		labels = filter(labels, func(label string) bool { return label != "base" })
	}
	subject := (&Table{Data: tables[0].Dataset, Net: tables[0].Net, Variant: tables[0].Variant}).title()
	return figure{
		name: subject + " " + name, panels: len(labels),
		width: panelWidth, height: panelHeight + lineHeight*letter.extraLines(rowsOf(tables)),
		title:   fmt.Sprintf("Score against %s: %s", name, subject),
		caption: captionOf("The mean ± standard deviation.", hasBase),
		draw: func() (panels []*plot.Plot) {
			for _, label := range labels {
				p := chart.New(letter(rows[label].name()), name, "score (%)")
				if hasBase {
					chart.Line(p, points["base"], chart.Dashed)
				}
				chart.Line(p, points[label], chart.Solid)
				for _, bar := range bars[label] {
					chart.Line(p, bar, chart.Solid)
				}
				chart.Dots(p, points[label])
				panels = append(panels, p)
			}
			return shareAxes(panels)
		},
	}
}
