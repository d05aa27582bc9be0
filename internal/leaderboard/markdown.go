package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/curbench-go/curbench/internal/maths/stats"
)

const absent = "–"

// grid is a Markdown table.
type grid struct{ strings.Builder }

// newGrid aligns the first columns, which hold words, to the left, and the others to the right.
func newGrid(ofWords int, header ...string) *grid {
	g := &grid{}
	g.add(header...)
	g.WriteString("|" + strings.Repeat("---|", ofWords) + strings.Repeat("--:|", len(header)-ofWords) + "\n")
	return g
}

func (g *grid) add(cells ...string) { g.WriteString("| " + strings.Join(cells, " | ") + " |\n") }

func show(format string, x float64) string {
	if math.IsNaN(x) {
		return absent
	}
	return fmt.Sprintf(format, x)
}

// points shows a difference of two fractions.
func points(x float64) string {
	text := show("%+.1f", 100*x)
	if text == "+0.0" || text == "-0.0" {
		return "0.0"
	}
	return strings.Replace(text, "-", "−", 1)
}

var marks = map[string]string{stats.Better: "▲ ", stats.Worse: "▼ "}

func marked(gain float64, verdict string) string { return marks[verdict] + points(gain) }

func interval(gain stats.Sample) string {
	low, high := gain.Interval()
	return points(low) + " to " + points(high)
}

func spread(r *row) string {
	return show("%.1f", 100*float64(r.Mean)) + show(" ± %.1f", 100*float64(r.Std))
}

func dagger(privileged bool) string {
	if privileged {
		return " †"
	}
	return ""
}

func code(label string) string { return "`" + label + "`" }

func (e *entry) name() string { return code(e.label) + dagger(e.isPrivileged()) }
func (r *row) name() string   { return code(r.Label) + dagger(r.Privileged) }
